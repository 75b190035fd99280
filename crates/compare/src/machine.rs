//! Tells a fault of the machine from a solver's own failure. Only the second is a result.

use std::fs;

use crate::Error;
use crate::process::{End, Run, head};

/// How C libraries and shells say that the machine has denied a resource.
const COMPLAINTS: &[&str] = &[
    "No space left on device",
    "Disk quota exceeded",
    "Input/output error",
    "Too many open files",
    "Resource temporarily unavailable",
    "Cannot fork",
];

/// How much of a run's output is searched: a complaint comes early, or from a program that says little.
const SEARCHED: u64 = 1 << 20;

/// The statuses by which a shell or the dynamic loader says that a program has not started.
const NOT_STARTED: [i32; 2] = [126, 127];

/// Fails if the machine may be why `run`, on the text `problem`, has brought no result.
pub(crate) fn acquit(run: &Run, problem: &str) -> Result<(), Error> {
    if run.has_seen_oom_kill && matches!(run.end, End::Exit(_)) {
        return Err(Error::Machine("it ran out of memory, and killed a process within its limit".to_owned()));
    }
    let said = head(&run.errors, SEARCHED)? + &head(&run.output, SEARCHED)?;
    // A message may quote the problem.
    match COMPLAINTS.iter().find(|&complaint| said.contains(complaint) && !problem.contains(complaint)) {
        Some(complaint) => Err(Error::Machine(format!("a run was told \"{complaint}\""))),
        None => Ok(()),
    }
}

/// Fails if the checker has not even started in `check`.
pub(crate) fn expect_start(check: &Run) -> Result<(), Error> {
    match check.end {
        End::Exit(exit) if exit.code().is_some_and(|code| NOT_STARTED.contains(&code)) => {
            Err(Error::Machine(format!("the checker did not start: {}", check.first_line()?)))
        }
        _ => Ok(()),
    }
}

/// How many processes Linux has killed for want of memory since it started.
pub(crate) fn oom_kills() -> Option<u64> {
    let counters = fs::read_to_string("/proc/vmstat").ok()?;
    counters.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
}
