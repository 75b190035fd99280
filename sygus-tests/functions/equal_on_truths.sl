; expect: solution
; Two functions of a truth value are equal if they agree on both.
(set-logic HO_ALL)
(declare-var g (-> Bool Bool))
(declare-var h (-> Bool Bool))
(synth-fun same ((a Bool) (b Bool)) Bool)
(constraint (= (same (= (g true) (h true)) (= (g false) (h false))) (= g h)))
(check-synth)
