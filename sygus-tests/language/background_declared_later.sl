; expect: solution
(set-logic LIA)
(synth-fun f ((x Int)) Int)
(declare-fun k () Int)
(declare-var a Int)
(constraint (>= (f a) a))
(constraint (>= (f a) k))
(check-synth)
