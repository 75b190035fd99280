; expect: (define-fun twice ((g (-> Int Int)) (n Int)) Int (g (g n)))
; Examples that pass functions.
(set-logic HO_ALL)
(synth-fun twice ((g (-> Int Int)) (n Int)) Int)
(define-fun double ((n Int)) Int (* 2 n))
(constraint (= (twice (lambda ((x Int)) (+ x 10)) 1) 21))
(constraint (= (twice double 3) 12))
(constraint (= (twice (lambda ((x Int)) (* x x)) 5) 625))
(check-synth)
