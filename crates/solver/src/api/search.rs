//! A search that can be resumed after an answer, and cancelled.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use alchemist_parser::Problem;
use alchemist_process::{Limits, between_forks};
use alchemist_verify::Answer;

use super::Solver;
use crate::context::Stats;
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

/// The search for one problem's answers. Between two of them its strategies rest, and keep what they have learnt.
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
    solver: &'a mut Solver,
    supervisor: Supervisor,
    canceller: Canceller,
    last: Option<Result<Answer, Failure>>,
}

impl Solver {
    /// A search that starts when it is first asked for an answer.
    pub fn search(&mut self, problem: Problem) -> Search<'_> {
        self.rest();
        self.searches += 1;
        if self.searches > FEW_SEARCHES {
            between_forks(alchemist_smt::Context::prepare);
        }
        let supervisor = Supervisor::new(problem, self.options.clone(), self.stats.clone());
        Search { solver: self, supervisor, canceller: Canceller::default(), last: None }
    }
}

impl Search<'_> {
    /// A handle by which another thread can end this search.
    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    /// The latest answer, which is searched for if there has been none. Calls `progress` some twenty times a second.
    pub fn answer(&mut self, mut progress: impl FnMut(&Stats)) -> Result<Answer, Failure> {
        if let Some(last) = &self.last {
            return last.clone();
        }
        let limits = Limits { is_cancelled: self.canceller.0.clone(), ..self.solver.options.limits() };
        let outcome = self.supervisor.answer(&limits, &mut || progress(&self.solver.stats));
        if outcome.is_err() {
            self.end();
        }
        self.last.insert(outcome).clone()
    }

    /// A solution after the latest, with a time limit of its own. A failure is final, and so is `infeasible`.
    pub fn resume(&mut self, demand: Demand, progress: impl FnMut(&Stats)) -> Result<Answer, Failure> {
        if self
            .last
            .take_if(|last| last.as_ref().is_ok_and(|answer| answer.definitions().is_some()))
            .is_some()
        {
            self.supervisor.demand(demand);
        }
        self.answer(progress)
    }

    fn end(&mut self) {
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
