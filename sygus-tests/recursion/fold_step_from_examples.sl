; expect: solution
; A recursive function calls the unknown.
(declare-datatype Chain ((end) (link (first Int) (rest Chain))))
(synth-fun step ((x Int) (acc Int)) Int ((N Int)) ((N Int (x acc 0 1 (+ N N)))))
(define-fun-rec fold ((c Chain)) Int (match c ((end 0) ((link h t) (step h (fold t))))))
(constraint (= (fold (link 1 (link 0 (link 1 end)))) 5))
(constraint (= (fold (link 7 (link 3 end))) 13))
(check-synth)
