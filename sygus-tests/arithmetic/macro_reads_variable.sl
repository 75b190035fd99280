; expect: (define-fun f ((n Int)) Int (+ n 4))
; A macro reads a declare-var, which the answer may not.
(set-logic LIA)
(declare-var k Int)
(define-fun next () Int (+ k 4))
(synth-fun f ((n Int)) Int)
(constraint (= (f k) next))
(check-synth)
