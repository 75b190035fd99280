; expect: solution
; The recursion ends because the sequence gets shorter.
(set-logic ALL)
(set-feature :recursion true)
(synth-fun total ((s (Seq Int))) Int ((I Int) (J Int))
  ((I Int ((ite (= (seq.len s) 0) J (+ J (total (seq.extract s 1 (seq.len s))))))) (J Int (0 1 (seq.nth s 0)))))
(constraint (= (total (seq.++ (seq.unit 4) (seq.unit 5) (seq.unit 9))) 18))
(constraint (= (total (seq.unit 2)) 2))
(check-synth)
