//! From the text of a script to the text of its replies.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use alchemist_parser::{Error, Event, Problem, Setting, StopTest, Stream, Wording};
use alchemist_process::resident_bytes;
use alchemist_verify::Answer;

use super::Solver;
use super::search::History;
use crate::context::Stats;
use crate::oracles::locate;
use crate::run::{Failure, Options, Stop};

/// Asking the system for the size of the process takes too long to do at every test.
const MEMORY_INTERVAL: Duration = Duration::from_millis(5);
const NO_MODEL: &str = "(error \"model is not available\")";

/// All that the program would print for `script`: as a rule, one response for each `check-synth`.
///
/// ```
/// use alchemist_solver::{Options, respond};
///
/// let script = "(synth-fun f ((n Int)) Int) (declare-var k Int)
///               (constraint (= (f k) (+ k 1))) (check-synth)
///               (constraint (= (f 0) 0)) (check-synth)";
/// let replies = respond(script, Options::default())?;
/// assert_eq!(replies, "(\n(define-fun f ((n Int)) Int (+ n 1))\n)\ninfeasible\n");
///
/// let error = respond("(constraint 1)", Options::default()).unwrap_err();
/// assert!(error.render("problem.sl", "(constraint 1)").contains("problem.sl:1:13"));
/// # Ok::<(), alchemist_solver::Error>(())
/// ```
pub fn respond(script: &str, options: Options) -> Result<String, Error> {
    let mut session = Session::new(options);
    session.input.close(script.as_bytes())?;
    std::iter::from_fn(|| session.reply(|_| {}).transpose()).map(|reply| Ok(reply?.text)).collect()
}

/// What to print for one command.
#[derive(Debug, Clone)]
pub struct Reply {
    /// Whole lines.
    pub text: String,
    /// The reason, if the text is `fail` or `unknown`.
    pub failure: Option<String>,
    /// What a user should know of a solution. See [`Search::remark`](super::Search::remark).
    pub remark: Option<String>,
}

/// A dialogue with a client that may wait for one reply before it sends more.
pub struct Session {
    /// Feed it the client's text.
    pub input: Stream,
    solver: Solver,
    first_options: Options,
    prints_success: bool,
    has_looked_ahead: bool,
    parsing: Duration,
    /// Why the last response was `fail`, if it was.
    last_stop: Option<Stop>,
    /// The solutions of the last problem.
    history: History,
    /// That problem, while its solutions are being streamed.
    streamed: Option<Problem>,
    /// The solution of the last Horn clauses, if they have one.
    model: Option<String>,
}

impl Session {
    /// A session in which nothing has been said.
    pub fn new(options: Options) -> Session {
        let mut input = Stream::default();
        input.stop_when(stop_test(&options));
        Session {
            input,
            solver: Solver::new(options.clone()),
            first_options: options,
            prints_success: false,
            has_looked_ahead: false,
            parsing: Duration::ZERO,
            last_stop: None,
            history: History::default(),
            streamed: None,
            model: None,
        }
    }

    /// The solver behind it.
    pub fn solver(&self) -> &Solver {
        &self.solver
    }

    /// See [`Solver::rest`].
    pub fn rest(&mut self) {
        self.solver.rest();
    }

    /// The time that reading commands has taken.
    pub fn parsing(&self) -> Duration {
        self.parsing
    }

    /// Whether the client expects a reply to every command.
    pub fn prints_success(&self) -> bool {
        self.prints_success
    }

    /// Runs commands until one has a reply, or the input has no whole one left. In an input that is
    /// closed, any mistake is found before a search starts. See [`Solver::solve`] for `progress`.
    pub fn reply(&mut self, progress: impl FnMut(&Stats)) -> Result<Option<Reply>, Error> {
        let say = |text: &str| Ok(Some(Reply { text: format!("{text}\n"), failure: None, remark: None }));
        if let Some(problem) = self.streamed.take() {
            return self.respond(problem, progress).map(Some);
        }
        while let Some(event) = self.step()? {
            match event {
                Event::CheckSynth => {
                    self.history = History::default();
                    return self.check_synth(progress).map(Some);
                }
                Event::Next => return self.check_synth(progress).map(Some),
                Event::Unread(wording) => return Ok(Some(self.unread(wording))),
                // As in Z3, the script goes on, for many ask for a model whatever the verdict.
                Event::GetModel { is_current } => {
                    return say(self.model.as_deref().filter(|_| is_current).unwrap_or(NO_MODEL));
                }
                Event::Echo(literal) => return say(&literal),
                Event::GetInfo(key) => return say(self.information(&key)),
                Event::Set(Setting::PrintSuccess(truth)) => self.prints_success = truth,
                Event::Set(Setting::Seed(seed)) => self.solver.options.seed = seed,
                Event::Set(Setting::TimeLimit(limit)) => self.solver.options.time_limit = limit,
                Event::Set(Setting::TotalTimeLimit(limit)) => {
                    let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
                    self.solver.options.deadline =
                        deadline.into_iter().chain(self.first_options.deadline).min();
                }
                Event::Set(Setting::SizeLimit(limit)) => self.solver.options.size_limit = limit,
                Event::Set(Setting::Stream(truth)) => self.solver.options.is_stream = truth,
                Event::Reset => {
                    self.solver.options = self.first_options.clone();
                    self.prints_success = false;
                    self.last_stop = None;
                }
                Event::Done | Event::Exit | Event::Set(Setting::GlobalDeclarations(_)) => {}
            }
            if self.prints_success {
                return say("success");
            }
        }
        Ok(None)
    }

    fn step(&mut self) -> Result<Option<Event>, Error> {
        let start = Instant::now();
        let known = self.input.oracles().len();
        let event = self.input.step()?;
        self.parsing += start.elapsed();
        if let Some(declared @ [_, ..]) = self.input.oracles().get(known..) {
            locate(self.solver.options.oracles.as_deref(), declared)
                .map_err(|it| self.input.blame(it.reason))?;
        }
        Ok(event)
    }

    fn check_synth(&mut self, progress: impl FnMut(&Stats)) -> Result<Reply, Error> {
        if !std::mem::replace(&mut self.has_looked_ahead, true) {
            self.input.look_ahead()?;
        }
        let problem = self.input.problem();
        self.respond(problem, progress)
    }

    /// The response to `problem` that comes after those of the history.
    fn respond(&mut self, problem: Problem, progress: impl FnMut(&Stats)) -> Result<Reply, Error> {
        let Options { is_bare, is_stream, .. } = self.solver.options;
        let wording = problem.wording;
        let is_formula = wording == Wording::Formula;
        let is_stream = is_stream && !problem.logic.is_horn;
        let has_objectives = problem.conditions.objectives.is_some();
        let streamed = (is_stream && !has_objectives).then(|| problem.clone());
        let is_bare = (is_bare || is_stream || is_formula) && !has_objectives;
        let mut search = self.solver.search(problem);
        let mut outcome = search.answer_after(&mut self.history, progress);
        let remark = search.remark().map(str::to_owned);
        drop(search);
        match outcome.as_ref().map(|answer| answer.definitions()) {
            Err(Failure { stop: Stop::Oracle, reason }) => return Err(self.input.blame(reason.clone())),
            Ok(Some(_)) => self.streamed = streamed,
            // SMT-LIB has no word for this, and cvc5 says `fail`.
            Ok(None) if is_formula => {
                let reason = "it is proved that there is no such formula".to_owned();
                outcome = Err(Failure { stop: Stop::Exhausted, reason });
            }
            _ => {}
        }
        self.last_stop = outcome.as_ref().err().map(|failure| failure.stop);
        self.model = None;
        let text = match &outcome {
            Ok(answer) => self.word(answer, wording, is_bare),
            Err(_) => wording.failure().to_owned(),
        };
        Ok(Reply { text: text + "\n", failure: outcome.err().map(|failure| failure.reason), remark })
    }

    /// The response that gives `answer`. The model of Horn clauses is kept for when it is asked for.
    fn word(&mut self, answer: &Answer, wording: Wording, is_bare: bool) -> String {
        let Some(definitions) = answer.definitions() else {
            return wording.verdict(false).map_or_else(|| answer.to_string(), str::to_owned);
        };
        match wording.verdict(true) {
            Some(verdict) => {
                let model = self.model.insert(answer.to_string());
                let with_model =
                    self.solver.options.with_model || wording == Wording::Reachability { with_model: true };
                if with_model { format!("{verdict}\n{model}") } else { verdict.to_owned() }
            }
            None if is_bare => definitions.join("\n"),
            None => answer.to_string(),
        }
    }

    /// The response to a problem that could not even be read within the limits.
    fn unread(&mut self, wording: Wording) -> Reply {
        let is_late = self.first_options.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let stop = *self.last_stop.insert(if is_late { Stop::Time } else { Stop::Memory });
        Reply {
            text: format!("{}\n", wording.failure()),
            failure: Some(format!("{stop} while the problem was being read")),
            remark: None,
        }
    }

    fn information(&self, key: &str) -> &'static str {
        match (key, self.last_stop) {
            (":name", _) => "(:name \"sygus-alchemist\")",
            (":version", _) => concat!("(:version \"", env!("CARGO_PKG_VERSION"), "\")"),
            (":error-behavior", _) => "(:error-behavior immediate-exit)",
            // These are cvc5's words, and with nothing to explain, Z3's.
            (":reason-unknown", Some(Stop::Time)) => "(:reason-unknown timeout)",
            (":reason-unknown", Some(Stop::Work)) => "(:reason-unknown resourceout)",
            (":reason-unknown", Some(Stop::Memory)) => "(:reason-unknown memout)",
            (":reason-unknown", Some(_)) => "(:reason-unknown incomplete)",
            (":reason-unknown", None) => "(:reason-unknown \"\")",
            _ => "unsupported",
        }
    }
}

/// Whether reading has passed the deadline or the memory limit.
fn stop_test(options: &Options) -> StopTest {
    let &Options { deadline, is_whole_process, .. } = options;
    let memory = options.limits().memory;
    let last_look = Mutex::new(Instant::now());
    Arc::new(move || {
        let now = Instant::now();
        let mut last_look = last_look.lock().expect("this does not panic");
        if is_whole_process && now > *last_look + MEMORY_INTERVAL {
            *last_look = now;
            if resident_bytes(std::process::id()) > memory {
                return true;
            }
        }
        deadline.is_some_and(|deadline| now >= deadline)
    })
}
