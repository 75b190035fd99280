; expect: (define-fun key ((s String)) String (str.to_lower s))
; The first two rules are right on nearly every string.
(set-logic SLIA)
(synth-fun key ((s String)) String ((S String))
  ((S String ((ite (= (str.len s) 40) s (str.to_lower s)) s (str.to_lower s)))))
(declare-var s String)
(constraint (= (key (str.to_upper s)) (str.to_lower s)))
(check-synth)
