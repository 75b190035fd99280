; expect: (define-fun f ((x Int)) Int (+ x 1))
; A constant that every call passes is read as the parameter.
(set-logic LIA)
(synth-fun f ((x Int)) Int)
(declare-const a Int)
(constraint (= (f a) (+ a 1)))
(check-synth)
