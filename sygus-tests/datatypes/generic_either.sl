; expect: solution
; Each constructor settles only one parameter.
(declare-datatype Either (par (A B) ((no (why A)) (yes (what B)))))
(synth-fun half ((n Int)) (Either Bool Int))
(declare-var n Int)
(constraint (= (half n) (ite (< n 0) ((as no (Either Bool Int)) true) ((as yes (Either Bool Int)) (+ n 1)))))
(check-synth)
