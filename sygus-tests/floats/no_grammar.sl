; expect: solution
(set-logic FP)
(synth-fun larger ((x Float32) (y Float32)) Float32)
(declare-var x Float32)
(declare-var y Float32)
(assume (not (or (fp.isNaN x) (fp.isNaN y))))
(constraint (and (fp.geq (larger x y) x) (fp.geq (larger x y) y)))
(constraint (or (fp.eq (larger x y) x) (fp.eq (larger x y) y)))
(check-synth)
