; expect: solution
; Sixty steps make a tree of 2^60 leaves, which nothing may walk.
(declare-datatype Tree ((leaf) (node (left Tree) (right Tree))))
(define-fun-rec full ((n Int)) Tree (ite (<= n 0) leaf (let ((half (full (- n 1)))) (node half half))))
(synth-fun f ((t Tree)) Bool)
(constraint (f (full 60)))
(constraint (not (f leaf)))
(check-synth)
