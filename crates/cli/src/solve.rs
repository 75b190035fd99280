//! Reads a problem and prints its responses.

use std::fs::File;
use std::io::{self, Read, Write};
use std::mem::ManuallyDrop;
use std::path::Path;
use std::time::Instant;

use alchemist_parser::limits;
use alchemist_solver::{Options, Response, Solver};

use crate::arguments::Solve;
use crate::progress::Progress;

/// An error is a whole message for standard error.
pub fn run(arguments: &Solve, start: Instant) -> Result<(), String> {
    let name = arguments.file.display().to_string();
    let text = read(&arguments.file).map_err(|error| format!("error: cannot read {name}: {error}"))?;
    let problems = alchemist_parser::parse(&text).map_err(|error| error.render(&name, &text))?;
    let parsing = start.elapsed();
    if arguments.parse_only {
        return Ok(());
    }
    if problems.is_empty() {
        return Err(format!("error: {name} has no (check-synth), so there is nothing to answer"));
    }
    let deadline = arguments.timeout.and_then(|limit| start.checked_add(limit));
    let &Solve { strategy, seed, jobs, memory, .. } = arguments;
    let options = Options { plan: strategy.into(), deadline, seed, jobs, memory };
    // Dropping the solver would wait for its threads to tidy up.
    let mut solver = ManuallyDrop::new(Solver::new(options));
    for problem in problems {
        let mut progress = Progress::new(start);
        let response = solver.solve(problem, |stats| progress.show(stats));
        drop(progress);
        let text = format!("{response}\n");
        io::stdout()
            .write_all(text.as_bytes())
            .map_err(|error| format!("error: cannot write the response: {error}"))?;
        if let Response::Fail(reason) = response {
            eprintln!("fail: {reason}");
        }
    }
    if arguments.stats {
        let [parsing, total] = [parsing, start.elapsed()].map(|time| time.as_secs_f64() * 1e3);
        eprintln!("{}parse: {parsing:.3} ms\ntotal: {total:.3} ms", solver.stats());
    }
    Ok(())
}

/// The file's text, or enough of it for the parser to see that it is too long.
fn read(path: &Path) -> io::Result<String> {
    io::read_to_string(File::open(path)?.take(limits::MAX_TEXT_BYTES as u64 + 1))
}
