; expect: solution
; An unknown that gives a function.
(set-logic HO_ALL)
(synth-fun clamp ((low Int)) (-> Int Int))
(declare-var a Int) (declare-var b Int)
(constraint (and (>= (clamp a b) a) (>= (@ (clamp a) b) b) (or (= ((clamp a) b) a) (= (clamp a b) b))))
(check-synth)
