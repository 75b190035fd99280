; expect: solution
; The invariant relates three counters, where Spacer alone diverges.
(set-logic LIA)
(synth-inv holds ((a Int) (b Int) (total Int)))
(define-fun start ((a Int) (b Int) (total Int)) Bool (and (= a 0) (= b 0) (= total 0)))
(define-fun move ((a Int) (b Int) (total Int) (a2 Int) (b2 Int) (total2 Int)) Bool
  (or (and (= a2 (+ a 1)) (= b2 b) (= total2 (+ total 3)))
      (and (= a2 a) (= b2 (+ b 1)) (= total2 (- total 5)))))
(define-fun safe ((a Int) (b Int) (total Int)) Bool (=> (= (* 3 a) (* 5 b)) (= total 0)))
(inv-constraint holds start move safe)
(check-synth)
