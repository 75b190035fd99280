; expect: (define-fun same ((x (_ FloatingPoint 8 24)) (y Float32)) (_ FloatingPoint 8 24) x)
; A script may use the short name of a format for a sort of its own.
(declare-var a Float32)
(declare-sort Float32 0)
(declare-var b Float32)
(synth-fun same ((x (_ FloatingPoint 8 24)) (y Float32)) (_ FloatingPoint 8 24))
(constraint (= (same a b) a))
(check-synth)
