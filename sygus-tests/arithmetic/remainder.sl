; expect: (define-fun f ((n Int)) Int (mod n 7))
; A remainder is printed as one.
(set-logic LIA)
(synth-fun f ((n Int)) Int)
(declare-var n Int)
(constraint (= (+ (f n) (* 7 (div n 7))) n))
(check-synth)
