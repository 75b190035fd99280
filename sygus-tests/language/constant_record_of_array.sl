; expect: solution
(set-logic ALL)
(declare-datatype P ((pair (key Int) (map (Array Int Bool)))))
(synth-fun f () P ((R P)) ((R P ((Constant P)))))
(constraint (distinct (select (map f) (key f)) (select (map f) 9)))
(check-synth)
