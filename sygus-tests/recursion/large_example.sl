; expect: (define-fun f () Int 23416728348467685)
; A ground call is worked out, each of its own calls once.
(define-fun-rec fib ((n Int)) Int (ite (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))
(synth-fun f () Int)
(constraint (= f (fib 80)))
(check-synth)
