; expect: error 4
(set-logic ALL)
(declare-var s (Set Int))
(constraint (= s set.empty))
