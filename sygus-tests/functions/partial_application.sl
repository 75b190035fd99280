; expect: solution
; A function of two parameters, on one.
(set-logic HO_ALL)
(synth-fun at ((row (-> Int Int)) (j Int)) Int)
(declare-var table (-> Int Int Int)) (declare-var i Int) (declare-var j Int)
(constraint (= (at (table i) j) (+ (table i j) (table i 0))))
(check-synth)
