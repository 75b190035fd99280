//! From the text of a script to the text of its replies.

use std::time::{Duration, Instant};

use alchemist_parser::{Error, Event, Setting, Stream};

use crate::{Options, Response, Solver, Stats};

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
    /// The reason, if the text is `fail`.
    pub failure: Option<String>,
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
}

impl Session {
    /// A session in which nothing has been said.
    pub fn new(options: Options) -> Session {
        Session {
            input: Stream::default(),
            solver: Solver::new(options.clone()),
            first_options: options,
            prints_success: false,
            has_looked_ahead: false,
            parsing: Duration::ZERO,
        }
    }

    /// The solver behind it.
    pub fn solver(&self) -> &Solver {
        &self.solver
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
        let say = |text: &str| Ok(Some(Reply { text: format!("{text}\n"), failure: None }));
        while let Some(event) = self.step()? {
            match event {
                Event::CheckSynth => return self.check_synth(progress).map(Some),
                Event::Unread => return say("fail"),
                Event::Echo(literal) => return say(&literal),
                Event::GetInfo(key) => return say(information(&key)),
                Event::Set(Setting::PrintSuccess(truth)) => self.prints_success = truth,
                Event::Set(Setting::Seed(seed)) => self.solver.options.seed = seed,
                Event::Set(Setting::TimeLimit(limit)) => self.solver.options.time_limit = limit,
                Event::Reset => {
                    (self.solver.options, self.prints_success) = (self.first_options.clone(), false)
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
        let (start, event) = (Instant::now(), self.input.step());
        self.parsing += start.elapsed();
        event
    }

    fn check_synth(&mut self, progress: impl FnMut(&Stats)) -> Result<Reply, Error> {
        if !std::mem::replace(&mut self.has_looked_ahead, true) {
            self.input.look_ahead()?;
        }
        let response = self.solver.solve(self.input.problem(), progress);
        let (text, failure) = match &response {
            Response::Answer(answer) => match answer.definitions().filter(|_| self.solver.options.is_bare) {
                Some(definitions) => (definitions.join("\n"), None),
                None => (response.to_string(), None),
            },
            Response::Fail(reason) => (response.to_string(), Some(reason.clone())),
        };
        Ok(Reply { text: text + "\n", failure })
    }
}

fn information(key: &str) -> &'static str {
    match key {
        ":name" => "(:name \"sygus-alchemist\")",
        ":version" => concat!("(:version \"", env!("CARGO_PKG_VERSION"), "\")"),
        ":error-behavior" => "(:error-behavior immediate-exit)",
        _ => "unsupported",
    }
}
