; expect: fail
; A definition that no function meets proves nothing.
(define-fun-rec odd ((n Int)) Int (+ 1 (odd n)))
(synth-fun f ((n Int)) Int ((N Int)) ((N Int (0 n))))
(declare-var n Int)
(constraint (= (f n) (odd n)))
(check-synth)
