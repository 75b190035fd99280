; expect: (define-fun twin ((p (Tuple Int Bool))) (Tuple Int Int) (mkTuple ((_ tupSel 0) p) 7))
; Without a grammar it keeps the script's.
(synth-fun twin ((p (Tuple Int Bool))) (Tuple Int Int))
(declare-var p (Tuple Int Bool))
(constraint (= (twin p) (mkTuple ((_ tupSel 0) p) 7)))
(check-synth)
