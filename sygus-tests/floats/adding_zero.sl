; expect: (define-fun same ((x Float32)) Float32 (fp.add RNE x (_ -zero 8 24)))
; Only the negative zero leaves every number as it is.
(set-logic FP)
(synth-fun same ((x Float32)) Float32 ((F Float32) (C Float32))
  ((F Float32 ((fp.add RNE x C))) (C Float32 ((_ +zero 8 24) (_ -zero 8 24)))))
(declare-var x Float32)
(constraint (= (same x) x))
(check-synth)
