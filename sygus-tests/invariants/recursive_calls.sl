; expect: solution
; A clause has two calls in its body.
(set-logic CHC_LIA)
(synth-fun fib ((n Int) (result Int)) Bool)
(chc-constraint ((n Int)) (<= 0 n 1) (fib n n))
(chc-constraint ((n Int) (a Int) (b Int)) (and (> n 1) (fib (- n 1) a) (fib (- n 2) b)) (fib n (+ a b)))
(chc-constraint ((n Int) (r Int)) (and (fib n r) (< r (- n 1))) false)
(check-synth)
