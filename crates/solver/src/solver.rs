//! The entry point: starts the search on a thread of its own, and watches the clock.

use std::fmt;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use alchemist_parser::Problem;
use alchemist_smt::Context;

use crate::budget::Budget;
use crate::workspace::Workspace;
use crate::{Answer, Plan, Stats, schedule};

/// Room for recursion over terms at the parser's limit of nesting. Untouched pages cost nothing.
const STACK_BYTES: usize = 512 << 20;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// How to solve.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The strategies to use.
    pub plan: Plan,
    /// When to give up.
    pub deadline: Option<Instant>,
    /// The seed of all random choices.
    pub seed: u64,
}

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

/// Solves problems, one after another. A response does not wait for the threads behind it to tidy
/// up; the next problem does, and so does dropping the solver.
pub struct Solver {
    options: Options,
    stats: Stats,
    budget: Budget,
    workers: Vec<JoinHandle<()>>,
}

impl Solver {
    /// A solver that has done nothing.
    pub fn new(options: Options) -> Solver {
        Solver { options, stats: Stats::default(), budget: Budget::default(), workers: Vec::new() }
    }

    /// Counts and times over all problems so far.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Searches until there is an answer, no strategy is left, or the deadline has passed. Calls
    /// `progress` about ten times a second.
    pub fn solve(&mut self, problem: Problem, mut progress: impl FnMut(&Stats)) -> Response {
        let time_left =
            |options: &Options| options.deadline.map(|end| end.saturating_duration_since(Instant::now()));
        let timed_out = || Response::Fail("the time limit was reached".to_owned());
        if time_left(&self.options) == Some(Duration::ZERO) {
            return timed_out();
        }
        self.join_workers();
        let responses = match self.start(problem) {
            Ok(responses) => responses,
            Err(error) => return Response::Fail(format!("cannot start a thread: {error}")),
        };
        let response = loop {
            match responses
                .recv_timeout(time_left(&self.options).unwrap_or(Duration::MAX).min(PROGRESS_INTERVAL))
            {
                Ok(response) => break response,
                Err(RecvTimeoutError::Disconnected) => break Response::Fail("an internal error".to_owned()),
                Err(_) if time_left(&self.options) == Some(Duration::ZERO) => break timed_out(),
                Err(_) => progress(&self.stats),
            }
        };
        self.budget.end();
        response
    }

    fn start(&mut self, problem: Problem) -> std::io::Result<mpsc::Receiver<Response>> {
        let pool = &problem.pool;
        let needs_z3 = pool.subterms(&problem.constraints).into_iter().any(|term| pool.is_variable(term));
        let ((respond, responses), (supply, supplied)) = (mpsc::channel(), mpsc::channel());
        let (options, budget, stats) = (self.options.clone(), self.budget.clone(), self.stats.clone());
        self.workers.push(thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let mut work = Workspace::new(problem, options.seed, budget, stats, supplied);
            // Nobody listens after the deadline.
            let _ = respond.send(schedule::run(&mut work, options.plan));
        })?);
        // On an easy problem, making Z3's context takes longer than finding the answer.
        if needs_z3 {
            let _ = supply.send(Context::new());
        }
        Ok(responses)
    }

    fn join_workers(&mut self) {
        for worker in self.workers.drain(..) {
            while !worker.is_finished() {
                self.budget.end();
                thread::sleep(Duration::from_micros(200));
            }
        }
        self.budget = Budget::default();
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        self.join_workers();
    }
}
