; expect: infeasible
; No term of a finite grammar is a square root of adding three.
(set-logic LIA)
(synth-fun f ((n Int)) Int
  ((S Int) (K Int))
  ((S Int ((+ n K) (- K n)))
   (K Int ((Constant Int)))))
(declare-var k Int)
(constraint (= (f (f k)) (+ k 3)))
(check-synth)
