; expect: infeasible
; Unions and intersections only grow with their parts.
(set-logic ALL)
(synth-fun less ((a (Set Int)) (b (Set Int))) (Set Int) ((S (Set Int))) ((S (Set Int) (a b (set.union S S) (set.inter S S)))))
(declare-var a (Set Int))
(declare-var b (Set Int))
(constraint (= (less a b) (set.minus a b)))
(check-synth)
