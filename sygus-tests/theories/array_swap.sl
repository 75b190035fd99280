; expect: solution
; The result is an array, and so is a universal variable.
(set-logic ALIA)
(synth-fun copy ((a (Array Int Int)) (i Int) (j Int)) (Array Int Int)
  ((A (Array Int Int)) (I Int))
  ((A (Array Int Int) (a (store A I I)))
   (I Int (i j (select A I)))))
(declare-var m (Array Int Int))
(declare-var p Int)
(declare-var q Int)
(declare-var k Int)
(constraint (= (select (copy m p q) p) (select m q)))
(constraint (=> (distinct k p) (= (select (copy m p q) k) (select m k))))
(check-synth)
