; expect: (define-fun tick ((p (Tuple Int Real))) (Tuple Int Real) ((_ tuple.update 1) p 1.0))
; An update in a grammar.
(synth-fun tick ((p (Tuple Int Real))) (Tuple Int Real) ((P (Tuple Int Real)))
  ((P (Tuple Int Real) (p ((_ tuple.update 0) P 1) ((_ tuple.update 1) P 1)))))
(constraint (= (tick (tuple 5 0.5)) (tuple 5 1.0)))
(check-synth)
