; One function after another.
(set-logic HO_ALL)
(synth-fun both ((g (-> Int Int)) (h (-> Int Int)) (x Int)) Int ((N Int)) ((N Int (x 1 (g N) (h N) (+ N N)))))
(declare-var g (-> Int Int))
(declare-var h (-> Int Int))
(declare-var x Int)
(constraint (= (both g h x) (+ (g (h x)) 1)))
(check-synth)
