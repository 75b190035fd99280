; expect: infeasible
; Only two calls together contradict each other.
(set-logic LIA)
(synth-fun f ((a Int) (b Int)) Int)
(declare-var a Int)
(declare-var b Int)
(constraint (=> (distinct a b) (< (f a b) (f b a))))
(check-synth)
