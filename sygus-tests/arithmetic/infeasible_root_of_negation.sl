; expect: infeasible
; The proof needs two counterexamples, which other threads may have found.
(set-logic LIA)
(synth-fun f ((x Int)) Int)
(declare-var x Int)
(constraint (=> (and (>= x 0) (<= x 1)) (and (>= (f x) 0) (<= (f x) 1) (= (f (f x)) (- 1 x)))))
(check-synth)
