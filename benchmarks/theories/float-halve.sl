; Halve a single-precision number without dividing.
(set-logic FP)
(synth-fun halve ((x Float32)) Float32 ((F Float32))
  ((F Float32 (x ((_ to_fp 8 24) RNE 0.5) ((_ to_fp 8 24) RNE 2.0) (fp.add RNE F F) (fp.sub RNE F F) (fp.mul RNE F F)))))
(declare-var x Float32)
(constraint (= (halve x) (fp.div RNE x ((_ to_fp 8 24) RNE 2.0))))
(check-synth)
