; expect: infeasible
; The unsafe state is a million steps away.
(set-logic LIA)
(synth-inv holds ((i Int) (sum Int)))
(define-fun start ((i Int) (sum Int)) Bool (and (= i 0) (= sum 7)))
(define-fun move ((i Int) (sum Int) (i2 Int) (sum2 Int)) Bool
  (and (< i 1000000) (= i2 (+ i 1)) (= sum2 (+ sum 3))))
(define-fun safe ((i Int) (sum Int)) Bool (=> (>= i 1000000) (< sum 3000007)))
(inv-constraint holds start move safe)
(check-synth)
