; expect: (define-fun bump ((c Chain)) Int (match c ((end 1) ((link h t) (+ h 1)))))
; A rule that is a `match`.
(declare-datatype Chain ((end) (link (first Int) (rest Chain))))
(synth-fun bump ((c Chain)) Int ((N Int)) ((N Int (0 1 (match c ((end N) ((link h t) (+ h N))))))))
(declare-var c Chain) (declare-var n Int)
(constraint (= (bump end) 1))
(constraint (= (bump (link n c)) (+ n 1)))
(check-synth)
