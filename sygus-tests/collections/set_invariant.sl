; expect: solution
; Whoever has finished has started.
(set-logic ALL)
(synth-inv inv ((started (Set Int)) (done (Set Int)) (job Int)))
(define-fun pre ((started (Set Int)) (done (Set Int)) (job Int)) Bool (and (set.is_empty done) (set.member job started)))
(define-fun trans ((started (Set Int)) (done (Set Int)) (job Int) (started! (Set Int)) (done! (Set Int)) (job! Int)) Bool
  (and (= done! (set.insert job done)) (= started! (set.insert job! started))))
(define-fun post ((started (Set Int)) (done (Set Int)) (job Int)) Bool (set.subset done started))
(inv-constraint inv pre trans post)
(check-synth)
