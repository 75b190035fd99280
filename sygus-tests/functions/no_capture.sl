; expect: (define-fun f ((n Int)) Int (+ n 8))
; A lambda of one macro stands within itself.
(set-logic HO_ALL)
(define-fun twice ((g (-> Int Int))) (-> Int Int) (lambda ((x Int)) (g (g x))))
(synth-fun f ((n Int)) Int)
(declare-var x Int)
(constraint (= (f x) (twice (twice (twice (lambda ((x Int)) (+ x 1)))) x)))
(check-synth)
