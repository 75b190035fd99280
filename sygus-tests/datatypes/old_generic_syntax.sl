; expect: solution
; Parameters as they were declared before SMT-LIB 2.6.
(declare-datatypes (T) ((Stack (bottom) (above (top T) (below Stack)))))
(synth-fun peek ((s (Stack Int))) Int)
(declare-var s (Stack Int)) (declare-var n Int)
(constraint (= (peek (above n s)) n))
(check-synth)
