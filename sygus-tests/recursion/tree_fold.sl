; expect: solution
; The step of a fold over trees that gives their size.
(declare-datatype Tree ((leaf) (fork (left Tree) (label Int) (right Tree))))
(define-fun-rec size ((t Tree)) Int (match t ((leaf 0) ((fork l x r) (+ (size l) 1 (size r))))))
(synth-fun step ((l Int) (x Int) (r Int)) Int)
(define-fun-rec fold ((t Tree)) Int (match t ((leaf 0) ((fork l x r) (step (fold l) x (fold r))))))
(declare-var t Tree)
(constraint (= (fold t) (size t)))
(check-synth)
