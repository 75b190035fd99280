; expect: solution
; A chain of gates must be rebuilt two gates deep, with one input coming late.
(set-logic BV)
(synth-fun f ((a Bool) (b Bool) (c Bool) (d Bool)) Bool
  ((Top Bool) (Middle Bool) (Input Bool))
  ((Top Bool ((and Middle Middle) (xor Top Top) Middle))
   (Middle Bool ((and Input Input) (xor Middle Middle) Input d))
   (Input Bool (a b c (not Input)))))
(declare-var a Bool)
(declare-var b Bool)
(declare-var c Bool)
(declare-var d Bool)
(constraint (= (f a b c d) (and a (xor c (and b d)))))
(check-synth)
