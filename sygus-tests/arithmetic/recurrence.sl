; expect: (define-fun f ((n Int)) Int (+ (* 5 n) 3))
; Calls with different arguments determine no point by themselves.
(set-logic LIA)
(synth-fun f ((n Int)) Int)
(declare-var k Int)
(constraint (= (f 0) 3))
(constraint (= (f (+ k 1)) (+ (f k) 5)))
(check-synth)
