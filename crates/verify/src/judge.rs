//! Checks another solver's answer with the verifier that our own must pass.

use std::fmt;

use alchemist_parser::{Body, Error, ErrorKind};
use alchemist_term::Pool;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::admit::admit;
use crate::counterexample::Counterexample;
use crate::derive::Reading;
use crate::{Verdict, Verifier};

/// What is known of one response. It prints as `WORD: DETAIL`, with any further lines indented.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Judgement {
    /// It is a solution of so many symbols.
    Valid(usize),
    /// It is not one, for this reason.
    Wrong(String),
    /// It has been neither proved nor refuted, for this reason.
    Undecided(String),
    /// It says that there is no solution, which it gives no way to check.
    Infeasible,
    /// The solver gave up with these words, or printed nothing.
    Fail(Option<String>),
}

impl Judgement {
    /// What follows from an `error` in `text`, which is called `name`. Only a mistake makes it wrong.
    pub fn of_error(error: &Error, name: &str, text: &str) -> Judgement {
        let message = error.render(name, text);
        let reason = message.strip_prefix("error: ").unwrap_or(&message).to_owned();
        if error.kind == ErrorKind::Mistake { Judgement::Wrong(reason) } else { Judgement::Undecided(reason) }
    }
}

impl fmt::Display for Judgement {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let indented = |text: &str| text.lines().join("\n  ");
        match self {
            Judgement::Valid(1) => write!(out, "valid: 1 symbol"),
            Judgement::Valid(symbols) => write!(out, "valid: {symbols} symbols"),
            Judgement::Wrong(reason) => write!(out, "wrong: {}", indented(reason)),
            Judgement::Undecided(reason) => write!(out, "undecided: {}", indented(reason)),
            Judgement::Infeasible => write!(out, "infeasible: this claim cannot be checked"),
            Judgement::Fail(Some(words)) => write!(out, "fail: the response is {words}"),
            Judgement::Fail(None) => write!(out, "fail: there is no response"),
        }
    }
}

impl Verifier {
    /// Whether `bodies`, one for each unknown as some solver has printed them, solve the problem.
    pub fn judge(&mut self, pool: &mut Pool, bodies: &[Body]) -> Judgement {
        let mut meanings = Vec::new();
        for (position, body) in bodies.iter().enumerate() {
            let mut admit = |body, reading| admit(pool, &self.spec, position, body, reading, &meanings);
            let meaning = admit(body.shared, Reading::Expanded)
                .or_else(|flaw| body.written.and_then(|it| admit(it, Reading::Exact).ok()).ok_or(flaw));
            let function = self.spec.unknowns[position].function;
            match meaning {
                Ok(meaning) => meanings.push((function, meaning)),
                Err(flaw) => return Judgement::Wrong(format!("`{}` {flaw}", pool.function(function).name)),
            }
        }
        if let Some(name) = self.endless(pool, &meanings, u64::MAX) {
            return Judgement::Undecided(format!("{name} could not be shown to terminate"));
        }
        let terms = bodies.iter().map(|body| body.shared).collect_vec();
        let proof = self.prove(pool, &meanings, &[], u64::MAX);
        match proof.and_then(|()| self.meet_conditions(pool, &terms, &meanings, u64::MAX)) {
            Ok(_) => Judgement::Valid(bodies.iter().map(|body| body.symbols).sum()),
            Err(Verdict::Refuted(valuation)) => {
                let Counterexample { point, conjunct, calls } =
                    self.counterexample(pool, &meanings, &valuation);
                let broken = conjunct.map(|at| self.show(pool, self.spec.conjuncts[at]));
                let mut lines = [format!("a constraint fails{point}")].into_iter().chain(broken).chain(calls);
                Judgement::Wrong(lines.join("\n"))
            }
            Err(Verdict::Inconclusive) => {
                Judgement::Undecided("no fault was found, but a short induction did not prove it".to_owned())
            }
            Err(Verdict::Inadmissible(reason)) => Judgement::Wrong(reason),
            Err(_) if !self.spec.conditions.weights.is_empty() => {
                Judgement::Undecided("Z3 gave up, or the body has too many weights to try".to_owned())
            }
            Err(_) => Judgement::Undecided("Z3 gave up".to_owned()),
        }
    }
}
