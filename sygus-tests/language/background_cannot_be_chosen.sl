; expect: infeasible
(set-logic LIA)
(declare-const k Int)
(synth-fun f () Int)
(constraint (= k 5))
(constraint (= f 1))
(check-synth)
