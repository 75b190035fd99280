; expect: fail
; The only terms do not end, and would prove anything.
(set-feature :recursion true)
(synth-fun f ((n Int)) Int ((N Int)) ((N Int ((+ 1 (f n)) (+ 1 (f (- n 1)))))))
(declare-var n Int)
(constraint (= (f n) (+ 1 (f (- n 1)))))
(check-synth)
