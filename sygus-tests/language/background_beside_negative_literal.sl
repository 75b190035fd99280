; expect: solution
; cvc5 reads -1 in any version, so it is no sign of version 1, in which k would be universal.
(set-logic LIA)
(synth-fun f ((x Int)) Int)
(declare-var x Int)
(declare-fun k () Int)
(constraint (= (f x) (+ x k -1)))
(check-synth)
