//! Turns a path of a loop that only adds constants into a clause for any number of its steps.

use alchemist_smt::{Engine, Outcome};
use alchemist_term::{Linear, Number, Op, Pool, Sort, Term};
use itertools::Itertools;

use super::system::{Call, Clause, Stride};
use crate::context::Context;

/// The clause for repeating `path` through the loop `clause`, in the way that it repeats from `start`.
///
/// The path is a conjunction of linear literals and each variable moves along a line, so if the
/// first step and the last can be taken, so can all between.
pub(super) fn accelerate(cx: &mut Context, clause: &Clause, path: Term, start: Term) -> Option<Clause> {
    let (from, to) = (clause.body.first()?, clause.head.as_ref()?);
    let (smt, pool) = (cx.smt(), &mut cx.pool);
    let numbers =
        clause.variables.iter().copied().filter(|&variable| pool.sort(variable).is_numeric()).collect_vec();
    let is_linear =
        |pool: &Pool, term| pool.linear(term).terms().iter().all(|&(part, _)| pool.is_variable(part));
    let roots = pool.subterms(&[path, from.term, to.term]);
    roots.into_iter().all(|term| !pool.sort(term).is_numeric() || is_linear(pool, term)).then_some(())?;

    // Z3 finds how far each variable must move for the next two steps to take the same path.
    let unknown = numbers.iter().map(|&variable| pool.twin(variable)).collect_vec();
    let mut demands = vec![start, path];
    let moved = |pool: &mut Pool, term, steps: i64| {
        let offsets = unknown.iter().map(|&delta| &Linear::variable(delta) * &Number::from(steps));
        pool.shifted(term, numbers.iter().copied().zip(offsets))
    };
    for step in 1..=2 {
        let calls = [moved(pool, to.term, step - 1), moved(pool, from.term, step)];
        demands.extend([moved(pool, path, step), pool.same_arguments(calls[0], calls[1])]);
    }
    let demand = pool.and(demands);

    let wishes = unknown.iter().map(|&delta| {
        let zero = pool.number(Number::ZERO, pool.sort(delta));
        pool.app(Op::Eq, &[delta, zero])
    });
    let (wishes, mut solver) = (wishes.collect_vec(), smt.solver(Engine::Linear));
    solver.limit(1_000_000);
    solver.assert(pool, demand);
    let Outcome::Sat(model) = solver.check_wishing(pool, &wishes) else { return None };
    let deltas: Vec<Number> =
        unknown.iter().map(|&delta| model.value(pool, delta).as_number().cloned()).collect::<Option<_>>()?;
    let deltas = numbers.into_iter().zip(deltas).filter(|(_, delta)| !delta.is_zero()).collect_vec();

    let count = pool.variable("steps", Sort::Int);
    let at = |pool: &mut Pool, term, step: &Linear<Term>| {
        pool.shifted(term, deltas.iter().map(|(variable, delta)| (*variable, step * delta)))
    };
    let (all, second) = (Linear::variable(count), Linear::constant(Number::ONE));
    let (last, one) = (all.shifted(&-Number::ONE), pool.int(1));
    let ends =
        [[to.term, at(pool, from.term, &second)], [at(pool, to.term, &last), at(pool, from.term, &all)]];
    let mut conditions = vec![pool.app(Op::Ge, &[count, one]), path, at(pool, path, &last)];
    conditions.extend(ends.map(|calls| pool.same_arguments(calls[0], calls[1])));
    let (constraint, goes_on) = (pool.and(conditions), at(pool, path, &all));
    let head = Call { predicate: to.predicate, term: ends[1][0] };
    (!deltas.is_empty()).then(|| Clause {
        constraint: pool.simplify(constraint),
        head: Some(head),
        variables: clause.variables.iter().copied().chain([count]).collect(),
        stride: Some(Stride { count, deltas, step: to.term, is_last: pool.not(goes_on) }),
        ..clause.clone()
    })
}
