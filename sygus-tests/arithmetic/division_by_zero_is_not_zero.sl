; expect: fail
; Neither constant is right for every meaning of division by zero, and no input proves that.
(set-logic LIA)
(synth-fun f () Int ((S Int)) ((S Int (0 1))))
(constraint (= f (div 1 0)))
(check-synth)
