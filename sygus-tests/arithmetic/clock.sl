; expect: solution
; Three functions are tied by one equation with large coefficients.
(set-logic LIA)
(synth-fun hours ((t Int)) Int)
(synth-fun minutes ((t Int)) Int)
(synth-fun seconds ((t Int)) Int)
(declare-var t Int)
(constraint (= t (+ (* 3600 (hours t)) (* 60 (minutes t)) (seconds t))))
(constraint (<= 0 (minutes t) 59))
(constraint (<= 0 (seconds t) 59))
(check-synth)
