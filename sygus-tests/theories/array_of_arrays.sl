; expect: solution
; The arrays are not arguments, and Z3 cannot be trusted to eliminate them.
(set-logic ALL)
(synth-fun f ((x Int)) Int)
(declare-var m (Array Int (Array Int Int)))
(declare-var n (Array Int (Array Int Int)))
(declare-var a (Array Int Int))
(declare-var b (Array Int Int))
(declare-var k Int)
(constraint (=> (= (store m (+ k k) a) (store n k b)) (= (store m (f k) a) (store n k b))))
(check-synth)
