; The last element of a sequence that has any.
(set-logic ALL)
(synth-fun final ((s (Seq Int))) Int ((I Int)) ((I Int (0 1 (seq.len s) (- I I) (seq.nth s I)))))
(declare-var s (Seq Int))
(declare-var x Int)
(constraint (= (final (seq.++ s (seq.unit x))) x))
(check-synth)
