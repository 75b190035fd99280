; expect: solution
; Symmetry rules out both of the leaves on their own.
(set-logic LIA)
(synth-fun gap ((a Int) (b Int)) Int)
(declare-var p Int)
(declare-var q Int)
(constraint (= (gap p q) (gap q p)))
(constraint (or (= (gap p q) (* 2 (- p q))) (= (gap p q) (* 2 (- q p)))))
(check-synth)
