; expect: solution
; The guard is a remainder.
(set-logic LIA)
(synth-fun step ((n Int)) Int)
(declare-var n Int)
(constraint (=> (= (mod n 2) 0) (= (* 2 (step n)) n)))
(constraint (=> (= (mod n 2) 1) (= (step n) (+ (* 3 n) 1))))
(check-synth)
