; expect: solution
(set-logic ALL)
(synth-fun below ((x Float16)) Bool ((B Bool) (F Float16))
  ((B Bool ((fp.isNegative F) (fp.lt F F))) (F Float16 (x (_ +zero 5 11)))))
(declare-var x Float16)
(assume (not (or (fp.isNaN x) (fp.isInfinite x))))
(constraint (= (below x) (< (fp.to_real x) 0.0)))
(check-synth)
