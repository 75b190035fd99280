; How the length of a list follows from that of its tail.
(set-logic ALL)
(declare-datatype Chain ((end) (link (first Int) (rest Chain))))
(define-fun-rec count ((c Chain)) Int (ite ((_ is end) c) 0 (+ 1 (count (rest c)))))
(synth-fun step ((x Int) (n Int)) Int ((N Int)) ((N Int (x n 0 1 (+ N N)))))
(declare-var x Int)
(declare-var c Chain)
(constraint (= (count (link x c)) (step x (count c))))
(check-synth)
