; expect: solution
; Only `f` can read the constant, and only `g` is constrained.
(set-logic LIA)
(set-feature :fwd-decls true)
(declare-const k Int)
(synth-fun f () Int ((S Int)) ((S Int (0 k))))
(synth-fun g ((x Int)) Int ((S Int)) ((S Int ((+ x f)))))
(declare-var a Int)
(constraint (= (g a) (+ a k)))
(check-synth)
