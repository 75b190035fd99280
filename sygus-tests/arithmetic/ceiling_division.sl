; expect: (define-fun boxes ((n Int)) Int (div (+ n 11) 12))
; A coefficient on the output leaves a quotient.
(set-logic LIA)
(synth-fun boxes ((n Int)) Int)
(declare-var n Int)
(constraint (>= (* 12 (boxes n)) n))
(constraint (< (* 12 (- (boxes n) 1)) n))
(check-synth)
