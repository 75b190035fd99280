; expect: solution
; Only products keep a large constant short.
(set-logic LIA)
(synth-fun f ((n Int)) Int
  ((E Int))
  ((E Int (n 0 1 (+ E E) (* E E)))))
(declare-var n Int)
(constraint (= (f n) (+ n 2147483647)))
(check-synth)
