//! The reader, text in and text out.

mod answers;
mod compound;
mod grammars;
mod limits;
mod messages;
mod origins;
mod round_trip;
mod scripts;
mod smtlib;
mod stops;
mod streams;
mod terms;

use std::fmt::Write;

use alchemist_parser::{Error, Problem, parse};

/// The problem at the end of `script`.
fn problem(script: &str) -> Result<Problem, Error> {
    Ok(parse(&format!("{script}\n(check-synth)"))?.pop().expect("there is a check-synth"))
}

/// What an error in `text` blames, and why.
fn blame(error: &Error, text: &str) -> String {
    format!("at `{}`: {error}", &text[error.span.clone()])
}

/// The grammars, variables, assumptions and constraints of `script`, or its error.
fn read(script: &str) -> String {
    problem(script).map_or_else(|error| blame(&error, script), |problem| describe(&problem))
}

fn describe(problem: &Problem) -> String {
    let (pool, mut text) = (&problem.pool, String::new());
    let sorted = |term| format!("{}: {}", pool.show(term), pool.show_sort(pool.sort(term)));
    for symbol in problem.unknowns.iter().flat_map(|unknown| &unknown.grammar).flat_map(|it| &it.symbols) {
        let rules = symbol.rules.iter().map(|&rule| pool.show(rule).to_string());
        let rules: Vec<_> = rules.chain(symbol.any_constant.then(|| "any constant".to_owned())).collect();
        writeln!(text, "{} ::= {}", sorted(symbol.variable), rules.join(" | ")).unwrap();
    }
    text.extend(problem.variables.iter().map(|&variable| sorted(variable) + "\n"));
    text.extend(problem.assumptions.iter().map(|&term| format!("assume {}\n", pool.show(term))));
    text.extend(problem.constraints.iter().map(|&term| format!("{}\n", pool.show(term))));
    text.trim_end().to_owned()
}

/// Checks a table whose lines are `input ==> output`, and reports every line that differs.
#[track_caller]
fn check(table: &str, mut run: impl FnMut(&str) -> String) {
    let mut wrong = String::new();
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (input, expected) = line.split_once(" ==> ").expect("each line has an arrow");
        let found = run(input.trim()).replace('\n', "; ");
        if found != expected {
            writeln!(wrong, "{input}\n  expected {expected}\n     found {found}").unwrap();
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}
