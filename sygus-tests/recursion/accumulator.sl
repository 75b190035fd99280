; expect: solution
; The hypothesis is needed at another accumulator.
(declare-datatype Chain ((end) (link (first Int) (rest Chain))))
(define-fun-rec total ((c Chain)) Int (match c ((end 0) ((link h t) (+ h (total t))))))
(define-fun-rec run ((c Chain) (acc Int)) Int (ite ((_ is end) c) acc (run (rest c) (+ acc (first c)))))
(synth-fun f ((c Chain) (a Int)) Int ((N Int)) ((N Int (a 1 (total c) (+ N N) (- N N)))))
(declare-var c Chain) (declare-var a Int)
(constraint (= (f c a) (run c a)))
(check-synth)
