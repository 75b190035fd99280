; expect: solution
; The step and the seed of a fold, for all lists.
(declare-datatype Chain ((end) (link (first Int) (rest Chain))))
(define-fun-rec positives ((c Chain)) Int
  (match c ((end 0) ((link h t) (ite (> h 0) (+ 1 (positives t)) (positives t))))))
(synth-fun seed () Int)
(synth-fun step ((x Int) (acc Int)) Int ((N Int) (B Bool)) ((N Int (x acc 0 1 (+ N N) (ite B N N))) (B Bool ((< N N)))))
(define-fun-rec fold ((c Chain)) Int (match c ((end seed) ((link h t) (step h (fold t))))))
(declare-var c Chain)
(constraint (= (fold c) (positives c)))
(check-synth)
