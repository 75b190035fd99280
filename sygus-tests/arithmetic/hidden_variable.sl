; expect: solution
; A universal variable is not an argument.
(set-logic LIA)
(synth-fun cap ((a Int) (b Int)) Int)
(declare-var a Int)
(declare-var b Int)
(declare-var z Int)
(constraint (=> (or (<= z a) (<= z b)) (< z (cap a b))))
(constraint (=> (and (> z a) (> z b)) (<= (cap a b) z)))
(check-synth)
