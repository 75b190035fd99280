//! Says where bodies fail, in the terms of the problem's author.

use std::io::{Cursor, Write};

use alchemist_term::{Fun, Pool, Program, Sort, Term, Value};
use itertools::Itertools;

use crate::Verifier;

/// The most calls that are shown at a counterexample, and the most bytes of a term: a screenful.
const MOST_CALLS: usize = 8;
const MOST_BYTES: usize = 300;

/// A fault, piece by piece.
pub(crate) struct Counterexample {
    /// Such as ` at k = 7`, or nothing where no variable matters.
    pub point: String,
    /// The position of the conjunct that fails, if evaluation can tell.
    pub conjunct: Option<usize>,
    /// What the calls in it give.
    pub calls: Vec<String>,
}

impl Verifier {
    /// `bodies`, the constraint that they break at `valuation`, and what they give there, on several lines.
    pub fn explain(&self, pool: &mut Pool, bodies: &[Term], valuation: &[Value]) -> String {
        let meanings = self.spec.functions().zip(bodies.iter().copied()).collect_vec();
        let Counterexample { point, conjunct, calls } = self.counterexample(pool, &meanings, valuation);
        let show = |&(function, body): &(Fun, Term)| {
            format!("{}: {}", pool.function(function).name, excerpt(pool, body))
        };
        let broken = conjunct.map_or("a constraint".to_owned(), |conjunct| self.quote(pool, conjunct));
        meanings.iter().map(show).chain([format!("fails{point} on {broken}")]).chain(calls).join("\n")
    }

    /// The constraint behind a conjunct, as its author wrote it.
    pub fn quote(&self, pool: &Pool, conjunct: usize) -> String {
        match self.spec.sources[conjunct] {
            Some(constraint) => self.problem.origins[constraint].to_string(),
            None => excerpt(pool, self.spec.conjuncts[conjunct]),
        }
    }

    /// The first construct that can keep Z3 from deciding a candidate, with its place.
    pub fn obstacle(&self, pool: &Pool) -> Option<String> {
        self.spec.conjuncts.iter().enumerate().find_map(|(position, &conjunct)| {
            let parts = pool.subterms(&[conjunct]);
            let construct = if parts.iter().any(|&term| pool.op(term).is_quantifier()) {
                "the quantifier"
            } else if !pool.is_linear(conjunct) {
                "the non-linear arithmetic"
            } else if parts.iter().any(|&term| pool.sort(term) == Sort::String) {
                "the strings"
            } else {
                return None;
            };
            Some(format!("{construct} on {}", self.quote(pool, position)))
        })
    }

    pub(crate) fn counterexample(
        &self,
        pool: &mut Pool,
        meanings: &[(Fun, Term)],
        valuation: &[Value],
    ) -> Counterexample {
        let spec = &self.spec;
        let evaluate = |pool: &mut Pool, terms: &[Term]| {
            let terms = pool.inline_all(terms, meanings);
            let mut program = Program::new(pool, &spec.variables, &terms);
            program.run(valuation.iter().cloned());
            program.outputs().cloned().collect_vec()
        };
        // Evaluation cannot tell under a quantifier, or where the fault rests on a division by zero.
        let truths = evaluate(pool, &spec.conjuncts);
        let only_open = truths.iter().positions(|truth| !truth.is_specified()).exactly_one().ok();
        let conjunct = truths.iter().position(|truth| *truth == Value::Bool(false)).or(only_open);
        let parts = pool.subterms(&[conjunct.map_or(spec.formula, |at| spec.conjuncts[at])]);
        let read = spec.variables.iter().zip(valuation).filter(|(variable, _)| parts.contains(variable));
        let is_named = read.clone().all(|(_, value)| value.is_specified());
        let mut values = Vec::new();
        for (&variable, value) in read {
            // A root of 2, or a member of a declared sort, has none.
            let unnamed = format!("a value of {} that has no literal", excerpt(pool, variable));
            values.push(equation(pool, variable, value).unwrap_or(unnamed));
        }
        let mut calls = conjunct.map(|at| spec.calls(pool, spec.conjuncts[at])).unwrap_or_default();
        calls.truncate(MOST_CALLS);
        let mut results = Vec::new();
        for (value, call) in evaluate(pool, &calls).iter().zip(calls) {
            let unspecified = is_named.then(|| format!("{} is unspecified", excerpt(pool, call)));
            results.extend(equation(pool, call, value).or(unspecified));
        }
        Counterexample { point: at(&values), conjunct, calls: results }
    }
}

/// `term = value`, if the value is specified.
pub(crate) fn equation(pool: &mut Pool, term: Term, value: &Value) -> Option<String> {
    let constant = value.is_specified().then(|| pool.constant(value.clone(), pool.sort(term)))?;
    Some(format!("{} = {}", excerpt(pool, term), excerpt(pool, constant)))
}

/// Such as ` at x = 1, y = 2`, or nothing.
pub(crate) fn at(equations: &[String]) -> String {
    if equations.is_empty() { String::new() } else { format!(" at {}", equations.join(", ")) }
}

/// The start of `term`'s text. Sharing can make all of it too long to write.
pub(crate) fn excerpt(pool: &Pool, term: Term) -> String {
    let mut cursor = Cursor::new([0; MOST_BYTES]);
    let is_whole = write!(cursor, "{}", pool.show(term)).is_ok();
    let text = String::from_utf8_lossy(&cursor.get_ref()[..cursor.position() as usize]);
    format!("{}{}", text.replace(char::is_control, " "), if is_whole { "" } else { "..." })
}
