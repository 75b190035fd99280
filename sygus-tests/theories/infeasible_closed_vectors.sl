; expect: infeasible
; Bitwise operators never move a bit.
(set-logic BV)
(synth-fun f ((v (_ BitVec 8))) (_ BitVec 8)
  ((S (_ BitVec 8)))
  ((S (_ BitVec 8) (v #x0f (bvnot S) (bvand S S) (bvxor S S)))))
(declare-var v (_ BitVec 8))
(constraint (= (f v) (bvadd v v)))
(check-synth)
