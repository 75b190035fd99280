; Subtract, but stop at zero.
(set-logic BV)
(synth-fun monus ((x (_ BitVec 16)) (y (_ BitVec 16))) (_ BitVec 16) ((W (_ BitVec 16)) (B Bool))
  ((W (_ BitVec 16) (x y #x0000 (bvsub W W) (ite B W W))) (B Bool ((bvuaddo W W) (bvusubo W W)))))
(declare-var x (_ BitVec 16))
(declare-var y (_ BitVec 16))
(constraint (= (monus x y) (ite (bvuge x y) (bvsub x y) #x0000)))
(check-synth)
