//! Runs a script from a file or a pipe, and prints its replies.

use std::mem::ManuallyDrop;
use std::path::Path;
use std::time::{Duration, Instant};

use alchemist_solver::{Error, Options, Session};

use crate::arguments::Solve;
use crate::pipes::{self, Readiness};
use crate::process;
use crate::progress::Progress;
use crate::source::Source;

/// A pause in the input that shows that its writer is waiting or thinking.
const LULL: Duration = Duration::from_millis(20);
/// A pause that makes it worth giving memory back.
const REST: Duration = Duration::from_millis(250);
/// Past so many bytes without a reply, commands are only run in a lull. Running them takes far more
/// memory than holding them, and the input may be about to pass its limit.
const FLOOD: usize = 4 << 20;
/// Reading a file of more bytes gains more from huge pages than its search loses.
const LARGE: usize = 256 << 10;
/// For a client that sends SMT-LIB, whatever else has gone wrong.
const NO_SMT_SOLVER: &str =
    "note: this is not an SMT solver; the script `cvc5-wrapper` sends plain SMT queries to cvc5";

/// An error is a whole message for standard error.
pub fn run(arguments: &Solve, start: Instant) -> Result<(), String> {
    answer(arguments, start).map_err(|message| {
        match arguments.cvc5.is_smt() && !message.contains("SMT solver") {
            true => format!("{message}\n{NO_SMT_SOLVER}"),
            false => message,
        }
    })
}

fn answer(arguments: &Solve, start: Instant) -> Result<(), String> {
    let source = Source::open(arguments.file.as_deref().unwrap_or(Path::new("-")))?;
    // Freeing the problem's terms one by one would only delay the end.
    let session = ManuallyDrop::new(Session::new(options(arguments, start)));
    let mut run = Run { source, session, unanswered: 0, has_replied: false };
    if run.source.is_whole() || arguments.parse_only {
        let bytes = run.source.read_all()?;
        if bytes.len() > LARGE {
            process::use_huge_pages();
        }
        run.session.input.close(&bytes).map_err(|error| run.blame(&error))?;
    }
    if arguments.parse_only {
        return run.parse();
    }
    while run.reply(arguments.cvc5.quiet)? || run.listen()? {}
    // A client may well start a solver and then find that it has nothing to ask.
    if !run.has_replied && (run.source.is_whole() || !run.session.input.has_exited()) {
        let name = &run.source.name;
        return Err(format!(
            "error: {name} has no (check-synth) or (check-sat), so there is nothing to answer"
        ));
    }
    if arguments.stats {
        let [parsing, total] = [run.session.parsing(), start.elapsed()].map(|time| time.as_secs_f64() * 1e3);
        pipes::note(format_args!(
            "{}parse: {parsing:.3} ms\ntotal: {total:.3} ms",
            run.session.solver().stats()
        ));
    }
    Ok(())
}

fn options(arguments: &Solve, start: Instant) -> Options {
    let &Solve { strategy, seed, jobs, memory, timeout, work_limit, bare, ref cvc5, .. } = arguments;
    let duration = |milliseconds: Option<u64>| milliseconds.filter(|&it| it > 0).map(Duration::from_millis);
    let total = timeout.into_iter().chain(duration(cvc5.tlimit)).min();
    let (deadline, time_limit) = (total.and_then(|it| start.checked_add(it)), duration(cvc5.tlimit_per));
    Options {
        plan: strategy.into(),
        deadline,
        time_limit,
        work_limit,
        seed,
        jobs,
        memory,
        is_whole_process: true,
        is_bare: bare,
        size_limit: cvc5.sygus_abort_size.and_then(|most| most.try_into().ok()),
        is_stream: cvc5.sygus_stream,
        with_model: arguments.model,
        oracles: arguments.oracles.clone(),
    }
}

struct Run {
    source: Source,
    session: ManuallyDrop<Session>,
    /// How many bytes have come since the last reply.
    unanswered: usize,
    has_replied: bool,
}

impl Run {
    /// Reads the whole input. Past a limit its mistakes would be skipped, so that is no success.
    fn parse(&mut self) -> Result<(), String> {
        while self.session.input.step().map_err(|error| self.blame(&error))?.is_some() {
            if self.session.input.has_stopped() {
                let name = &self.source.name;
                return Err(format!("error: {name} could not be read within the limits on time and memory"));
            }
        }
        Ok(())
    }

    /// Prints the next reply, if the input so far asks for one.
    fn reply(&mut self, is_quiet: bool) -> Result<bool, String> {
        let mut progress = (!is_quiet).then(|| Progress::new(Instant::now()));
        let reply = self.session.reply(|stats| {
            pipes::end_if_unread();
            progress.iter_mut().for_each(|progress| progress.show(stats));
        });
        drop(progress);
        let Some(reply) = reply.map_err(|error| self.blame(&error))? else { return Ok(false) };
        pipes::print(&reply.text)?;
        if let Some(reason) = reply.failure.filter(|_| !is_quiet) {
            pipes::note(format_args!("{}: {reason}", reply.text.trim_end()));
        }
        if let Some(remark) = reply.remark.filter(|_| !is_quiet) {
            pipes::note(remark);
        }
        self.session.rest();
        self.unanswered = 0;
        self.has_replied = true;
        Ok(true)
    }

    /// Waits for more input, unless that is at its end.
    fn listen(&mut self) -> Result<bool, String> {
        if self.session.input.is_closed() {
            return Ok(false);
        }
        let (mut buffer, mut patience) = ([0; 1 << 16], Some(LULL));
        let before = self.unanswered;
        loop {
            match pipes::wait(Some(&self.source.file), patience) {
                Readiness::Unread => process::exit(if self.has_replied { 0 } else { pipes::BROKEN_PIPE }),
                Readiness::Nothing if self.unanswered > before => return Ok(true),
                Readiness::Nothing if patience == Some(REST) => {
                    process::release_memory();
                    patience = None;
                }
                Readiness::Nothing => patience = Some(REST),
                Readiness::Input => {
                    let (bytes, input) = (self.source.read_some(&mut buffer)?, &mut self.session.input);
                    let fed = if bytes.is_empty() { input.close(bytes) } else { input.feed(bytes) };
                    fed.map_err(|error| self.blame(&error))?;
                    (self.unanswered, patience) = (self.unanswered + bytes.len(), Some(LULL));
                    if bytes.is_empty() || self.unanswered < FLOOD {
                        return Ok(true);
                    }
                }
            }
        }
    }

    /// A client that expects a reply to each command gets one to a bad command too.
    fn blame(&self, error: &Error) -> String {
        if self.session.prints_success() {
            let _ = pipes::print(&format!("(error \"{}\")\n", error.message.replace('"', "\"\"")));
        }
        self.session.input.render(error, &self.source.name)
    }
}
