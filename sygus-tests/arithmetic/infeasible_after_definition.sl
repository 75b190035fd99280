; expect: infeasible
; A definition contradicts a bound that is stated with another variable.
(set-logic LIA)
(synth-fun f ((n Int)) Int)
(declare-var a Int)
(declare-var b Int)
(constraint (= (f a) (* 2 a)))
(constraint (=> (> b 100) (< (f b) 500)))
(check-synth)
