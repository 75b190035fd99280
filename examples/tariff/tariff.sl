; Recovers the rule inside the script `bill`, which is only asked about usage of 0 or more.
(set-logic LIA)
(set-feature :oracles true)
(synth-fun cost ((units Int)) Int)
(oracle-constraint ((units Int)) ((cents Int)) (=> (>= units 0) (= (cost units) cents)) bill)
(check-synth)
