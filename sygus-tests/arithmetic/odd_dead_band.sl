; expect: solution
; Five pieces are stated for one sign only, and the function is odd.
(set-logic LIA)
(synth-fun f ((n Int)) Int)
(declare-var n Int)
(constraint (=> (<= 0 n 5) (= (f n) 0)))
(constraint (=> (<= 5 n 105) (= (f n) (* 3 (- n 5)))))
(constraint (=> (> n 105) (= (f n) 300)))
(constraint (= (f (- n)) (- (f n))))
(check-synth)
