; expect: solution
(set-logic LIA)
(synth-fun f ((ite Int) (+ Int)) Int)
(declare-var k Int)
(declare-var j Int)
(constraint (= (f k j) (ite (> k j) (+ k j) 3)))
(check-synth)
