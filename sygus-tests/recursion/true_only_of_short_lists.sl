; expect: fail
; No test or unfolding meets the fault, and no induction proves that there is none.
(declare-datatype Chain ((end) (link (first Int) (rest Chain))))
(define-fun-rec count ((c Chain)) Int (ite ((_ is end) c) 0 (+ 1 (count (rest c)))))
(synth-fun f ((c Chain)) Bool ((B Bool)) ((B Bool (true))))
(declare-var c Chain)
(constraint (= (f c) (< (count c) 1000)))
(check-synth)
