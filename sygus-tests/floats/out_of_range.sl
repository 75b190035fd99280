; expect: (define-fun byte ((x Float16)) (_ BitVec 8) (ite (fp.isNaN x) #x00 ((_ fp.to_ubv 8) RTZ x)))
; Many machines convert NaN to zero, but the theory leaves that open.
(set-logic ALL)
(synth-fun byte ((x Float16)) (_ BitVec 8) ((W (_ BitVec 8)))
  ((W (_ BitVec 8) (#x00 ((_ fp.to_ubv 8) RTZ x) (ite (fp.isNaN x) W W)))))
(declare-var n (_ BitVec 8))
(constraint (= (byte ((_ to_fp_unsigned 5 11) RNE n)) n))
(constraint (= (byte (_ NaN 5 11)) #x00))
(check-synth)
