; Tell with comparisons alone whether either of two numbers is NaN.
(set-logic FP)
(synth-fun unordered ((x Float32) (y Float32)) Bool ((B Bool) (F Float32))
  ((B Bool ((fp.lt F F) (fp.leq F F) (not B) (or B B))) (F Float32 (x y))))
(declare-var x Float32)
(declare-var y Float32)
(constraint (= (unordered x y) (or (fp.isNaN x) (fp.isNaN y))))
(check-synth)
