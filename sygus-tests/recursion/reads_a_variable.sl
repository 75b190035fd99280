; expect: solution
; The definition reads a universal variable.
(declare-datatype Chain ((end) (link (first Int) (rest Chain))))
(declare-var k Int)
(define-fun-rec shifted ((c Chain)) Int (ite ((_ is end) c) k (+ (first c) (shifted (rest c)))))
(define-fun-rec total ((c Chain)) Int (match c ((end 0) ((link h t) (+ h (total t))))))
(synth-fun f ((s Int) (k Int)) Int)
(declare-var c Chain)
(constraint (= (f (total c) k) (shifted c)))
(check-synth)
