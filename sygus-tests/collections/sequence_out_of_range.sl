; expect: (define-fun first ((s (Seq Int))) Int (ite (= s (as seq.empty (Seq Int))) 0 (seq.nth s 0)))
; An empty sequence has no first element, not even 0.
(set-logic ALL)
(synth-fun first ((s (Seq Int))) Int ((I Int)) ((I Int (0 (seq.nth s 0) (ite (= s (as seq.empty (Seq Int))) I I)))))
(declare-var s (Seq Int))
(declare-var x Int)
(constraint (= (first (seq.++ (seq.unit x) s)) x))
(constraint (= (first (as seq.empty (Seq Int))) 0))
(check-synth)
