; expect: solution
; Without a grammar, an answer may call a recursive function.
(define-fun-rec double ((n Int)) Int (ite (<= n 0) 0 (+ 2 (double (- n 1)))))
(synth-fun inv ((i Int) (s Int)) Bool)
(define-fun start ((i Int) (s Int)) Bool (and (= i 0) (= s 0)))
(define-fun move ((i Int) (s Int) (j Int) (t Int)) Bool (and (= j (+ i 1)) (= t (+ s 2))))
(define-fun safe ((i Int) (s Int)) Bool (= s (double i)))
(inv-constraint inv start move safe)
(check-synth)
