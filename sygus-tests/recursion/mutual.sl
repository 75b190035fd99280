; expect: solution
; Two functions that call each other.
(declare-datatype Chain ((end) (link (first Int) (rest Chain))))
(define-funs-rec ((even ((c Chain)) Bool) (odd ((c Chain)) Bool))
  ((or ((_ is end) c) (odd (rest c))) (and ((_ is link) c) (even (rest c)))))
(synth-fun f ((c Chain)) Bool ((B Bool)) ((B Bool ((even c) false (not B)))))
(declare-var c Chain)
(constraint (= (f c) (odd c)))
(check-synth)
