; expect: solution
; A regular language is learnt from words inside and outside it.
(set-logic SLIA)
(synth-fun accepts ((s String)) Bool
  ((B Bool) (R RegLan))
  ((B Bool ((str.in_re s R)))
   (R RegLan ((re.range "0" "9") (re.range "a" "z") (str.to_re "-") (re.++ R R) (re.union R R) (re.+ R)))))
(constraint (accepts "a-1"))
(constraint (accepts "part-2024"))
(constraint (not (accepts "-1")))
(constraint (not (accepts "a-")))
(constraint (not (accepts "1-a")))
(constraint (not (accepts "a1")))
(check-synth)
