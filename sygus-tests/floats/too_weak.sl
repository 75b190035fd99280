; expect: infeasible
; Neither parameter alone is the least of the two.
(set-logic FP)
(synth-fun least ((x Float16) (y Float16)) Float16 ((F Float16)) ((F Float16 (x y))))
(declare-var x Float16)
(declare-var y Float16)
(constraint (= (least x y) (fp.min x y)))
(check-synth)
