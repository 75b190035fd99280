; expect: solution
; The output stands inside abs, with many values allowed.
(set-logic LIA)
(synth-fun near ((a Int) (b Int)) Int)
(declare-var a Int)
(declare-var b Int)
(assume (<= (abs (- a b)) 6))
(constraint (<= (abs (- (near a b) a)) 3))
(constraint (<= (abs (- (near a b) b)) 3))
(check-synth)
