//! The `compare` command: our strategies and other solvers, over folders of problems.

use std::path::{Path, PathBuf};
use std::time::Duration;

use alchemist_compare::{Comparison, Entrant, Error, Limits};
use clap::{Args, ValueEnum};

use crate::arguments::{Strategy, bytes, seconds};
use crate::pipes;

const EXAMPLES: &str = "\
Examples:
  sygus-alchemist compare problems --solver 'cvc5=cvc5 --lang=sygus2'
  sygus-alchemist compare problems --strategy enumerative,black-box --timeout 60 --each

Every answer is checked. Run the same command again to resume.";

/// Run strategies and other solvers over folders of problems, and score them
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Compare {
    /// Folders with .sl, .sy or .smt2 files at any depth, or single files
    #[arg(value_name = "DIR", required = true)]
    sources: Vec<PathBuf>,

    /// Our strategies to run
    #[arg(long, value_enum, value_name = "A,B", value_delimiter = ',', default_value = "auto")]
    #[arg(hide_possible_values = true)]
    strategy: Vec<Strategy>,

    /// Another solver; the problem takes the place of {} or comes last. May be repeated.
    #[arg(long, value_name = "NAME=COMMAND")]
    solver: Vec<String>,

    /// Leave out a solver that is not installed, with a note
    #[arg(long)]
    skip_missing: bool,

    /// The wall time for each run
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,

    /// The resident memory for each run, over all of its processes
    #[arg(long, value_name = "SIZE", default_value = "8G", value_parser = bytes)]
    memory: usize,

    /// The wall time for checking each answer
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    check_timeout: Duration,

    /// The folder for results.csv, cactus.svg, the answers and the journal
    #[arg(long, value_name = "DIR", default_value = "comparison")]
    out: PathBuf,

    /// Also print each solver's time on each problem
    #[arg(long)]
    each: bool,
}

/// The exit status. An error is a whole message for standard error.
pub fn run(arguments: &Compare) -> Result<i32, String> {
    let program =
        std::env::current_exe().map_err(|error| format!("error: cannot find this program: {error}"))?;
    match comparison(arguments, &program).and_then(|comparison| comparison.run()) {
        Ok(results) => {
            let times = if arguments.each { results.times() + "\n" } else { String::new() };
            pipes::print(&(times + &results.summary()))?;
            pipes::note(format_args!("\nresults.csv and cactus.svg are in {}", arguments.out.display()));
            Ok(0)
        }
        Err(error @ Error::Interrupted(signal)) => {
            pipes::note(error);
            Ok(128 + signal)
        }
        Err(error) => Err(format!("error: {error}")),
    }
}

fn comparison(arguments: &Compare, program: &Path) -> Result<Comparison, Error> {
    // Half is left for what a search does not count.
    let memory = format!("--memory={}M", (arguments.memory >> 21).max(64));
    let mut entrants = Vec::new();
    for strategy in arguments.strategy.iter().filter_map(Strategy::to_possible_value) {
        let name = strategy.get_name();
        let title = if name == "auto" { "sygus-alchemist" } else { name };
        entrants.push(Entrant::new(title, program, &["--strategy", name, "--model", &memory])?);
    }
    for solver in &arguments.solver {
        match Entrant::parse(solver) {
            Err(error @ Error::Missing(_)) if arguments.skip_missing => {
                pipes::note(format_args!("note: {error}, so it is left out"))
            }
            entrant => entrants.push(entrant?),
        }
    }
    let timeout = format!("--timeout={}", arguments.check_timeout.as_secs_f64());
    Ok(Comparison {
        sources: arguments.sources.clone(),
        entrants,
        limits: Limits { time: arguments.timeout, memory: arguments.memory as u64 },
        // A tight limit on the solvers must not keep their answers from being checked.
        checker: Entrant::new("check", program, &["check", &timeout, "{}", "-"])?,
        check_limits: Limits {
            time: arguments.check_timeout,
            memory: (arguments.memory as u64).max(8 << 30),
        },
        out: arguments.out.clone(),
    })
}
