; expect: solution
; The unknown is a value that a recursive function gets.
(set-logic HO_ALL)
(declare-datatype Chain ((end) (link (first Int) (rest Chain))))
(define-fun-rec map ((g (-> Int Int)) (c Chain)) Chain (match c ((end end) ((link h t) (link (g h) (map g t))))))
(synth-fun f ((x Int)) Int)
(constraint (= (map f (link 1 (link 5 (link 0 end)))) (link 3 (link 11 (link 1 end)))))
(check-synth)
