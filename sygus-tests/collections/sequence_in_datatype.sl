; expect: solution
(set-logic ALL)
(define-sort Row (T) (Seq T))
(declare-datatypes ((Queue 1)) ((par (T) ((queue (front (Row T)) (back (Row T)))))))
(synth-fun length ((q (Queue Real))) Int)
(declare-var a (Row Real))
(declare-var b (Row Real))
(constraint (= (length (queue a b)) (seq.len (seq.++ a (seq.rev b)))))
(check-synth)
