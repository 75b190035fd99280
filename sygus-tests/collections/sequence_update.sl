; expect: solution
(set-logic ALL)
(synth-fun put ((s (Seq Int)) (x Int)) (Seq Int) ((S (Seq Int)) (I Int))
  ((S (Seq Int) (s (seq.unit x) (seq.update S I S))) (I Int (0 1 (seq.len s)))))
(declare-var s (Seq Int))
(declare-var x Int)
(declare-var y Int)
(constraint (= (put (seq.++ (seq.unit y) s) x) (seq.++ (seq.unit x) s)))
(check-synth)
