; expect: infeasible
; The derivation is a tree.
(set-logic CHC_LIA)
(synth-fun fib ((n Int) (result Int)) Bool)
(chc-constraint ((n Int)) (<= 0 n 1) (fib n n))
(chc-constraint ((n Int) (a Int) (b Int)) (and (> n 1) (fib (- n 1) a) (fib (- n 2) b)) (fib n (+ a b)))
(chc-constraint ((n Int)) (fib n 8) false)
(check-synth)
