//! The entry point: starts the search on threads of its own, and watches the clock.

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use alchemist_parser::Problem;
use alchemist_smt::Context;

use crate::budget::Budget;
use crate::plan::HEAD_START;
use crate::schedule::Queue;
use crate::workspace::Workspace;
use crate::{Answer, Plan, Stats, schedule};

/// Room for recursion over terms at the parser's limit of nesting. Untouched pages cost nothing.
const STACK_BYTES: usize = 512 << 20;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

/// How to solve.
#[derive(Debug, Clone)]
pub struct Options {
    /// The strategies to use.
    pub plan: Plan,
    /// When to give up.
    pub deadline: Option<Instant>,
    /// The seed of all random choices.
    pub seed: u64,
    /// The most threads to search on; `None` for one a core. With one, a run can be repeated exactly.
    pub jobs: Option<NonZeroUsize>,
    /// About the most bytes that the search may hold.
    pub memory: usize,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            plan: Plan::default(),
            deadline: None,
            seed: 0,
            jobs: None,
            memory: (4u64 << 30).try_into().unwrap_or(usize::MAX),
        }
    }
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

/// What a thread of the search tells the one that waits for it.
enum Report {
    Answer(Answer),
    /// When the other threads should start, if not at the usual time.
    HeadStart(Duration),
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
        Solver { stats: Stats::default(), budget: Budget::new(options.memory), options, workers: Vec::new() }
    }

    /// Counts and times over all problems so far.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Searches until there is an answer, no strategy is left, or the deadline has passed. Calls
    /// `progress` some twenty times a second.
    pub fn solve(&mut self, problem: Problem, progress: impl FnMut(&Stats)) -> Response {
        let response = self.supervise(problem, progress);
        self.budget.end();
        response.map_or_else(Response::Fail, Response::Answer)
    }

    fn supervise(&mut self, problem: Problem, mut progress: impl FnMut(&Stats)) -> Result<Answer, String> {
        self.time_left()?;
        self.join_workers();
        let queue = Arc::new(Queue::new(self.options.plan));
        let (report, answers) = mpsc::channel();
        let is_alone = self.options.jobs == Some(NonZeroUsize::MIN);
        let mut spare = (!is_alone).then(|| (problem.clone(), report.clone()));
        let pool = &problem.pool;
        let needs_z3 = pool.subterms(&problem.constraints).into_iter().any(|term| pool.is_variable(term));
        let (started, supply) = (Instant::now(), self.spawn(problem, &queue, is_alone, report)?);
        // On an easy problem, making Z3's context takes longer than finding the answer.
        let _ = needs_z3.then(|| supply.send(Context::new()));
        drop(supply);
        let mut head_start = HEAD_START;
        loop {
            let wait =
                if spare.is_some() { head_start.saturating_sub(started.elapsed()) } else { Duration::MAX };
            let pause = wait.min(PROGRESS_INTERVAL);
            match answers.recv_timeout(self.time_left()?.min(pause)) {
                Ok(Report::Answer(answer)) => return Ok(answer),
                Ok(Report::HeadStart(wanted)) => head_start = wanted,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(queue.reason().unwrap_or("an internal error".into()));
                }
                Err(RecvTimeoutError::Timeout) => progress(&self.stats),
            }
            self.budget.enforce_memory();
            if let Some((problem, report)) = spare.take_if(|_| started.elapsed() >= head_start) {
                let cores =
                    self.options.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from);
                // Even one core gets a second thread: the first does not share itself.
                let more = (cores - 1).max(1).min(queue.waiting().unwrap_or(1));
                for thread in 1..=more {
                    self.spawn(problem.clone(), &queue, thread == more, report.clone())?;
                }
            }
        }
    }

    fn time_left(&self) -> Result<Duration, String> {
        let left =
            self.options.deadline.map_or(Duration::MAX, |end| end.saturating_duration_since(Instant::now()));
        if left.is_zero() { Err("the time limit was reached".to_owned()) } else { Ok(left) }
    }

    /// Starts a thread on `queue`. It waits for a Z3 context until the result is dropped.
    fn spawn(
        &mut self,
        problem: Problem,
        queue: &Arc<Queue>,
        shares: bool,
        report: Sender<Report>,
    ) -> Result<Sender<Context>, String> {
        let (supply, supplied) = mpsc::channel();
        let (seed, budget, stats, queue) =
            (self.options.seed, self.budget.clone(), self.stats.clone(), queue.clone());
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let mut work = Workspace::new(problem, seed, budget, stats, supplied);
            // Nobody listens after the first answer or the deadline.
            let head_start = queue.lineup(&mut work).head_start;
            let _ = (head_start != HEAD_START).then(|| report.send(Report::HeadStart(head_start)));
            let _ =
                schedule::run(&mut work, &queue, shares).map(|answer| report.send(Report::Answer(answer)));
            drop(report);
        });
        self.workers.push(worker.map_err(|error| format!("cannot start a thread: {error}"))?);
        Ok(supply)
    }

    fn join_workers(&mut self) {
        for worker in self.workers.drain(..) {
            while !worker.is_finished() {
                self.budget.end();
                thread::sleep(Duration::from_micros(200));
            }
        }
        self.budget = Budget::new(self.options.memory);
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        self.join_workers();
    }
}
