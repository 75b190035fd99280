; expect: (define-fun crowded ((s (Set Int))) Bool (< 12 (set.card s)))
; No random set is large enough to tell the bounds apart.
(set-logic ALL)
(synth-fun crowded ((s (Set Int))) Bool ((B Bool) (K Int)) ((B Bool ((< K (set.card s)))) (K Int (10 11 13 12))))
(declare-var s (Set Int))
(constraint (= (crowded s) (>= (set.card s) 13)))
(check-synth)
