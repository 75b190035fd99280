; expect: solution
; The user's abs is not the built-in one, so the answer must not rely on that name.
(set-logic LIA)
(define-fun abs ((v Int)) Int (+ v 1))
(synth-fun f ((n Int)) Int)
(declare-var k Int)
(constraint (= (f k) (ite (< k 0) (abs k) (abs (- k)))))
(check-synth)
