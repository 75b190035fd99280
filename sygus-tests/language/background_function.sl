; expect: solution
(set-logic UFLIA)
(declare-fun g (Int Bool) Int)
(synth-fun f ((x Int)) Int)
(declare-var a Int)
(constraint (> (f a) (g a true)))
(check-synth)
