; expect: solution
; The examples leave out the tails.
(set-feature :recursion true)
(declare-datatype Chain ((end) (link (first Int) (rest Chain))))
(synth-fun f ((c Chain)) Int ((N Int) (C Chain) (B Bool))
  ((N Int (0 1 (first C) (+ N N) (f C) (ite B N N))) (C Chain (c (rest C))) (B Bool (((_ is end) C)))))
(constraint (= (f end) 0))
(constraint (= (f (link 10 (link 200 (link 3 end)))) 213))
(constraint (= (f (link 4 (link 50 (link 600 (link 7000 (link 1 end)))))) 7655))
(check-synth)
