; expect: solution
; A recursive answer that is proved equal to a definition.
(set-feature :recursion true)
(declare-datatype Tree ((leaf) (fork (left Tree) (label Int) (right Tree))))
(define-fun-rec height ((t Tree)) Int
  (match t ((leaf 0) ((fork l x r) (let ((a (height l)) (b (height r))) (ite (< a b) (+ b 1) (+ a 1)))))))
(synth-fun f ((t Tree)) Int ((N Int) (T Tree) (B Bool))
  ((N Int (0 1 (label T) (+ N N) (f T) (ite B N N))) (T Tree (t (left T) (right T))) (B Bool (((_ is leaf) T) (<= N N)))))
(declare-var t Tree)
(constraint (= (f t) (height t)))
(check-synth)
