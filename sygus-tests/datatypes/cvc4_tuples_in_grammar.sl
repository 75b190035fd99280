; expect: (define-fun swap ((p (Tuple Int Bool))) (Tuple Bool Int) (mkTuple ((_ tupSel 1) p) ((_ tupSel 0) p)))
; An answer keeps the grammar's spelling.
(synth-fun swap ((p (Tuple Int Bool))) (Tuple Bool Int) ((P (Tuple Bool Int)) (N Int) (B Bool))
  ((P (Tuple Bool Int) ((mkTuple B N))) (N Int (0 ((_ tupSel 0) p) (+ N N))) (B Bool (((_ tupSel 1) p) (not B)))))
(declare-var n Int) (declare-var b Bool)
(constraint (= (swap (mkTuple n b)) (mkTuple b n)))
(check-synth)
