; expect: (define-fun push ((x Bool) (l (List Bool))) (List Bool) (cons x (as nil (List Bool))))
; A constructor whose sort its arguments leave open is printed with `as`.
(declare-datatypes ((List 1)) ((par (T) ((nil) (cons (head T) (tail (List T)))))))
(synth-fun push ((x Bool) (l (List Bool))) (List Bool))
(declare-var x Bool) (declare-var l (List Bool))
(constraint (= (head (push x l)) x))
(constraint (and ((_ is cons) (push x l)) ((_ is nil) (tail (push x l)))))
(check-synth)
