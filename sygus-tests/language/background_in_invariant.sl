; expect: solution
(set-logic LIA)
(declare-const n Int)
(synth-inv inv ((i Int)))
(define-fun pre ((i Int)) Bool (and (= i 0) (> n 0)))
(define-fun trans ((i Int) (i! Int)) Bool (and (< i n) (= i! (+ i 1))))
(define-fun post ((i Int)) Bool (=> (>= i n) (= i n)))
(inv-constraint inv pre trans post)
(check-synth)
