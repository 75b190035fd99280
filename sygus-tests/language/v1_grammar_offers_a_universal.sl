; expect: solution
; In version 1 no answer may call g, so the candidates that do are passed over.
(set-logic LIA)
(declare-fun g (Int) Int)
(synth-fun f ((x Int)) Int ((Start Int (x 1 (g Start) (+ Start Start)))))
(declare-var x Int)
(constraint (= (g (f x)) (g (+ x 2))))
(check-synth)
