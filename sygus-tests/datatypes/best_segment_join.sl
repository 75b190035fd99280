; expect: solution
; The join of the best segment sum's four partial results, with no grammar.
(set-logic ALL)
(define-sort Sums () (Tuple Int Int Int Int))
(define-fun max ((a Int) (b Int)) Int (ite (< a b) b a))
(synth-fun join ((l Sums) (r Sums)) Sums)
(declare-var s Int) (declare-var p Int) (declare-var q Int) (declare-var b Int)
(declare-var s2 Int) (declare-var p2 Int) (declare-var q2 Int) (declare-var b2 Int)
(constraint (= (join (tuple s p q b) (tuple s2 p2 q2 b2))
               (tuple (+ s s2) (max p (+ s p2)) (max q2 (+ q s2)) (max (max b b2) (+ q p2)))))
(check-synth)
