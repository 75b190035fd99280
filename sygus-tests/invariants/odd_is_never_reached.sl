; expect: solution
; Only a congruence is inductive.
(set-logic LIA)
(synth-fun holds ((n Int)) Bool)
(declare-var n Int)
(constraint (holds 4))
(constraint (=> (holds n) (and (holds (+ n 6)) (holds (- n 2)))))
(constraint (not (holds 1001)))
(check-synth)
