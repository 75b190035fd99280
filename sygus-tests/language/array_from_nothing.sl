; expect: solution
(set-logic ALIA)
(synth-fun f ((x Int)) (Array Int Int))
(declare-var a Int)
(constraint (= (select (f a) a) 5))
(check-synth)
