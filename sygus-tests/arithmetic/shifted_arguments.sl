; expect: (define-fun f ((n Int)) Int (- (* 3 n) 5))
; The argument is solved for its variable.
(set-logic LIA)
(synth-fun f ((n Int)) Int)
(declare-var k Int)
(constraint (= (f (+ k 2)) (+ (* 3 k) 1)))
(check-synth)
