; expect: solution
; Negation as an operation on the encoding.
(set-logic ALL)
(synth-fun flip ((w (_ BitVec 32))) (_ BitVec 32) ((W (_ BitVec 32)))
  ((W (_ BitVec 32) (w #x80000000 #x7fffffff (bvand W W) (bvor W W) (bvxor W W)))))
(declare-var w (_ BitVec 32))
(constraint (= ((_ to_fp 8 24) (flip w)) (fp.neg ((_ to_fp 8 24) w))))
(check-synth)
