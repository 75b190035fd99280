//! What a strategy is, and all that it is given to work with.

mod board;
mod memory;
pub(crate) mod price;
mod shares;
mod stats;
mod strategy;
mod work;

use std::sync::Arc;

use alchemist_problem::{Spec, Valuation};
use alchemist_smt::{LazySmt, Smt};
use alchemist_term::Pool;
use fastrand::Rng;

pub(crate) use board::Board;
pub(crate) use memory::Allowance;
pub(crate) use shares::Shares;
pub use stats::{Count, Stats};
pub(crate) use stats::{Phase, Timer};
pub(crate) use strategy::{Candidate, End, Polish, Start, Step, Strategy};
pub(crate) use work::Work;

/// Each valuation slows a search down, and the verifier brings up any older counterexample that matters.
const FIRST_COUNTEREXAMPLES: usize = 64;

/// One thread's means of search.
pub(crate) struct Context {
    /// This thread's copy of the problem's terms, which it extends.
    pub pool: Pool,
    /// It is frozen, and the verifier has a handle of its own.
    pub spec: Arc<Spec>,
    pub board: Arc<Board>,
    pub rng: Rng,
    pub stats: Stats,
    /// An empty allowance, from which each strategy [takes](Allowance::another) its own.
    pub memory: Allowance,
    /// Whether each step must end within a bound on work, as where strategies take turns on this thread.
    pub is_bounded: bool,
    /// Whether the strategy that is starting already runs on another thread, and should go another way.
    pub is_spare: bool,
    pub z3: LazySmt,
    /// The work that has been done outside Z3.
    pub native_work: Work,
}

impl Context {
    pub fn smt(&self) -> Smt {
        self.z3.get()
    }

    /// The valuations that a search starts from: the board's tests, then its newest counterexamples.
    pub fn valuations(&mut self) -> Vec<Valuation> {
        let tests = self.board.tests(&mut self.pool, &self.spec, &mut self.rng);
        [tests, &self.board.newest(FIRST_COUNTEREXAMPLES)].concat()
    }

    /// Records work that was done outside Z3.
    pub fn charge(&mut self, work: Work) {
        self.native_work += work;
    }

    /// All of this thread's work so far.
    pub fn spent(&self) -> Work {
        self.native_work + Work::of_z3(self.z3.work())
    }
}

#[cfg(test)]
impl Context {
    /// A context for the first problem of `text`, and its verifier.
    pub fn for_test(text: &str) -> (Context, alchemist_verify::Verifier) {
        let mut problem = alchemist_parser::parse(text).expect("a test's problem is valid").remove(0);
        let spec = problem.specify();
        let z3 = LazySmt::new(alchemist_smt::Context::new);
        let (verifier, pool) = alchemist_verify::Verifier::new(problem, spec.clone(), z3.clone());
        let (board, stats, native_work) = Default::default();
        let memory = Allowance::new(usize::MAX);
        let rng = Rng::with_seed(0);
        (
            Context {
                pool,
                spec,
                board,
                rng,
                stats,
                memory,
                is_bounded: false,
                is_spare: false,
                z3,
                native_work,
            },
            verifier,
        )
    }
}
