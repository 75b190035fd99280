//! Turns a path of a loop that only adds constants into a clause for any number of its steps.

use alchemist_smt::{Engine, Outcome};
use alchemist_term::{Linear, Number, Op, Pool, Sort, Term};
use itertools::Itertools;

use super::system::{Call, Clause, Stride};
use crate::context::{Context, Work};

/// The question is linear and small, so one that takes longer has no answer.
const DELTA_WORK: Work = Work::millis(100);

/// The clause for repeating `path` through the loop `clause`, in the way that it repeats from `start`.
///
/// The path is a conjunction of linear literals and each variable moves along a line, so if the
/// first step and the last can be taken, so can all between.
pub(super) fn accelerate(cx: &mut Context, clause: &Clause, path: Term, start: Term) -> Option<Clause> {
    let from = clause.body.first()?.term;
    let to = clause.head?.term;
    let is_linear = |term| cx.pool.linear(term).terms().iter().all(|&(part, _)| cx.pool.is_variable(part));
    if cx
        .pool
        .subterms(&[path, from, to])
        .into_iter()
        .any(|term| cx.pool.sort(term).is_numeric() && !is_linear(term))
    {
        return None;
    }
    let deltas = deltas(cx, clause, path, start).filter(|deltas| !deltas.is_empty())?;
    let pool = &mut cx.pool;
    let at = |pool: &mut Pool, term, step: &Linear<Term>| {
        pool.shifted(term, deltas.iter().map(|(variable, delta)| (*variable, step * delta)))
    };
    let count = pool.variable("steps", Sort::Int);
    let all = Linear::variable(count);
    let last = all.shifted(&-Number::ONE);
    let one = pool.int(1);
    let second_start = at(pool, from, &Linear::constant(Number::ONE));
    let end = at(pool, to, &last);
    let next_start = at(pool, from, &all);
    let conditions = [
        pool.app(Op::Ge, &[count, one]),
        path,
        at(pool, path, &last),
        pool.same_arguments(to, second_start),
        pool.same_arguments(end, next_start),
    ];
    let constraint = pool.and(conditions);
    let goes_on = at(pool, path, &all);
    Some(Clause {
        constraint: pool.simplify(constraint),
        head: Some(Call { term: end, ..clause.head? }),
        variables: [&clause.variables[..], &[count]].concat(),
        stride: Some(Stride { count, deltas, step: to, is_last: pool.not(goes_on) }),
        ..clause.clone()
    })
}

/// The variables that must move, and how far, for the next two steps to take the same path.
fn deltas(cx: &mut Context, clause: &Clause, path: Term, start: Term) -> Option<Vec<(Term, Number)>> {
    let mut solver = cx.smt().solver(Engine::Linear);
    let pool = &mut cx.pool;
    let numbers = clause.variables.iter().copied().filter(|&it| pool.sort(it).is_numeric()).collect_vec();
    let unknowns = numbers.iter().map(|&variable| pool.twin(variable)).collect_vec();
    let moved = |pool: &mut Pool, term, steps: i64| {
        let offsets = unknowns.iter().map(|&delta| &Linear::variable(delta) * &Number::from(steps));
        pool.shifted(term, numbers.iter().copied().zip(offsets))
    };
    let mut demands = vec![start, path];
    for step in 1..=2 {
        let last_end = moved(pool, clause.head?.term, step - 1);
        let this_start = moved(pool, clause.body.first()?.term, step);
        demands.extend([moved(pool, path, step), pool.same_arguments(last_end, this_start)]);
    }
    let demand = pool.and(demands);
    let mut wishes = Vec::new();
    for &delta in &unknowns {
        let zero = pool.number(Number::ZERO, pool.sort(delta));
        wishes.push(pool.app(Op::Eq, &[delta, zero]));
    }
    solver.limit(DELTA_WORK.z3());
    solver.assert(pool, demand);
    let Outcome::Sat(model) = solver.check_wishing(pool, &wishes) else { return None };
    let deltas: Option<Vec<Number>> =
        model.values(pool, &unknowns).iter().map(|it| it.as_number().cloned()).collect();
    Some(numbers.into_iter().zip(deltas?).filter(|(_, delta)| !delta.is_zero()).collect())
}
