//! What a caller asks of a search, and why one stops.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use alchemist_process::Limits;
use alchemist_verify::Answer;
use serde::{Deserialize, Serialize};

use super::Plan;

/// How to solve.
#[derive(Debug, Clone)]
pub struct Options {
    /// The strategies to use.
    pub plan: Plan,
    /// When to give up.
    pub deadline: Option<Instant>,
    /// The most time for each problem.
    pub time_limit: Option<Duration>,
    /// The most counted work for each thread, as the time that it would take on a usual machine.
    /// Unlike a limit on time, it ends a search at the same point on any machine.
    pub work_limit: Option<Duration>,
    /// The seed of all random choices.
    pub seed: u64,
    /// The most threads to search on; `None` for one a core. With one, a run can be repeated exactly.
    pub jobs: Option<NonZeroUsize>,
    /// About the most bytes that the search may hold.
    pub memory: usize,
    /// Whether `memory` covers all that the calling process holds too, as suits a program that only solves.
    pub is_whole_process: bool,
    /// Whether definitions are printed as for the competition: without parentheses around them, and
    /// with `let` only where the grammar has one.
    pub is_bare: bool,
    /// The most applications in each body: of rules that have non-terminals, or without a grammar of operators.
    pub size_limit: Option<u32>,
    /// Whether a [`Session`](crate::Session) goes on from each `check-synth` to further solutions, until it finds none.
    pub is_stream: bool,
    /// Whether the model of Horn clauses follows their verdict, with no `get-model`.
    pub with_model: bool,
    /// The folder from which a problem's oracles may be run. Without one, no program is run.
    pub oracles: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            plan: Plan::default(),
            deadline: None,
            time_limit: None,
            work_limit: None,
            seed: 0,
            jobs: None,
            memory: (4u64 << 30).try_into().unwrap_or(usize::MAX),
            is_whole_process: false,
            is_bare: false,
            size_limit: None,
            is_stream: false,
            with_model: false,
            oracles: None,
        }
    }
}

impl Options {
    /// The limits on a problem that starts now.
    pub(crate) fn limits(&self) -> Limits {
        let own_deadline = self.time_limit.and_then(|limit| Instant::now().checked_add(limit));
        Limits::new(self.deadline.into_iter().chain(own_deadline).min(), self.memory, self.is_whole_process)
    }
}

/// What a search should look for after an answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Demand {
    /// A solution that differs from each earlier one at some point or, if a bounded effort finds none, in its text.
    Another,
    /// A solution with fewer symbols than the last.
    Smaller,
}

/// Why a search has stopped without an answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// The deadline or the time limit was reached.
    Time,
    /// The limit on counted work was reached.
    Work,
    /// No strategy is left, and some needed more memory.
    Memory,
    /// The caller cancelled it.
    Cancelled,
    /// No strategy takes such a problem on.
    Unsupported,
    /// Each strategy that does has tried all that it can.
    Exhausted,
    /// No strategy is left, and some crashed, or the machine would not start a process.
    Fault,
    /// An oracle may not be run, or has given no proper reply.
    Oracle,
}

impl fmt::Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Stop::Time => "the time limit was reached",
            Stop::Work => "the work limit was reached",
            Stop::Memory => "the memory limit was reached",
            Stop::Cancelled => "the search was cancelled",
            Stop::Unsupported => "no chosen strategy handles the problem",
            Stop::Exhausted => "there is nothing more to find",
            Stop::Oracle => "an oracle could not be used",
            Stop::Fault => "an internal fault ended the search",
        })
    }
}

/// Why a search has no answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Failure {
    /// The kind of reason.
    pub stop: Stop,
    /// The reason, in one line.
    pub reason: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.reason)
    }
}

impl std::error::Error for Failure {}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Failure {
        Failure { stop, reason: stop.to_string() }
    }
}

/// The answers that have been given, and how small the next must be.
#[derive(Debug, Clone, Default)]
pub(super) struct Wanted {
    pub given: Vec<Answer>,
    below: Option<usize>,
}

impl Wanted {
    pub fn admits(&self, answer: &Answer) -> bool {
        !self.given.contains(answer) && self.below.is_none_or(|below| answer.symbols() < below)
    }

    pub fn give(&mut self, answer: Answer) {
        self.given.extend(answer.definitions().is_some().then_some(answer));
    }

    pub fn demand(&mut self, demand: Demand) {
        self.below = self.given.last().filter(|_| demand == Demand::Smaller).map(|last| last.symbols());
    }
}
