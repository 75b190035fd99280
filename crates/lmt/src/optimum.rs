//! The optimiser on its own, for callers that have formulas and learn nothing.

use std::time::Instant;

use alchemist_term::{Number, Pool, Sort, Term, Value};
use itertools::Itertools;

use crate::linear::fault;
use crate::omt::{End, Question, maximise};

/// How far a solution may fall short of a bound that a strict inequality keeps it from.
const GAP: (i64, i64) = (1, 1_000_000);

/// Values of the variables at which the number `objective` is greatest under `rules`, which have no macro.
/// Rules outside linear arithmetic are left out. `None` if there is no such place, or none is proved by `deadline`.
pub fn optimum(
    pool: &mut Pool,
    rules: &[Term],
    objective: Term,
    deadline: Instant,
) -> Option<Vec<(Term, Value)>> {
    let linear = pool.linear(objective);
    let objective = pool.sum(&linear, Sort::Real);
    let objective = pool.simplify(objective);
    let mut rules = pool.simplify_with(rules, []);
    rules.retain(|&rule| fault(pool, &[rule]).is_none());
    if fault(pool, &[objective]).is_some() {
        return None;
    }
    let parts = pool.subterms(&[&rules[..], &[objective]].concat());
    let variables = parts.into_iter().filter(|&term| pool.is_variable(term)).collect_vec();
    let gap = Number::ratio(GAP.0, GAP.1);
    let question = Question {
        variables: &variables,
        rules: &rules,
        objective,
        floor: None,
        gap,
        deadline: Some(deadline),
    };
    let mut answer = maximise(pool, &question);
    let (values, _) = answer.solutions.pop().filter(|_| answer.end == End::Proved)?;
    Some(variables.into_iter().zip(values).collect())
}
