; Test a signed sum for overflow with comparisons.
(set-logic BV)
(synth-fun wraps ((x (_ BitVec 8)) (y (_ BitVec 8))) Bool ((B Bool) (W (_ BitVec 8)))
  ((B Bool ((bvslt W W) (xor B B))) (W (_ BitVec 8) (x y #x00 (bvadd W W)))))
(declare-var x (_ BitVec 8))
(declare-var y (_ BitVec 8))
(constraint (= (wraps x y) (bvsaddo x y)))
(check-synth)
