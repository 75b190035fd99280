; expect: (define-fun even ((n Int)) Bool ((_ divisible 2) n))
; The answer has the grammar's operator, and no `mod`.
(synth-fun even ((n Int)) Bool ((B Bool)) ((B Bool (((_ divisible 3) n) ((_ divisible 2) n) (not B)))))
(declare-var n Int)
(constraint (= (even n) (distinct (mod n 2) 1)))
(check-synth)
