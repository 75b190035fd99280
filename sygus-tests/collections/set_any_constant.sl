; expect: solution
(set-logic ALL)
(synth-fun weekend () (Set Int) ((S (Set Int))) ((S (Set Int) ((Constant (Set Int))))))
(declare-var day Int)
(constraint (= (set.member day weekend) (<= 6 day 7)))
(check-synth)
