; expect: infeasible
; The contradiction shows once the calls are unfolded.
(declare-datatype Chain ((end) (link (first Int) (rest Chain))))
(define-fun-rec count ((c Chain)) Int (ite ((_ is end) c) 0 (+ 1 (count (rest c)))))
(synth-fun f ((x Int)) Int)
(declare-var x Int)
(constraint (= (f x) (count (link x end))))
(constraint (= (f x) (count (link x (link x end)))))
(check-synth)
