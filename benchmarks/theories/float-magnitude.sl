; The magnitude of a double without fp.abs. A comparison with zero would get the negative zero wrong.
(set-logic FP)
(synth-fun magnitude ((x Float64)) Float64 ((F Float64) (B Bool))
  ((F Float64 (x (_ +zero 11 53) (fp.neg F) (ite B F F)))
   (B Bool ((fp.lt F F) (fp.leq F F) (fp.isNegative F)))))
(declare-var x Float64)
(constraint (= (magnitude x) (fp.abs x)))
(check-synth)
