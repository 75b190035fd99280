; expect: infeasible
(set-logic LIA)
(declare-const k Int)
(synth-fun f () Int ((S Int)) ((S Int (0 1 (Variable Int) (Constant Int)))))
(constraint (= f k))
(check-synth)
