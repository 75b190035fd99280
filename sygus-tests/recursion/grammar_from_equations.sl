; expect: solution
; The constraints are the function's own equations.
(set-feature :recursion true)
(declare-datatype Chain ((end) (link (first Int) (rest Chain))))
(synth-fun f ((c Chain)) Int ((N Int) (B Bool))
  ((N Int (0 1 (first c) (+ N N) (f (rest c)) (ite B N N))) (B Bool (((_ is end) c)))))
(declare-var c Chain) (declare-var x Int)
(constraint (= (f end) 0))
(constraint (= (f (link x c)) (+ 1 (f c))))
(check-synth)
