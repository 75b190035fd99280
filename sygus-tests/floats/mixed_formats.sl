; expect: error 5
(set-logic FP)
(declare-var x Float32)
(declare-var y Float64)
(constraint (fp.isNaN (fp.add RNE x y)))
