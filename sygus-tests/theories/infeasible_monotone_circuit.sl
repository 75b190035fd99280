; expect: infeasible
; The behaviours of and and or are closed, and all are monotone.
(set-logic BV)
(synth-fun f ((a Bool) (b Bool) (c Bool)) Bool
  ((S Bool))
  ((S Bool (a b c (and S S) (or S S)))))
(declare-var a Bool)
(declare-var b Bool)
(declare-var c Bool)
(constraint (= (f a b c) (xor a (and b c))))
(check-synth)
