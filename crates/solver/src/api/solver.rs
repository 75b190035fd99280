//! The entry point for parsed problems.

use std::fmt;

use alchemist_parser::Problem;
use alchemist_process::Child;
use alchemist_verify::Answer;

use crate::context::Stats;
use crate::run::Options;

/// The response to one `check-synth`. It prints as SyGuS-IF 2.1 says.
#[derive(Debug, Clone)]
pub enum Response {
    /// A solution or `infeasible`, with a proof behind it.
    Answer(Answer),
    /// Neither was found, for this reason.
    Fail(String),
}

impl fmt::Display for Response {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Response::Answer(answer) => answer.fmt(out),
            Response::Fail(_) => out.write_str("fail"),
        }
    }
}

/// Solves problems, one after another. The process behind a response has been killed, but the response
/// does not wait for the system to free its memory. The next problem does, and so does dropping the solver.
pub struct Solver {
    /// They may be changed between problems.
    pub options: Options,
    pub(super) stats: Stats,
    pub(super) killed: Option<Child>,
    pub(super) searches: usize,
}

impl Solver {
    /// A solver that has done nothing.
    pub fn new(options: Options) -> Solver {
        Solver { options, stats: Stats::default(), killed: None, searches: 0 }
    }

    /// Counts and times over all problems so far.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Whether the processes of all earlier problems have gone.
    pub fn is_idle(&self) -> bool {
        self.killed.as_ref().is_none_or(Child::has_gone)
    }

    /// Waits until they have.
    pub fn rest(&mut self) {
        self.killed = None;
        self.stats.settle();
    }

    /// Searches until there is an answer, no strategy is left, or a limit is reached. Calls
    /// `progress` some twenty times a second.
    pub fn solve(&mut self, problem: Problem, progress: impl FnMut(&Stats)) -> Response {
        self.search(problem)
            .answer(progress)
            .map_or_else(|failure| Response::Fail(failure.reason), Response::Answer)
    }
}
