; expect: infeasible
; No output is above every value of a variable that is not an argument.
(set-logic LIA)
(synth-fun f ((n Int)) Int)
(declare-var k Int)
(declare-var z Int)
(constraint (>= (f k) z))
(check-synth)
