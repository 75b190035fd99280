; expect: solution
; A datatype that recurs through an instance of another.
(declare-datatypes ((List 1)) ((par (T) ((nil) (cons (head T) (tail (List T)))))))
(declare-datatype Rose (par (T) ((rose (bloom T) (shoots (List (Rose T)))))))
(synth-fun pick ((r (Rose Int))) Int)
(declare-var r (Rose Int))
(constraint (= (pick r) (match (shoots r) ((nil (bloom r)) ((cons eldest _) (bloom eldest))))))
(check-synth)
