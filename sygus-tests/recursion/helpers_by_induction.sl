; expect: solution
; The answer is proved for all lists, by induction.
(declare-datatype Chain ((end) (link (first Int) (rest Chain))))
(define-fun-rec total ((c Chain)) Int (match c ((end 0) ((link h t) (+ h (total t))))))
(define-fun-rec count ((c Chain)) Int (ite ((_ is end) c) 0 (+ 1 (count (rest c)))))
(define-fun-rec padded ((c Chain)) Int (match c ((end 0) ((link h t) (+ h 2 (padded t))))))
(synth-fun f ((c Chain)) Int ((N Int)) ((N Int (0 1 (total c) (count c) (+ N N)))))
(declare-var c Chain)
(constraint (= (f c) (padded c)))
(check-synth)
