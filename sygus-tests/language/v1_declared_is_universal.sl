; expect: infeasible
(set-logic LIA)
(declare-fun k () Int)
(declare-primed-var x Int)
(synth-fun f () Int)
(constraint (= f k))
(check-synth)
