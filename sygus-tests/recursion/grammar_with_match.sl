; expect: (define-fun-rec f ((c Chain)) Int (match c ((end 1) ((link h t) (* h (f t))))))
; The recursive call is on a variable of a pattern.
(declare-datatype Chain ((end) (link (first Int) (rest Chain))))
(synth-fun f ((c Chain)) Int ((N Int) (K Int))
  ((N Int ((match c ((end K) ((link h t) (+ h (f t))))) (match c ((end K) ((link h t) (* h (f t)))))))
   (K Int (0 1))))
(constraint (= (f (link 2 (link 3 (link 4 end)))) 24))
(check-synth)
