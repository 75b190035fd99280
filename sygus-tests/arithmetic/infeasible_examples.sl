; expect: infeasible
; Two examples contradict each other.
(set-logic LIA)
(synth-fun f ((n Int)) Int)
(constraint (= (f 1) 2))
(constraint (= (f 5) 9))
(constraint (= (f (- 3 2)) 3))
(check-synth)
