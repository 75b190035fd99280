; expect: solution
; A transition that calls an uninterpreted function, as UCLID5 declares it.
(set-logic HO_ALL)
(declare-var cost (-> Int Int))
(synth-fun inv ((a Int) (b Int)) Bool)
(declare-var a Int) (declare-var b Int) (declare-var i Int)
(constraint (inv 0 0))
(constraint (=> (inv a b) (inv (+ a (cost i)) (+ b (cost i)))))
(constraint (=> (inv a b) (<= a b)))
(check-synth)
