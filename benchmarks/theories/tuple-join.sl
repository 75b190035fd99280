; Joins two partial results, each a total and a greatest item.
(set-logic ALL)
(synth-fun join ((l (Tuple Int Int)) (r (Tuple Int Int))) (Tuple Int Int))
(declare-var s Int)
(declare-var m Int)
(declare-var t Int)
(declare-var n Int)
(constraint (= (join (tuple s m) (tuple t n)) (tuple (+ s t) (ite (< m n) n m))))
(check-synth)
