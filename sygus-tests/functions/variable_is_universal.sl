; expect: infeasible
; An answer cannot know a function that it is not given.
(set-logic HO_ALL)
(declare-var g (-> Int Int)) (declare-var x Int)
(synth-fun f ((n Int)) Int)
(constraint (= (f x) (g x)))
(check-synth)
