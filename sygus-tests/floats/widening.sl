; expect: solution
(set-logic ALL)
(synth-fun wide ((x Float16)) Float32)
(declare-var x Float16)
(constraint (= ((_ to_fp 5 11) RTZ (wide x)) x))
(check-synth)
