//! Says where bodies fail, in the terms of the problem's author.

use std::io::{Cursor, Write};

use alchemist_term::{Fun, Op, Pool, Program, Sort, Term, Value};
use itertools::Itertools;

use crate::Verifier;
use crate::termination::tie;

/// The most calls that are shown at a counterexample, and the most bytes of a term: a screenful.
const MOST_CALLS: usize = 8;
const MOST_BYTES: usize = 300;

/// A fault, piece by piece.
pub(crate) struct Counterexample {
    /// Such as ` at k = 7`, or nothing where no variable matters.
    pub point: String,
    /// The position of the conjunct that fails, if evaluation can tell.
    pub conjunct: Option<usize>,
    /// What the calls in it give, those of background functions too.
    pub calls: Vec<String>,
}

impl Verifier {
    /// `bodies`, the constraint that they break at `valuation`, and what they give there, on several lines.
    pub fn explain(&self, pool: &mut Pool, bodies: &[Term], valuation: &[Value]) -> String {
        let meaning = |(function, &body)| {
            let body = pool.inline(body);
            (function, if pool.calls(&[body], function) { tie(pool, function, body) } else { body })
        };
        let meanings = self.spec.functions().zip(bodies).map(meaning).collect_vec();
        let Counterexample { point, conjunct, calls } = self.counterexample(pool, &meanings, valuation);
        let mut lines = Vec::new();
        for (function, &body) in self.spec.functions().zip(bodies) {
            let body = self.show(pool, body);
            lines.push(format!("{}: {body}", pool.function(function).name));
        }
        let broken = conjunct.map_or("a constraint".to_owned(), |conjunct| self.quote(pool, conjunct));
        lines.push(format!("fails{point} on {broken}"));
        lines.extend(calls);
        lines.join("\n")
    }

    /// The start of `term`'s text, with each function as it was declared.
    pub(crate) fn show(&self, pool: &mut Pool, term: Term) -> String {
        let term = self.spec.background.as_declared(pool, term);
        excerpt(pool, term)
    }

    /// `term = value`, if the value is specified.
    pub(crate) fn equation(&self, pool: &mut Pool, term: Term, value: &Value) -> Option<String> {
        let constant = value.is_specified().then(|| pool.constant(value.clone(), pool.sort(term)))?;
        Some(format!("{} = {}", self.show(pool, term), excerpt(pool, constant)))
    }

    /// Whether `variable` is one of the script's own, and not the table of a background function.
    pub(crate) fn is_declared(&self, variable: Term) -> bool {
        self.spec.background.tabulated(variable).is_none()
    }

    /// The constraint behind a conjunct, as its author wrote it.
    pub fn quote(&self, pool: &mut Pool, conjunct: usize) -> String {
        match self.spec.sources[conjunct] {
            Some(constraint) => self.problem.origins[constraint].to_string(),
            None => self.show(pool, self.spec.conjuncts[conjunct]),
        }
    }

    /// The first construct that can keep Z3 from deciding a candidate, with its place.
    pub fn obstacle(&self, pool: &mut Pool) -> Option<String> {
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
        // Evaluation cannot tell under a quantifier, or where the fault rests on a division by zero.
        let truths = self.values(pool, &spec.conjuncts, meanings, valuation);
        let only_open = truths.iter().positions(|truth| !truth.is_specified()).exactly_one().ok();
        let conjunct = truths.iter().position(|truth| *truth == Value::Bool(false)).or(only_open);
        let broken = conjunct.map_or(spec.formula, |at| spec.conjuncts[at]);

        // Each call is passed background symbols, but only those that its body reads matter.
        let stated = spec.background.as_declared(pool, broken);
        let expanded = pool.inline_all(&[broken], meanings)[0];
        let parts = pool.subterms(&[stated, expanded]);
        let read = spec.variables.iter().zip(valuation).filter(|(variable, _)| parts.contains(variable));
        let mut is_named = read.clone().all(|(_, value)| value.is_specified());
        let mut values = Vec::new();
        for (&variable, value) in read.filter(|(variable, _)| self.is_declared(**variable)) {
            // A root of 2, or a member of a declared sort, has none.
            let unnamed = format!("a value of {} that has no literal", excerpt(pool, variable));
            values.push(self.equation(pool, variable, value).unwrap_or(unnamed));
        }
        // A valuation has no value for a background symbol that only a body reads.
        for &(_, symbol) in &spec.background.constants {
            if parts.contains(&symbol) && !spec.variables.contains(&symbol) {
                values.push(format!("some choice of {}", excerpt(pool, symbol)));
                is_named = false;
            }
        }

        let mut calls = conjunct.map(|at| spec.calls(pool, spec.conjuncts[at])).unwrap_or_default();
        calls.truncate(MOST_CALLS);
        let mut results = Vec::new();
        for (value, call) in self.values(pool, &calls, meanings, valuation).iter().zip(calls) {
            let unspecified = is_named.then(|| format!("{} is unspecified", self.show(pool, call)));
            results.extend(self.equation(pool, call, value).or(unspecified));
        }
        results.extend(self.background_calls(pool, expanded, valuation));
        Counterexample { point: at(&values), conjunct, calls: results }
    }

    /// Such as `(g 3) = 5`, for the calls of background functions that `formula` makes at `valuation`.
    fn background_calls(&self, pool: &mut Pool, formula: Term, valuation: &[Value]) -> Vec<String> {
        let mut equations = Vec::new();
        for term in pool.subterms(&[formula]) {
            let Some((function, args)) = self.spec.background.look_up(pool, term) else { continue };
            let inputs = self.values(pool, &args, &[], valuation);
            if !inputs.iter().all(Value::is_specified) {
                continue;
            }
            let constant = |(value, arg)| pool.constant(value, pool.sort(arg));
            let inputs = inputs.into_iter().zip(args).map(constant).collect_vec();
            let call = pool.app(Op::Call(function), &inputs);
            let output = self.values(pool, &[term], &[], valuation).remove(0);
            equations.extend(self.equation(pool, call, &output).filter(|it| !equations.contains(it)));
            if equations.len() == MOST_CALLS {
                break;
            }
        }
        equations
    }

    /// The values of `terms` at `valuation`, where the unknowns have these `meanings`.
    fn values(
        &self,
        pool: &mut Pool,
        terms: &[Term],
        meanings: &[(Fun, Term)],
        valuation: &[Value],
    ) -> Vec<Value> {
        let terms = pool.inline_all(terms, meanings);
        let mut program = Program::new(pool, &self.spec.variables, &terms);
        program.run(valuation.iter().cloned());
        program.outputs().cloned().collect()
    }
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
