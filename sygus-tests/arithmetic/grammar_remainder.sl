; expect: (define-fun f ((n Int)) Int (- n (* 60 (div n 60))))
; The grammar has div but no mod.
(set-logic LIA)
(synth-fun f ((n Int)) Int
  ((E Int) (K Int))
  ((E Int (n (- E E) (* K E) (div E K)))
   (K Int ((Constant Int)))))
(declare-var n Int)
(constraint (= (f n) (mod n 60)))
(check-synth)
