; expect: (define-fun same ((a (Handle Int)) (b (Handle Bool))) (Handle Bool) b)
; Two instances of an uninterpreted sort are two sorts.
(declare-sort Handle 1)
(synth-fun same ((a (Handle Int)) (b (Handle Bool))) (Handle Bool))
(declare-var a (Handle Int)) (declare-var b (Handle Bool))
(constraint (= (same a b) b))
(check-synth)
