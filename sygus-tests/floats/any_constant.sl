; expect: solution
; No sample is likely to hit the threshold, which is the float next above the one in the constraint.
(set-logic FP)
(synth-fun above ((x Float32)) Bool ((B Bool) (C Float32)) ((B Bool ((fp.geq x C))) (C Float32 ((Constant Float32)))))
(declare-var x Float32)
(constraint (= (above x) (fp.gt x ((_ to_fp 8 24) RNE 37.5))))
(check-synth)
