; expect: infeasible
; A witness over the fields is carried back to the tuples.
(synth-fun f ((p (Tuple Int Int))) (Tuple Int Bool))
(declare-var p (Tuple Int Int))
(constraint (> ((_ tuple.select 0) (f p)) ((_ tuple.select 0) p)))
(constraint (< ((_ tuple.select 0) (f p)) ((_ tuple.select 1) p)))
(check-synth)
