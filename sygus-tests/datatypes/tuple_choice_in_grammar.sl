; expect: solution
; The grammar chooses between whole tuples, so they cannot be taken apart.
(synth-fun best ((a (Tuple Int Int)) (b (Tuple Int Int))) (Tuple Int Int) ((P (Tuple Int Int)) (N Int) (B Bool))
  ((P (Tuple Int Int) (a b (tuple N N) (ite B P P)))
   (N Int (0 1 ((_ tuple.select 0) P) ((_ tuple.select 1) P) (+ N N)))
   (B Bool ((< N N) (= N N)))))
(declare-var v Int) (declare-var n Int) (declare-var w Int) (declare-var m Int)
(constraint (= (best (tuple v n) (tuple w m)) (ite (= v w) (tuple v (+ n m)) (ite (< v w) (tuple w m) (tuple v n)))))
(check-synth)
