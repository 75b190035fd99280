; expect: infeasible
; `f` would have to know a cell of `a`. Z3 crashes if the proof quantifies over the arrays.
(synth-fun f ((x Bool) (y (Array Bool Bool))) Int)
(declare-var p (Array Bool Bool))
(declare-var a (Array Int Int))
(declare-var b Bool)
(constraint (= (store a 0 (f b p)) a))
(check-synth)
