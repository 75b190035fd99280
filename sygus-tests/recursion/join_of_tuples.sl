; expect: solution
; The join of two prefixes' sums and best sums, proved for all pairs of lists.
(set-logic ALL)
(declare-datatype L ((nil) (cons (hd Int) (tl L))))
(define-fun-rec app ((a L) (b L)) L (ite ((_ is nil) a) b (cons (hd a) (app (tl a) b))))
(define-fun max ((a Int) (b Int)) Int (ite (< a b) b a))
(define-fun-rec mps ((x L)) (Tuple Int Int) (ite ((_ is nil) x) (tuple 0 0) (let ((p (mps (tl x)))) (tuple (+ (hd x) ((_ tuple.select 0) p)) (max 0 (+ (hd x) ((_ tuple.select 1) p)))))))
(synth-fun j ((a (Tuple Int Int)) (b (Tuple Int Int))) (Tuple Int Int))
(declare-var x L)
(declare-var y L)
(constraint (= (mps (app x y)) (j (mps x) (mps y))))
(check-synth)
