; expect: error 3
(set-logic FP)
(declare-var x (_ FloatingPoint 1 24))
