; expect: solution
; The state is two bytes that wrap around together.
(set-logic BV)
(synth-inv holds ((a (_ BitVec 8)) (b (_ BitVec 8))))
(define-fun start ((a (_ BitVec 8)) (b (_ BitVec 8))) Bool (and (= a #x00) (= b #x00)))
(define-fun move ((a (_ BitVec 8)) (b (_ BitVec 8)) (a2 (_ BitVec 8)) (b2 (_ BitVec 8))) Bool
  (and (bvult a #x10) (= a2 (bvadd a #x01)) (= b2 (bvadd b #x01))))
(define-fun safe ((a (_ BitVec 8)) (b (_ BitVec 8))) Bool (bvule b #x10))
(inv-constraint holds start move safe)
(check-synth)
