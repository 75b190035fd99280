; expect: (define-fun least ((x Float16) (y Float16)) Float16 (ite (fp.isNegative x) x y))
; Of two zeros fp.min may give either, so it cannot be relied on for the negative one.
(set-logic FP)
(synth-fun least ((x Float16) (y Float16)) Float16 ((F Float16)) ((F Float16 ((fp.min x y) (ite (fp.isNegative x) x y)))))
(constraint (= (least (_ +zero 5 11) (_ -zero 5 11)) (_ -zero 5 11)))
(constraint (= (least (_ -zero 5 11) (_ +zero 5 11)) (_ -zero 5 11)))
(check-synth)
