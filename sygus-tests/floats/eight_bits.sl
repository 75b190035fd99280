; expect: solution
; Z3 has no adder for a format whose exponent is the longer part.
(set-logic FP)
(define-sort Byte () (_ FloatingPoint 5 3))
(synth-fun gap ((x Byte) (y Byte)) Byte ((F Byte)) ((F Byte (x y (fp.neg F) (fp.add RNE F F)))))
(declare-var x Byte)
(declare-var y Byte)
(constraint (= (gap x y) (fp.sub RNE x y)))
(check-synth)
