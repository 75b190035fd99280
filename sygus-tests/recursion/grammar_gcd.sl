; expect: solution
(set-logic ALL)
(set-feature :recursion true)
(define-fun-rec gcd ((a Int) (b Int)) Int (ite (<= b 0) a (gcd b (mod a b))))
(synth-fun f ((a Int) (b Int)) Int ((I Int) (B Bool)) ((I Int (0 a b (mod I I) (f I I) (ite B I I))) (B Bool ((<= I I)))))
(declare-var a Int)
(declare-var b Int)
(constraint (= (f a b) (gcd a b)))
(check-synth)
