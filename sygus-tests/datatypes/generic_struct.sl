; expect: solution
; Structs as What4 declares them, at two instances.
(set-logic ALL)
(declare-datatypes ((Struct2 2)) ((par (T1 T2) ((mk-struct2 (struct2-proj0 T1) (struct2-proj1 T2))))))
(synth-fun widen ((s (Struct2 (_ BitVec 8) Bool))) (Struct2 Bool (_ BitVec 8)))
(declare-var x (_ BitVec 8)) (declare-var b Bool)
(constraint (= (widen (mk-struct2 x b)) (mk-struct2 (not b) (bvadd x x))))
(check-synth)
