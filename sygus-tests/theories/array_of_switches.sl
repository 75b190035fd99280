; expect: solution
; Z3 4.8.12 cannot project an array that is read at two indices which are not numbers.
(set-logic ALL)
(synth-fun f ((x Bool) (y Bool)) Bool)
(declare-var a (Array Bool Bool))
(declare-var x Bool)
(declare-var y Bool)
(constraint (=> (select a (=> y x)) (select a (f x y))))
(check-synth)
