; expect: solution
; The logic has no `-`, by which `str.at` would reach the last letter.
(set-logic S)
(synth-fun f ((s String)) String)
(constraint (= (f "abc") "c"))
(constraint (= (f "hello") "o"))
(constraint (= (f "xy") "y"))
(constraint (= (f "qwertyu") "u"))
(check-synth)
