; Those who are in just one of two sets.
(set-logic ALL)
(synth-fun either ((a (Set Int)) (b (Set Int))) (Set Int) ((S (Set Int)))
  ((S (Set Int) (a b (set.union S S) (set.inter S S) (set.minus S S)))))
(declare-var a (Set Int))
(declare-var b (Set Int))
(declare-var x Int)
(constraint (= (set.member x (either a b)) (xor (set.member x a) (set.member x b))))
(check-synth)
