; expect: solution
; A recursive answer from examples.
(set-feature :recursion true)
(synth-fun f ((n Int)) Int ((N Int) (B Bool))
  ((N Int (0 1 n (+ N N) (- N N) (* N N) (f N) (ite B N N))) (B Bool ((= N N) (<= N N)))))
(constraint (= (f 0) 1)) (constraint (= (f 1) 1)) (constraint (= (f 2) 2)) (constraint (= (f 3) 6))
(constraint (= (f 4) 24)) (constraint (= (f 5) 120)) (constraint (= (f 6) 720)) (constraint (= (f 7) 5040))
(check-synth)
