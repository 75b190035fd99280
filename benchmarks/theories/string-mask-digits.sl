; Hide the digits in a text, from examples.
(set-logic SLIA)
(synth-fun mask ((s String)) String ((S String) (R RegLan))
  ((S String (s "" "#" (str.replace_re S R S) (str.replace_re_all S R S) (str.to_lower S)))
   (R RegLan ((re.range "0" "9") (re.range "a" "z") re.allchar))))
(constraint (= (mask "Room 12") "room ##"))
(constraint (= (mask "B7 East") "b# east"))
(check-synth)
