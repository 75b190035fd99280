; The value in an option, or else a default.
(set-logic ALL)
(declare-datatypes ((Option 1)) ((par (T) ((none) (some (value T))))))
(synth-fun or-else ((o (Option Int)) (d Int)) Int)
(declare-var x Int)
(declare-var d Int)
(constraint (= (or-else (some x) d) x))
(constraint (= (or-else (as none (Option Int)) d) d))
(check-synth)
