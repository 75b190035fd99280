; expect: solution
; The answer must be right for every meaning of a declared function.
(set-logic UFLIA)
(declare-fun cost (Int) Int)
(synth-fun next ((n Int)) Int
  ((E Int))
  ((E Int (n 1 (+ E E)))))
(declare-var k Int)
(constraint (=> (<= (cost k) (cost (+ k 2))) (>= (cost (next (+ k 1))) (cost k))))
(constraint (> (next k) k))
(check-synth)
