//! The counterexample loop, and how strategies take turns in it.
//!
//! Threads take strategies from one queue. Each runs one at a time, except the last thread, which
//! admits all that are left, one after another, and shares itself among them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use alchemist_term::Term;
use itertools::Itertools;

use crate::Answer;
use crate::plan::{Entry, Lineup, Plan};
use crate::strategy::{Step, Strategy};
use crate::verify::{self, Verdict, Verifier};
use crate::workspace::{Fuel, Workspace};

/// About a millisecond of work.
const MS: Fuel = 10_000;
/// The work that a sharing thread does between admitting one strategy and the next.
const SLICE: Fuel = 30 * MS;

/// A plan's strategies, and why those that have ended did.
pub(crate) struct Queue {
    plan: Plan,
    /// The first thread to need it works it out.
    lineup: OnceLock<Lineup>,
    taken: AtomicUsize,
    reasons: Mutex<Vec<((bool, usize), String)>>,
}

impl Queue {
    pub fn new(plan: Plan) -> Queue {
        Queue { plan, lineup: OnceLock::new(), taken: AtomicUsize::new(0), reasons: Mutex::default() }
    }

    pub fn lineup(&self, work: &mut Workspace) -> &Lineup {
        self.lineup.get_or_init(|| self.plan.lineup(work))
    }

    /// How many strategies no thread has taken, if that is known yet.
    pub fn waiting(&self) -> Option<usize> {
        Some(self.lineup.get()?.entries.len().saturating_sub(self.taken.load(Relaxed)))
    }

    /// Why the likeliest strategy failed, of those that took the problem on if any did.
    pub fn reason(&self) -> Option<String> {
        self.reasons
            .lock()
            .expect("no holder of the lock panics")
            .iter()
            .min()
            .map(|(_, reason)| reason.clone())
    }

    fn pop(&self, work: &mut Workspace) -> Option<(usize, Entry)> {
        let (entries, rank) = (&self.lineup(work).entries, self.taken.fetch_add(1, Relaxed));
        Some((rank, *entries.get(rank)?))
    }
}

/// One strategy's place in the schedule.
struct Turn {
    rank: usize,
    entry: Entry,
    strategy: Option<Box<dyn Strategy>>,
    /// Its work so far, at its price. Whoever has least goes next.
    bill: Fuel,
    /// A candidate that Z3 has not decided within `proof_limit`, which doubles each time.
    pending: Option<Vec<Term>>,
    proof_limit: Fuel,
}

/// Runs strategies from `queue` until one has an answer, none is left, or the budget is spent.
pub(crate) fn run(work: &mut Workspace, queue: &Queue, shares: bool) -> Option<Answer> {
    let (mut turns, mut verifier, mut next_admission) = (Vec::<Turn>::new(), Verifier::default(), 0);

    while !work.budget.is_spent() {
        if (turns.is_empty() || shares && work.spent() >= next_admission)
            && let Some((rank, entry)) = queue.pop(work)
        {
            work.is_shared = !turns.is_empty() || shares && queue.waiting() != Some(0);
            let bill = turns.iter().map(|turn| turn.bill).min().unwrap_or(0);
            let proof_limit = if work.is_shared && rank > 0 { 200 * MS } else { 5_000 * MS };
            turns.push(Turn { rank, entry, strategy: None, bill, pending: None, proof_limit });
            next_admission = work.spent() + SLICE;
        }
        let next = turns.iter().position_min_by_key(|turn| turn.bill)?;
        let (turn, before) = (&mut turns[next], work.spent());
        match turn.take(work, &mut verifier) {
            Ok(Some(answer)) => {
                log::info!("answered by {}", turn.entry.name);
                // Freeing what the strategies and Z3 hold can take longer than finding the answer did.
                work.leftovers = Some(Box::new((turns, verifier)));
                return Some(answer);
            }
            Ok(None) => {
                work.charge(1);
                turn.bill += (work.spent() - before) * turn.entry.price;
            }
            Err(reason) => {
                let has_declined = turn.strategy.is_none();
                let level = if has_declined { log::Level::Debug } else { log::Level::Info };
                log::log!(level, "{} gave up: {reason}", turn.entry.name);
                queue
                    .reasons
                    .lock()
                    .expect("no holder of the lock panics")
                    .push(((has_declined, turn.rank), reason));
                next_admission = if has_declined { 0 } else { next_admission };
                turns.remove(next);
            }
        }
    }
    None
}

impl Turn {
    /// One step of the strategy, and the verifier's reply to it. An error ends the strategy.
    fn take(&mut self, work: &mut Workspace, verifier: &mut Verifier) -> Result<Option<Answer>, String> {
        let strategy = match &mut self.strategy {
            Some(strategy) => strategy,
            empty => empty.insert((self.entry.start)(work)?),
        };
        let bodies = match self.pending.take().map_or_else(|| strategy.step(work), Step::Candidate) {
            Step::Searching => return Ok(None),
            Step::GaveUp(reason) => return Err(reason),
            Step::Witness(witness) => return Ok(verify::infeasible(work, &witness, self.proof_limit)),
            Step::Candidate(bodies) => work.tidy(bodies),
        };
        match verifier.solution(work, &bodies, self.proof_limit) {
            Verdict::Proved(answer) => return Ok(Some(answer)),
            Verdict::Refuted(valuation) => strategy.refuted(work, &valuation),
            Verdict::OutOfFuel => (self.pending, self.proof_limit) = (Some(bodies), 2 * self.proof_limit),
            Verdict::Rejected(reason) => return Err(reason),
        }
        Ok(None)
    }
}
