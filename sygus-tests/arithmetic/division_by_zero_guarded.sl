; expect: solution
; The quotient is unspecified only where it is not asked for.
(set-logic NIA)
(synth-fun f ((a Int) (b Int)) Int)
(declare-var a Int)
(declare-var b Int)
(constraint (=> (= b 0) (= (f a b) 7)))
(constraint (=> (distinct b 0) (= (f a b) (div a b))))
(check-synth)
