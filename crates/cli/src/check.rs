//! The `check` command: judges any solver's answer.

use std::path::PathBuf;
use std::time::Duration;

use alchemist_parser::{Error, ErrorKind, Event, Problem};
use alchemist_solver::{Judgement, Options, Session, Solver, Stop};
use clap::Args;

use crate::arguments::{bytes, seconds};
use crate::pipes;
use crate::source::Source;

const EXAMPLES: &str = "\
Examples:
  sygus-alchemist check max.sl answer.txt
  cvc5 max.sl | sygus-alchemist check max.sl -

Exits 0 if the answer is proved; 1 if it is wrong, or the problem has a mistake; and 3 if
there is no telling, as when Z3 gives up or the answer is `infeasible` or `fail`.";

/// Check any solver's answer for its signature, its grammar and validity
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Check {
    /// The problem
    problem: PathBuf,

    /// What the solver printed, or `-` for standard input
    answer: PathBuf,

    /// The time for each response
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,

    /// The most memory for each response
    #[arg(long, value_name = "SIZE", default_value = "4G", value_parser = bytes)]
    memory: usize,

    /// Let the problem run the programs in this folder as its oracles
    #[arg(long, value_name = "DIR")]
    oracles: Option<PathBuf>,
}

/// The exit status. An error is a whole message for standard error.
pub fn run(arguments: &Check) -> Result<i32, String> {
    let (problem, answer) = (Source::open(&arguments.problem)?, Source::open(&arguments.answer)?);
    if [&arguments.problem, &arguments.answer].iter().all(|path| path.as_os_str() == "-") {
        return Err("error: only one of the problem and the answer can be standard input".to_owned());
    }
    let text = problem.read_text()?;
    let options = Options {
        time_limit: Some(arguments.timeout),
        memory: arguments.memory,
        is_whole_process: true,
        oracles: arguments.oracles.clone(),
        ..Options::default()
    };
    let problems = match parse(&text, &options) {
        Ok(Some(problems)) => problems,
        Ok(None) => {
            let reason = format!("{} while the problem was being read", Stop::Memory);
            return report(&[Judgement::Undecided(reason)]);
        }
        Err(error) if error.kind == ErrorKind::Mistake => return Err(error.render(&problem.name, &text)),
        // The problem may be sound and the answer right: it is we who cannot read it.
        Err(error) => return report(&[Judgement::of_error(&error, &problem.name, &text)]),
    };
    if problems.is_empty() {
        return Err(format!(
            "error: {} has no (check-synth) or (check-sat), so nothing answers it",
            problem.name
        ));
    }
    let mut solver = Solver::new(options);
    report(&solver.check(problems, &answer.read_text()?, &answer.name))
}

/// The problem at each `check-synth`, unless they need more memory than `options` allow.
fn parse(text: &str, options: &Options) -> Result<Option<Vec<Problem>>, Error> {
    let mut input = Session::new(options.clone()).input;
    input.close(text.as_bytes())?;
    let mut problems = Vec::new();
    while let Some(event) = input.step()? {
        if input.has_stopped() {
            return Ok(None);
        } else if matches!(event, Event::CheckSynth | Event::Next) {
            problems.push(input.problem());
        }
    }
    Ok(Some(problems))
}

/// Prints the verdicts, and gives the exit status.
fn report(judgements: &[Judgement]) -> Result<i32, String> {
    pipes::print(&judgements.iter().map(|judgement| format!("{judgement}\n")).collect::<String>())?;
    Ok(if judgements.iter().any(|judgement| matches!(judgement, Judgement::Wrong(_))) {
        1
    } else if judgements.iter().all(|judgement| matches!(judgement, Judgement::Valid(_))) {
        0
    } else {
        3
    })
}
