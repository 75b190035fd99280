; Join two words in capitals with one conversion, for all words.
(set-logic SLIA)
(synth-fun shout ((a String) (b String)) String ((S String) (P String))
  ((S String ((str.to_upper P) (str.to_lower P) (str.rev P))) (P String (a b " " (str.++ P P)))))
(declare-var a String)
(declare-var b String)
(constraint (= (shout a b) (str.++ (str.to_upper a) " " (str.to_upper b))))
(check-synth)
