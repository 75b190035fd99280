; expect: solution
; A relation between the fields of two tuples.
(set-logic ALL)
(synth-fun order ((p (Tuple Int Int))) (Tuple Int Int))
(declare-var p (Tuple Int Int))
(constraint (<= ((_ tuple.select 0) (order p)) ((_ tuple.select 1) (order p))))
(constraint (or (= (order p) p) (= (order p) ((_ tuple.project 1 0) p))))
(check-synth)
