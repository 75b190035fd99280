; expect: solution
(set-logic ALIA)
(synth-fun f () (Array Int Int) ((R (Array Int Int))) ((R (Array Int Int) ((Constant (Array Int Int))))))
(constraint (= (select f 0) 5))
(constraint (= (select f 1) 6))
(check-synth)
