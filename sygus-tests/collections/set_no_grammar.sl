; expect: solution
(set-logic ALL)
(synth-fun revoke ((granted (Set Int)) (user Int)) (Set Int))
(declare-var granted (Set Int))
(declare-var user Int)
(declare-var other Int)
(constraint (= (set.member other (revoke granted user)) (and (set.member other granted) (distinct other user))))
(check-synth)
