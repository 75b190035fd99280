; expect: solution
; The built-in is out of reach, so the answer needs another way.
(set-logic BV)
(define-fun bvnot ((x (_ BitVec 4))) (_ BitVec 4) x)
(synth-fun f ((x (_ BitVec 4))) (_ BitVec 4))
(declare-var a (_ BitVec 4))
(constraint (= (bvadd (f a) a) #xf))
(check-synth)
