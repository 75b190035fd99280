; expect: solution
; Join the reverses of two halves.
(set-logic ALL)
(synth-fun join ((a (Seq Bool)) (b (Seq Bool))) (Seq Bool) ((S (Seq Bool))) ((S (Seq Bool) (a b (seq.++ S S) (seq.rev S)))))
(declare-var a (Seq Bool))
(declare-var b (Seq Bool))
(constraint (= (join (seq.rev a) (seq.rev b)) (seq.rev (seq.++ a b))))
(check-synth)
