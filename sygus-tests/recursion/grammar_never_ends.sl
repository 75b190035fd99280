; expect: fail
; The only term meets the constraint, but does not end.
(set-feature :recursion true)
(synth-fun f ((n Int)) Int ((N Int)) ((N Int ((+ 1 (f (- n 1)))))))
(constraint (= (f 1) (+ 1 (f 0))))
(check-synth)
