; expect: solution
(set-logic ALL)
(synth-fun less ((x (_ BitVec 4)) (y (_ BitVec 4))) Bool ((B Bool) (W (_ BitVec 4)))
  ((B Bool ((bvult W W) (bvslt W W) (bvssubo W W))) (W (_ BitVec 4) (x y))))
(declare-var x (_ BitVec 4))
(declare-var y (_ BitVec 4))
(constraint (= (less x y) (< (sbv_to_int x) (sbv_to_int y))))
(check-synth)
