//! The `sygus-alchemist` program: arguments, input, output and progress.

mod arguments;
mod check;
mod compare;
mod cvc5;
mod files;
mod fit;
mod lmt;
mod pipes;
mod process;
mod progress;
mod solve;
mod source;

use std::io::{IsTerminal, Write};
use std::time::Instant;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Parser, Subcommand};

use arguments::{Arguments, Command};

fn main() {
    let start = Instant::now();

    let arguments = read_arguments();
    let level = [log::LevelFilter::Warn, log::LevelFilter::Info, log::LevelFilter::Debug];
    env_logger::Builder::new()
        .filter_level(level[usize::from(arguments.verbose).min(level.len() - 1)])
        .parse_default_env()
        .format(move |out, record| {
            writeln!(out, "[{:.3} s] {}", start.elapsed().as_secs_f64(), record.args())
        })
        .init();
    if arguments.command.is_some() {
        process::use_huge_pages();
    }
    // A comparison has solvers of its own to stop first.
    if !matches!(arguments.command, Some(Command::Compare(_))) {
        pipes::watch_signals();
    }
    let outcome = match &arguments.command {
        Some(Command::Check(arguments)) => load_z3().and_then(|()| check::run(arguments)),
        Some(Command::Compare(arguments)) => compare::run(arguments),
        Some(Command::Fit(arguments)) => fit::run(arguments).and(Ok(0)),
        Some(Command::Lmt(arguments)) => load_z3().and_then(|()| lmt::run(arguments)).and(Ok(0)),
        Some(Command::Completions { shell }) => completions(*shell).and(Ok(0)),
        None => solve::run(&arguments.solve, start).and(Ok(0)),
    };
    finish(outcome)
}

/// Exits with a status, or with a message for standard error.
fn finish(outcome: Result<i32, String>) -> ! {
    process::exit(outcome.unwrap_or_else(|message| {
        pipes::note(message);
        1
    }))
}

/// Exits on a mistake.
fn read_arguments() -> Arguments {
    let refuse = |kind, message: &str| -> ! { Arguments::command().error(kind, message).exit() };
    let (words, tuning) =
        cvc5::split(std::env::args_os()).unwrap_or_else(|message| refuse(ErrorKind::InvalidValue, &message));
    let is_solving = !words.get(1).is_some_and(|word| Command::has_subcommand(&word.to_string_lossy()));
    let arguments = match Arguments::try_parse_from(words) {
        Ok(arguments) => arguments,
        Err(error) if error.kind() == ErrorKind::DisplayVersion => finish(version().and(Ok(0))),
        Err(mut error) => {
            // What looks like a flag is hardly ever the name of a file, which is what clap's tip is for.
            if error.kind() == ErrorKind::UnknownArgument {
                error.remove(ContextKind::Suggested);
                let is_flag =
                    error.get(ContextKind::InvalidArg).is_some_and(|it| it.to_string().starts_with('-'));
                if is_flag && is_solving && error.get(ContextKind::SuggestedArg).is_none() {
                    let reason =
                        "it is neither ours nor one of cvc5's flags that are known not to change an answer";
                    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![reason.into()]));
                }
            }
            error.exit()
        }
    };
    if arguments.command.is_none() && arguments.solve.file.is_none() && std::io::stdin().is_terminal() {
        refuse(ErrorKind::MissingRequiredArgument, "name a problem, or `-` to type one");
    }
    if !tuning.is_empty() && !arguments.solve.cvc5.quiet {
        pipes::note(format_args!("note: ignoring cvc5's tuning: {}", tuning.join(" ")));
    }
    arguments
}

fn load_z3() -> Result<(), String> {
    alchemist_solver::load_z3().map_err(|reason| format!("error: {reason}"))
}

fn version() -> Result<(), String> {
    load_z3()?;
    pipes::print(&format!(
        "sygus-alchemist {} (Z3 {})\n",
        env!("CARGO_PKG_VERSION"),
        alchemist_solver::z3_version()
    ))
}

fn completions(shell: clap_complete::Shell) -> Result<(), String> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), env!("CARGO_BIN_NAME"), &mut script);
    pipes::print(&String::from_utf8_lossy(&script))
}
