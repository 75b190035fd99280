; expect: solution
; The state is real, and halves its distance to a limit.
(set-logic LRA)
(synth-inv holds ((level Real)))
(define-fun start ((level Real)) Bool (= level 0.0))
(define-fun move ((level Real) (next Real)) Bool (= next (+ (/ level 2.0) 0.75)))
(define-fun safe ((level Real)) Bool (< level 1.6))
(inv-constraint holds start move safe)
(check-synth)
