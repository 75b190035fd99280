//! What came of one solver on one problem.

use std::process::ExitStatus;

use crate::process::{End, Run, head};
use crate::{Error, machine, printable};

/// The most characters that are kept of a reason.
const LONGEST_NOTE: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    /// The checker has proved the answer. Nothing else counts.
    Solved,
    /// The solver says that there is no solution.
    Infeasible,
    Wrong,
    /// The checker could not tell.
    Unverified,
    /// The solver gave up.
    Fail,
    Timeout,
    Memout,
    Error,
}

impl Status {
    pub const ALL: [Status; 8] = {
        use Status::*;
        [Solved, Infeasible, Wrong, Unverified, Fail, Timeout, Memout, Error]
    };

    pub fn name(self) -> &'static str {
        ["solved", "infeasible", "wrong", "unverified", "fail", "timeout", "memout", "error"][self as usize]
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Outcome {
    pub status: Status,
    pub seconds: f64,
    pub mebibytes: u64,
    /// The size of a solution.
    pub symbols: Option<u64>,
    /// The reason for the status, on one line.
    pub note: String,
}

impl Outcome {
    /// The outcome of a solver's `run` on the text `problem`. If that has kept to its limits, `check` runs
    /// the checker. A fault of the machine is an error, and no outcome.
    pub fn of(
        run: &Run,
        problem: &str,
        check: impl FnOnce() -> Result<Run, Error>,
    ) -> Result<Outcome, Error> {
        let (status, symbols, note) = match run.end {
            End::Time => (Status::Timeout, None, String::new()),
            End::Memory => (Status::Memout, None, String::new()),
            End::Output => (Status::Error, None, "it printed more than any answer".to_owned()),
            End::Exit(exit) => match verdict(&check()?, problem)? {
                (Status::Fail, ..) if !exit.success() => error(run, exit)?,
                (Status::Wrong | Status::Unverified, ..) if !has_answered(run, exit)? => error(run, exit)?,
                verdict => verdict,
            },
        };
        if !matches!(status, Status::Solved | Status::Infeasible) {
            machine::acquit(run, problem)?;
        }
        let note = printable(&note.chars().take(LONGEST_NOTE).collect::<String>());
        let seconds = run.time.as_micros() as f64 / 1e6;
        Ok(Outcome { status, seconds, mebibytes: run.memory >> 20, symbols, note })
    }
}

/// Whether what `run` printed is meant as an answer. An error message is not, nor what a crash has cut
/// short. Definitions are, whatever the status: a wrong answer must not pass for an error.
fn has_answered(run: &Run, exit: ExitStatus) -> Result<bool, Error> {
    // A wrapper in the shell reports a signal as a status over 128.
    let has_crashed = exit.code().is_none_or(|code| code > 128);
    Ok(exit.success() || !has_crashed && head(&run.output, u64::MAX)?.contains("(define-fun"))
}

fn error(run: &Run, exit: ExitStatus) -> Result<(Status, Option<u64>, String), Error> {
    Ok((Status::Error, None, format!("{exit}: {}", run.first_line()?)))
}

/// The checker prints `WORD: DETAIL` for each `check-synth`, and the worst of them stands for all.
fn verdict(check: &Run, problem: &str) -> Result<(Status, Option<u64>, String), Error> {
    const WORDS: [(&str, Status); 4] = [
        ("wrong", Status::Wrong),
        ("fail", Status::Fail),
        ("undecided", Status::Unverified),
        ("infeasible", Status::Infeasible),
    ];
    let unverified =
        |note: String| machine::acquit(check, problem).map(|()| (Status::Unverified, None, note));
    machine::expect_start(check)?;
    let exit = match check.end {
        End::Exit(exit) => exit,
        End::Time => return unverified("the check reached its time limit".to_owned()),
        End::Memory | End::Output => return unverified("the check reached its memory limit".to_owned()),
    };
    let report = head(&check.output, u64::MAX)?;
    let details = |word| report.lines().filter_map(move |line| line.strip_prefix(word)?.strip_prefix(": "));
    let worst = WORDS.iter().find_map(|&(word, status)| Some((status, details(word).next()?)));
    let sizes = details("valid").map(|detail| detail.split(' ').next()?.parse::<u64>().ok());
    match (exit.code(), worst, sizes.collect::<Option<Vec<_>>>()) {
        (Some(0), None, Some(sizes)) if !sizes.is_empty() => {
            Ok((Status::Solved, Some(sizes.iter().sum()), String::new()))
        }
        (Some(1 | 3), Some((Status::Unverified, detail)), _) => unverified(detail.to_owned()),
        (Some(1 | 3), Some((status, detail)), _) => Ok((status, None, detail.to_owned())),
        _ => unverified(format!("the check failed, {exit}: {}", check.first_line()?)),
    }
}
