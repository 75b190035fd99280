//! Counterexample-guided inductive synthesis (CEGIS), and how strategies take turns in it.
//!
//! Threads take strategies from one queue. Each runs one at a time, except the last thread, which
//! admits all that are left, one after another, and shares itself among them. A thread with nothing
//! else to do runs some strategy again, with another seed.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use alchemist_parser::Problem;
use alchemist_smt::{Interrupter, LazySmt};
use alchemist_term::Term;
use alchemist_verify::{Verdict, Verifier};
use fastrand::Rng;

use super::closest::Closest;
use super::portfolio::{Entry, NAMES};
use super::queue::Progress;
use super::team::{Report, Team};
use crate::context::{Context, Count, End, Phase, Shares, Step, Strategy, Work, price};
use crate::finish::Finisher;

/// The work that a sharing thread does between admitting one strategy and the next.
const SLICE: Work = Work::millis(30);
/// The work for a first try at a proof, where that holds up other strategies and where it does not.
const SHARED_PROOF: Work = Work::millis(200);
const LONE_PROOF: Work = Work::millis(5_000);
/// To try a candidate on more counterexamples than these takes longer than to ask Z3.
const MOST_SUSPECTS: usize = 1024;
/// How long an idle thread sleeps before it looks for spare work. Most problems are solved by then.
const REST: Duration = Duration::from_millis(100);
/// Another seed's tables may only grow while all hold less than this part of the memory.
const SPARE_MEMORY: usize = 4;

/// A worker's place in the team, as the first thread sees it.
#[derive(Default)]
pub(super) struct Post {
    number: usize,
    /// Whether it admits all strategies that are left.
    shares: bool,
    /// The strategy that it is running, and whether others wait for that.
    pub strategy: AtomicUsize,
    pub is_shared: AtomicBool,
    pub interrupter: OnceLock<Interrupter>,
}

impl Post {
    pub fn new(number: usize, shares: bool) -> Post {
        Post { number, shares, ..Post::default() }
    }
}

/// One strategy's place on a thread.
struct Turn {
    rank: usize,
    entry: Entry,
    /// Whether it only runs the strategy of that rank again.
    is_spare: bool,
    strategy: Option<Box<dyn Strategy>>,
    /// It sleeps while the board has no more counterexamples than this.
    asleep_at: Option<usize>,
    /// A candidate that Z3 has not decided within `proof_limit`, which doubles each time.
    pending: Option<Vec<Term>>,
    proof_limit: Work,
    /// That says more of why it has found nothing than that it has run out of other candidates.
    has_been_inconclusive: bool,
}

pub(super) struct Worker<'a> {
    team: &'a Team,
    post: &'a Post,
    cx: Context,
    verifier: Verifier,
    finisher: Finisher,
    closest: Closest,
}

impl<'a> Worker<'a> {
    pub fn new(problem: Problem, team: &'a Team, post: &'a Post, z3: LazySmt) -> Worker<'a> {
        let (verifier, pool) = Verifier::new(problem, team.stated.clone(), z3.clone());
        let options = &team.brief.options;
        let cx = Context {
            pool,
            spec: team.spec.clone(),
            board: team.board.clone(),
            rng: Rng::with_seed(options.seed),
            stats: team.brief.stats.clone(),
            memory: team.memory.another(),
            is_bounded: false,
            is_spare: false,
            z3,
            native_work: Work::ZERO,
        };
        Worker {
            team,
            post,
            cx,
            verifier,
            finisher: Finisher::new(options.is_bare),
            closest: Closest::default(),
        }
    }

    /// Runs strategies until none is left or the work is spent, and tells the supervisor which.
    pub fn run(mut self) {
        let Team { queue, board, parent, brief, .. } = self.team;
        let limit = brief.options.work_limit.map_or(Work::UNLIMITED, Work::of_time);
        let mut turns = Shares::<Turn>::new();
        let mut next_admission = Work::ZERO;
        while self.cx.spent() < limit {
            self.team.await_orders();
            if queue.is_over(|| board.size()) {
                return parent.send(&Report::Over);
            }
            let size = board.size();
            let next = turns.next(|turn| turn.asleep_at != Some(size));
            if (next.is_none() || self.post.shares && self.cx.spent() >= next_admission)
                && let Some((rank, entry)) = queue.pop(self.post.shares)
            {
                let bill = next.map_or(Work::ZERO, |next| turns.bill(next));
                turns.add(Turn::new(rank, entry, false), entry.rate, bill);
                next_admission = self.cx.spent() + SLICE;
            } else if let Some(next) = next {
                let is_shared = turns.tasks().len() > 1 || self.post.shares && queue.queued() > 0;
                self.post.is_shared.store(is_shared, Relaxed);
                self.cx.is_bounded = is_shared || limit != Work::UNLIMITED;
                let before = self.cx.spent();
                let outcome = self.take(turns.task(next));
                turns.charge(next, self.cx.spent() - before);
                if let Err(end) = outcome {
                    let turn = turns.remove(next);
                    // One that has not even started leaves its slice to the next.
                    next_admission = if turn.strategy.is_none() { Work::ZERO } else { next_admission };
                    self.retire(turn, end);
                }
            } else if !board.wait(if turns.tasks().len() > 0 { size } else { usize::MAX }, REST)
                && let Some((rank, entry)) = queue.spare()
            {
                self.cx.rng = Rng::with_seed(self.cx.rng.u64(..) ^ self.post.number as u64);
                turns.add(Turn::new(rank, entry, true), entry.rate, Work::ZERO);
            }
        }
        parent.send(&Report::OutOfWork);
    }

    /// One step of a strategy, and the verifier's reply to it. An error ends the strategy.
    fn take(&mut self, turn: &mut Turn) -> Result<(), End> {
        let Team { queue, parent, .. } = self.team;
        let _timer = self.cx.stats.time_strategy(turn.entry.strategy);
        parent.blame(turn.entry.strategy);
        self.post.strategy.store(turn.entry.strategy, Relaxed);
        self.cx.charge(price::TURN);
        if turn.is_spare && !queue.is_running(turn.rank) {
            return Err(End::Exhausted("it has ended with its first seed".to_owned()));
        } else if turn.asleep_at.take().is_some() {
            queue.set(turn.rank, Progress::Running);
        }
        if let Some(bodies) = turn.pending.take() {
            return self.verify(turn, bodies);
        }
        if turn.strategy.is_none() {
            self.start(turn)?;
        }
        self.closest.poll(self.team, &mut self.cx, &self.verifier, turn.strategy());
        match turn.strategy().step(&mut self.cx) {
            Step::Searching => {}
            Step::Ended(end) => return Err(end),
            Step::Waiting(size) => {
                turn.asleep_at = Some(size);
                queue.set(turn.rank, Progress::Waiting(size));
            }
            Step::Witness(witness) => {
                let _timer = self.cx.stats.time(Phase::Verify);
                let pool = &mut self.cx.pool;
                let witness = match &self.team.restatement {
                    Some(restatement) => restatement.stated_witness(pool, witness),
                    None => Some(witness),
                };
                let answer =
                    witness.and_then(|it| self.verifier.infeasible(pool, &it, turn.proof_limit.z3()));
                self.cx.charge(Work::of_z3(self.verifier.take_work()));
                if let Some(answer) = answer {
                    self.team.offer(turn.entry.strategy, answer);
                }
            }
            Step::Candidate(candidate) => match self.finisher.finish(&mut self.cx, candidate) {
                Ok(bodies) => return self.verify(turn, bodies),
                Err(end) => return self.pass_over(turn, end),
            },
        }
        Ok(())
    }

    fn start(&mut self, turn: &mut Turn) -> Result<(), End> {
        // The likeliest strategy is worth waiting for.
        let is_hurried = self.cx.is_bounded && turn.rank > 0;
        turn.proof_limit = if is_hurried { SHARED_PROOF } else { LONE_PROOF };
        self.cx.is_spare = turn.is_spare;
        self.cx.memory.limit = self.team.memory.limit / if turn.is_spare { SPARE_MEMORY } else { 1 };
        turn.strategy = Some((turn.entry.start)(&mut self.cx)?);
        Ok(())
    }

    fn verify(&mut self, turn: &mut Turn, bodies: Vec<Term>) -> Result<(), End> {
        let timer = self.cx.stats.time(Phase::Verify);
        self.cx.stats.add(Count::Candidates, 1);
        let verdict = self.verdict(&bodies, turn.proof_limit);
        drop(timer);
        match verdict {
            Verdict::Proved(answer) => {
                self.team.offer(turn.entry.strategy, answer);
                return self.pass_over(
                    turn,
                    End::Exhausted("there may be further solutions, but none was found".to_owned()),
                );
            }
            Verdict::Refuted(valuation) => {
                self.closest.consider(self.team, &mut self.cx, &self.verifier, &bodies, Some(&valuation));
                self.cx.board.post_counterexample(valuation.clone());
                turn.strategy().refuted(&mut self.cx, &valuation);
            }
            Verdict::OutOfWork => {
                turn.pending = Some(bodies);
                turn.proof_limit = turn.proof_limit * 2;
            }
            Verdict::Undecided => {
                return Err(End::Unproved(self.verifier.obstacle(&mut self.cx.pool).unwrap_or_default()));
            }
            Verdict::Inconclusive => {
                turn.has_been_inconclusive = true;
                return self.pass_over(turn, End::Inconclusive);
            }
            Verdict::Inadmissible(reason) => return self.pass_over(turn, End::Exhausted(reason)),
        }
        Ok(())
    }

    /// What the verifier makes of `bodies`, in the terms that the strategies use.
    fn verdict(&mut self, bodies: &[Term], limit: Work) -> Verdict {
        let pool = &mut self.cx.pool;
        let suspects = self.cx.board.newest(MOST_SUSPECTS);
        let Some(restatement) = &self.team.restatement else {
            return self.verifier.solution(pool, bodies, &suspects, limit.z3());
        };
        let bodies = restatement.stated_bodies(pool, bodies);
        match self.verifier.solution(pool, &bodies, &restatement.stated_valuations(&suspects), limit.z3()) {
            Verdict::Refuted(valuation) => Verdict::Refuted(restatement.valuation(&valuation)),
            verdict => verdict,
        }
    }

    /// Has the strategy go past its last candidate, or else end for this reason.
    fn pass_over(&mut self, turn: &mut Turn, end: End) -> Result<(), End> {
        if turn.strategy().pass_over(&mut self.cx) { Ok(()) } else { Err(end) }
    }

    fn retire(&mut self, turn: Turn, end: End) {
        let end = if turn.has_been_inconclusive && matches!(end, End::Exhausted(_)) {
            End::Inconclusive
        } else {
            end
        };
        let level =
            if turn.strategy.is_none() || turn.is_spare { log::Level::Debug } else { log::Level::Info };
        log::log!(level, "{} ends: {end}", NAMES[turn.entry.strategy]);
        if let Some(bodies) =
            turn.strategy.as_ref().and_then(|strategy| Closest::ask(&mut self.cx, &**strategy))
        {
            self.closest.consider(self.team, &mut self.cx, &self.verifier, &bodies, None);
        }
        if turn.is_spare {
            return self.team.queue.end_spares(turn.rank);
        }
        // The supervisor must have the reason before any thread can tell it that all is over.
        let progress = Progress::after(&end);
        let is_last_word = turn.entry.has_last_word && matches!(end, End::Exhausted(_));
        self.team.parent.send(&Report::Ended(turn.entry.strategy, end));
        self.team.queue.set(turn.rank, progress);
        if is_last_word {
            self.team.queue.end_growing();
        }
    }
}

impl Turn {
    fn new(rank: usize, entry: Entry, is_spare: bool) -> Turn {
        Turn {
            rank,
            entry,
            is_spare,
            strategy: None,
            asleep_at: None,
            pending: None,
            proof_limit: LONE_PROOF,
            has_been_inconclusive: false,
        }
    }

    fn strategy(&mut self) -> &mut dyn Strategy {
        self.strategy.as_deref_mut().expect("it has started")
    }
}
