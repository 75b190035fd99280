; expect: solution
; The result must be in a regular language whenever the input is in another.
(set-logic SLIA)
(synth-fun tag ((s String)) String
  ((S String))
  ((S String (s "#" "x" (str.++ S S)))))
(declare-var w String)
(define-fun digits () RegLan (re.+ (re.range "0" "9")))
(constraint (=> (str.in_re w digits) (str.in_re (tag w) (re.++ (str.to_re "#") digits (str.to_re "x")))))
(check-synth)
