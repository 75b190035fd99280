; expect: (define-fun whole ((r Real)) Int (to_int r))
; An integer result between real bounds.
(set-logic LIRA)
(synth-fun whole ((r Real)) Int)
(declare-var r Real)
(constraint (<= (to_real (whole r)) r))
(constraint (< r (+ (to_real (whole r)) 1.0)))
(check-synth)
