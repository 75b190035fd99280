; expect: solution
; An array parameter, with no grammar.
(set-logic ALIA)
(synth-fun pick ((a (Array Int Int)) (i Int) (j Int)) Int)
(declare-var m (Array Int Int))
(declare-var p Int)
(declare-var q Int)
(constraint (or (= (pick m p q) p) (= (pick m p q) q)))
(constraint (>= (select m (pick m p q)) (select m p)))
(constraint (>= (select m (pick m p q)) (select m q)))
(check-synth)
