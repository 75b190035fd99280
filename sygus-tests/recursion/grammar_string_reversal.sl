; expect: solution
(set-logic ALL)
(set-feature :recursion true)
(synth-fun f ((s String)) String ((S String) (B Bool)) ((S String ("" s (str.at s 0) (str.++ S S) (f (str.substr s 1 (- (str.len s) 1))) (ite B S S))) (B Bool ((= s "")))))
(constraint (= (f "abc") "cba"))
(constraint (= (f "hello") "olleh"))
(check-synth)
