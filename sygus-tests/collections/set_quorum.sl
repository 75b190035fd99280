; expect: solution
; Two majorities meet. The members are of a declared sort.
(set-logic ALL)
(declare-sort Node 0)
(synth-fun quorum ((votes (Set Node)) (all (Set Node))) Bool ((B Bool) (I Int))
  ((B Bool ((<= I I) (< I I))) (I Int ((set.card votes) (set.card all) (+ I I)))))
(declare-var all (Set Node))
(declare-var a (Set Node))
(declare-var b (Set Node))
(assume (and (set.subset a all) (set.subset b all) (not (set.is_empty all))))
(constraint (quorum all all))
(constraint (=> (quorum a all) (quorum b all) (not (set.is_empty (set.inter a b)))))
(check-synth)
