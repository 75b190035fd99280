; expect: solution
; A test must stand before the call that it guards.
(set-feature :recursion true)
(declare-datatype Chain ((end) (link (first Int) (rest Chain))))
(define-fun-rec has ((c Chain) (x Int)) Bool (match c ((end false) ((link h t) (ite (= h x) true (has t x))))))
(synth-fun f ((c Chain) (x Int)) Bool ((B Bool) (N Int) (C Chain))
  ((B Bool ((f C N) ((_ is link) C) (= N N) (and B B) (or B B))) (N Int (x (first C))) (C Chain (c (rest C)))))
(declare-var c Chain) (declare-var x Int)
(constraint (= (f c x) (has c x)))
(check-synth)
