//! A search that can be resumed after an answer, and cancelled.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use alchemist_parser::Problem;
use alchemist_process::{Limits, between_forks};
use alchemist_term::Sort;
use alchemist_verify::Answer;

use super::Solver;
use super::pursuit::{LEAST_EFFORT, Means};
use crate::context::Stats;
use crate::oracles::Oracles;
use crate::run::{Demand, Failure, Supervisor};

/// Each of so many searches starts Z3 for itself. Later ones inherit a context, whose making takes
/// about as long as so many would save by it.
const FEW_SEARCHES: usize = 3;

/// Ends a [`Search`] from any thread, within 50 ms.
#[derive(Debug, Clone, Default)]
pub struct Canceller(Arc<AtomicBool>);

impl Canceller {
    /// Makes the search stop with [`Stop::Cancelled`](crate::Stop::Cancelled).
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }
}

/// The search for one problem's answers. If the problem has objectives, the first is the best that is found.
///
/// ```
/// use alchemist_solver::{Demand, Options, Solver, Stop};
///
/// let text = "(synth-fun f () Int ((S Int)) ((S Int (1 2 3)))) (constraint (> f 1)) (check-synth)";
/// let mut solver = Solver::new(Options::default());
/// let mut search = solver.search(alchemist_parser::parse(text)?.remove(0));
/// let first = search.answer(|_| {})?;
/// let second = search.resume(Demand::Another, |_| {})?;
/// assert_ne!(first, second);
///
/// search.canceller().cancel();
/// assert_eq!(search.resume(Demand::Another, |_| {}).unwrap_err().stop, Stop::Cancelled);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Search<'a> {
    pub(super) solver: &'a mut Solver,
    pub(super) supervisor: Supervisor,
    /// The problem's oracles if it has any, or why they cannot be used.
    pub(super) oracles: Option<Result<Oracles, Failure>>,
    canceller: Canceller,
    last: Option<Result<Answer, Failure>>,
    /// Why no new behaviour is sought any more, once that is so.
    pub(super) repetition: Option<&'static str>,
    /// The work for each later search.
    pub(super) effort: Duration,
    pub(super) remark: Option<String>,
    pub(super) is_optimal: bool,
    pub(super) has_real_objective: bool,
}

/// What a search has given, by which another of the same problem can go on from there.
#[derive(Default)]
pub(super) struct History {
    solutions: Vec<Answer>,
    repetition: Option<&'static str>,
    effort: Duration,
}

impl Solver {
    /// A search that starts when it is first asked for an answer.
    pub fn search(&mut self, problem: Problem) -> Search<'_> {
        self.rest();
        let has_real_objective =
            problem.conditions.reported().iter().any(|&term| problem.pool.sort(term) == Sort::Real);
        let oracles = self.oracles_of(&problem);
        let supervisor = Supervisor::new(problem, self.options.clone(), self.stats.clone());
        Search {
            solver: self,
            supervisor,
            oracles,
            canceller: Canceller::default(),
            last: None,
            repetition: None,
            effort: LEAST_EFFORT,
            remark: None,
            is_optimal: false,
            has_real_objective,
        }
    }

    pub(super) fn oracles_of(&self, problem: &Problem) -> Option<Result<Oracles, Failure>> {
        let open = || Oracles::new(problem.clone(), self.options.oracles.as_deref(), self.options.seed);
        (!problem.oracles().is_empty()).then(open)
    }

    /// Readies Z3 for one more search's process.
    pub(super) fn prepare(&mut self) {
        self.searches += 1;
        if self.searches > FEW_SEARCHES {
            between_forks(alchemist_smt::Context::prepare);
        }
    }
}

impl Search<'_> {
    /// A handle by which another thread can end this search.
    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    /// The latest answer, which is searched for if there has been none. Calls `progress` some twenty times a second.
    pub fn answer(&mut self, progress: impl FnMut(&Stats)) -> Result<Answer, Failure> {
        match &self.last {
            Some(last) => last.clone(),
            None => self.seek(None, progress),
        }
    }

    /// A solution after the latest, with a time limit of its own. A failure is final, and so is `infeasible`.
    pub fn resume(&mut self, demand: Demand, progress: impl FnMut(&Stats)) -> Result<Answer, Failure> {
        match &self.last {
            Some(Ok(answer)) if answer.definitions().is_some() => self.seek(Some(demand), progress),
            _ => self.answer(progress),
        }
    }

    /// Whether it is proved that no solution has better objectives than the latest.
    pub fn is_optimal(&self) -> bool {
        self.is_optimal
    }

    /// What a user should know of the latest solution, in one line: whether it is optimal, or only a new text.
    pub fn remark(&self) -> Option<&str> {
        self.remark.as_deref()
    }

    /// The answer after those of `history`, which this search then adds to.
    pub(super) fn answer_after(
        &mut self,
        history: &mut History,
        progress: impl FnMut(&Stats),
    ) -> Result<Answer, Failure> {
        let demand = (!history.solutions.is_empty()).then_some(Demand::Another);
        std::mem::swap(self.supervisor.given(), &mut history.solutions);
        self.repetition = history.repetition;
        self.effort = history.effort;
        let outcome = self.seek(demand, progress);
        std::mem::swap(self.supervisor.given(), &mut history.solutions);
        history.repetition = self.repetition;
        history.effort = self.effort;
        outcome
    }

    fn seek(&mut self, demand: Option<Demand>, mut progress: impl FnMut(&Stats)) -> Result<Answer, Failure> {
        let limits = Limits { is_cancelled: self.canceller.0.clone(), ..self.solver.options.limits() };
        self.remark = None;
        self.is_optimal = false;
        let outcome = match demand {
            None => self.first(&mut Means { limits, progress: &mut progress }),
            Some(Demand::Another) => self.further(&mut Means { limits, progress: &mut progress }),
            Some(Demand::Smaller) => self.smaller(&mut Means { limits, progress: &mut progress }),
        };
        if outcome.is_err() {
            self.end();
        }
        self.last.insert(outcome).clone()
    }

    pub(super) fn end(&mut self) {
        if let Some(child) = self.supervisor.child.take() {
            child.kill();
            self.solver.killed = Some(child);
        }
    }
}

impl Drop for Search<'_> {
    fn drop(&mut self) {
        self.end();
    }
}
