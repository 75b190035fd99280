; The larger of two integers.
(set-logic LIA)
(synth-fun max2 ((x Int) (y Int)) Int)
(declare-var a Int)
(declare-var b Int)
(constraint (>= (max2 a b) a))
(constraint (>= (max2 a b) b))
(constraint (or (= (max2 a b) a) (= (max2 a b) b)))
(check-synth)
