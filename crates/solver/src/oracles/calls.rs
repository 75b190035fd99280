//! Runs oracles: only those in one folder, with no shell, and once for each input.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use alchemist_parser::Oracle;
use alchemist_process::{Limits, MOST_OUTPUT, Mishap, output};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::run::{Failure, Stop};

/// Where the run has no time limit, a call that takes this long is taken to hang.
const LONGEST_CALL: Duration = Duration::from_secs(60);
/// The most characters of a call, or of a reply, that a message quotes.
const LONGEST_QUOTE: usize = 200;

pub(super) struct Calls {
    folder: PathBuf,
    replies: FxHashMap<(String, bool, Vec<String>), String>,
    pub count: usize,
    /// The time that they have taken.
    spent: Duration,
}

impl Calls {
    /// Checks that each of `oracles` is in `folder`, before any is run.
    pub fn new(folder: Option<&Path>, oracles: &[Oracle]) -> Result<Calls, Failure> {
        let Some(folder) = folder else {
            let name = oracles.first().map_or(String::new(), |oracle| excerpt(&oracle.program));
            return Err(fault(format!(
                "this problem would run the program `{name}` as an oracle; allow that with `--oracles DIR`, where DIR is its folder"
            )));
        };
        let real = folder.canonicalize();
        let folder = real.map_err(|error| {
            fault(format!("cannot open the oracles' folder {}: {error}", folder.display()))
        })?;
        let calls = Calls { folder, replies: FxHashMap::default(), count: 0, spent: Duration::ZERO };
        for oracle in oracles {
            calls
                .path(oracle)
                .map_err(|reason| fault(format!("the oracle `{}` {reason}", excerpt(&oracle.program))))?;
        }
        Ok(calls)
    }

    fn path(&self, oracle: &Oracle) -> Result<PathBuf, String> {
        let path = self.folder.join(&oracle.program);
        match path.canonicalize() {
            Ok(real) if real.starts_with(&self.folder) && real.is_file() => Ok(path),
            Ok(_) => Err(format!("is not a file within {}, and no other is run", self.folder.display())),
            Err(error) => Err(format!("is not in {}: {error}", self.folder.display())),
        }
    }

    /// What `oracle` prints for `inputs`. One that takes none may have something new to say each time.
    pub fn reply(&mut self, oracle: &Oracle, inputs: &[String], limits: &Limits) -> Result<String, Failure> {
        check(limits)?;
        let key = (oracle.program.clone(), oracle.takes_file, inputs.to_vec());
        if let Some(known) = self.replies.get(&key).filter(|_| !inputs.is_empty()) {
            return Ok(known.clone());
        }
        let started = Instant::now();
        let deadline = limits.deadline.or(Some(started + LONGEST_CALL));
        let outcome = self.run(oracle, inputs, &Limits { deadline, ..limits.clone() });
        let taken = started.elapsed();
        let reply = match outcome {
            Ok(Output { status, stdout, .. }) if status.success() => {
                Ok(String::from_utf8_lossy(&stdout).into_owned())
            }
            Ok(Output { status, stderr, .. }) => {
                let stderr = String::from_utf8_lossy(&stderr);
                let last_words = stderr.lines().rfind(|line| !line.trim().is_empty());
                Err(format!(
                    "failed ({status}){}",
                    last_words.map_or(String::new(), |line| format!(": {}", excerpt(line)))
                ))
            }
            Err(Mishap::System(error)) => Err(format!("could not be started: {error}")),
            Err(Mishap::Flooded) => Err(format!("printed over {MOST_OUTPUT} bytes")),
            // A call that is merely the last of many is not to blame.
            Err(Mishap::Stopped)
                if limits.is_cancelled.load(Relaxed) || taken < self.spent && limits.deadline.is_some() =>
            {
                return Err(check(limits).expect_err("a limit has been reached"));
            }
            Err(Mishap::Stopped) => Err(format!("gave no reply within {:.1} s", taken.as_secs_f64())),
        };
        let reply = reply.map_err(|reason| blame(oracle, inputs, &reason))?;
        log::debug!("{} gives {}", quote(oracle, inputs), excerpt(&reply));
        self.count += 1;
        self.spent += taken;
        self.replies.insert(key, reply.clone());
        Ok(reply)
    }

    fn run(&self, oracle: &Oracle, inputs: &[String], limits: &Limits) -> Result<Output, Mishap> {
        let mut command = Command::new(self.path(oracle).map_err(std::io::Error::other)?);
        if !oracle.takes_file {
            command.args(inputs);
            return output(command, limits);
        }
        let mut query = tempfile::Builder::new().suffix(".query").tempfile()?;
        writeln!(query, "({})", inputs.join(" "))?;
        command.arg(query.path());
        output(command, limits)
    }
}

/// Fails once a limit has been reached.
pub(super) fn check(limits: &Limits) -> Result<(), Failure> {
    let stop = if limits.is_cancelled.load(Relaxed) { Stop::Cancelled } else { Stop::Time };
    if limits.are_reached() { Err(stop.into()) } else { Ok(()) }
}

/// That the call of `oracle` on `inputs` has gone wrong, as the end of a sentence says.
pub(super) fn blame(oracle: &Oracle, inputs: &[String], reason: &str) -> Failure {
    fault(format!("the oracle call `{}` {reason}", quote(oracle, inputs)))
}

fn fault(reason: String) -> Failure {
    Failure { stop: Stop::Oracle, reason }
}

/// The call as one would type it to a shell.
fn quote(oracle: &Oracle, inputs: &[String]) -> String {
    let word = |text: &str| {
        let is_plain = text.chars().all(|next| next.is_ascii_alphanumeric() || "._-/".contains(next));
        if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
    };
    let arguments = match oracle.takes_file {
        true => format!("<(echo {})", word(&format!("({})", inputs.join(" ")))),
        false => inputs.iter().map(|input| word(input)).join(" "),
    };
    excerpt(&format!("{} {arguments}", word(&oracle.program)))
}

/// The start of `text`, on one line.
pub(super) fn excerpt(text: &str) -> String {
    let text = text.trim();
    let kept: String =
        text.chars().take(LONGEST_QUOTE).map(|next| if next.is_control() { ' ' } else { next }).collect();
    if text.chars().nth(LONGEST_QUOTE).is_some() { kept + "..." } else { kept }
}
