; expect: solution
(set-logic ALL)
(synth-fun rest ((s (Seq Int))) (Seq Int))
(declare-var s (Seq Int))
(declare-var x Int)
(constraint (= (rest (seq.++ (seq.unit x) s)) s))
(check-synth)
