; expect: solution
; A recursion on integers, with a closed form.
(define-fun-rec steps ((n Int)) Int (ite (<= n 0) 5 (+ 3 (steps (- n 1)))))
(synth-fun f ((n Int)) Int)
(declare-var n Int)
(constraint (=> (>= n 0) (= (f n) (steps n))))
(check-synth)
