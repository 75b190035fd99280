; Count a union without building it.
(set-logic ALL)
(synth-fun size ((a (Set Int)) (b (Set Int))) Int ((I Int) (S (Set Int)))
  ((I Int ((set.card S) (+ I I) (- I I))) (S (Set Int) (a b (set.inter S S)))))
(declare-var a (Set Int))
(declare-var b (Set Int))
(constraint (= (size a b) (set.card (set.union a b))))
(check-synth)
