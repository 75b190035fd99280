//! Every behaviour that a grammar has on some points, by a search with no pruning but equality.
//!
//! An unspecified value stands for any value here. That covers `Constant` holes, division by zero
//! and, under a modulus, whatever remainders do not determine.

use alchemist_term::{Number, Op, Pool, Program, Sort, Term, Value};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::grammar::Rule;
use crate::workspace::Workspace;

/// The evaluations after which the behaviours are taken not to close.
const MOST_STEPS: usize = 200_000;
const MOST_BEHAVIOURS: usize = 2_000;

type Behaviours = IndexSet<Vec<Value>, FxBuildHasher>;

/// A formula that the ground calls of `unknown` in `formula` satisfy, whichever term it is.
pub(super) fn reachable(
    work: &mut Workspace,
    unknown: usize,
    formula: Term,
    modulus: Option<i64>,
) -> Option<Term> {
    let (pool, unknown) = (&mut work.problem.pool, &work.problem.unknowns[unknown]);
    let (grammar, params) = (unknown.grammar.as_ref()?, pool.function(unknown.function).params.clone());
    let reduce = |value: Value, sort| match (value.as_number().zip(modulus), sort) {
        (Some((number, modulus)), Sort::Int) => {
            number.rem_euclid(&modulus.into()).map_or(Value::Unspecified, Value::from)
        }
        _ => value,
    };
    let (mut calls, mut points) = (Vec::new(), Vec::new());
    for call in
        pool.subterms(&[formula]).into_iter().filter(|&term| pool.op(term) == Op::Call(unknown.function))
    {
        let point = pool.args(call).iter().map(|&arg| pool.evaluate(arg)).collect_vec();
        // A call under a quantifier has no fixed arguments, and so is left free.
        if point.iter().all(Value::is_specified)
            && pool.subterms(&[call]).iter().all(|&term| !pool.is_variable(term))
        {
            calls.push(call);
            points.push(point);
        }
    }
    let mut sets = vec![Behaviours::default(); grammar.symbols.len()];
    let mut rules = Vec::new();
    for (position, symbol) in grammar.symbols.iter().enumerate() {
        sets[position].extend(symbol.any_constant.then(|| vec![Value::Unspecified; points.len()]));
        for &rule in &symbol.rules {
            // A version 1 `let` gives other rules a variable, whose value a closure cannot follow.
            let is_binder = |term| pool.op(term) == Op::Let;
            pool.containing(&[rule], is_binder).is_empty().then_some(())?;
            let Rule { meaning, holes, .. } = Rule::new(pool, grammar, rule);
            let meaning = if modulus.is_some() { blurred(pool, meaning) } else { meaning };
            let inputs = params.iter().copied().chain(holes.iter().map(|&(hole, _)| hole)).collect_vec();
            let children = holes.iter().map(|&(_, symbol)| symbol).collect_vec();
            rules.push((
                position,
                pool.sort(rule),
                Program::new(pool, &inputs, &[meaning]),
                vec![None; children.len() + 1],
                children,
            ));
        }
    }
    let (mut steps, mut is_closed) = (0, false);
    while !is_closed && steps <= MOST_STEPS {
        is_closed = true;
        for (symbol, sort, program, done, children) in &mut rules {
            let sizes = children.iter().map(|&child| sets[child].len()).collect_vec();
            for choice in sizes.iter().map(|&size| 0..size).multi_cartesian_product() {
                let is_old =
                    done[0].is_some() && choice.iter().zip(&done[1..]).all(|(&at, &size)| Some(at) < size);
                steps += if is_old { 1 } else { points.len() };
                if steps > MOST_STEPS {
                    break;
                }
                if !is_old {
                    let behaviour = points.iter().enumerate().map(|(row, point)| {
                        let parts =
                            children.iter().zip(&choice).map(|(&child, &at)| sets[child][at][row].clone());
                        reduce(program.run(point.iter().cloned().chain(parts)).clone(), *sort)
                    });
                    let behaviour = behaviour.collect();
                    is_closed &= !sets[*symbol].insert(behaviour);
                }
            }
            *done = [0].into_iter().chain(sizes).map(Some).collect();
        }
    }
    let is_complete = steps <= MOST_STEPS && sets[0].len() <= MOST_BEHAVIOURS;
    let cases = is_complete
        .then(|| sets[0].iter().map(|behaviour| agreement(pool, &calls, behaviour, modulus)).collect_vec());
    let formula = cases.map(|cases| pool.or(cases));
    work.charge(steps);
    formula
}

/// `meaning` with each operator that reads more of an integer than its remainder made unspecified.
fn blurred(pool: &mut Pool, meaning: Term) -> Term {
    pool.rewrite(meaning, |pool, term, args| {
        let reads_integer = args.iter().any(|&arg| pool.sort(arg) == Sort::Int);
        match pool.op(term) {
            Op::Add | Op::Sub | Op::Mul | Op::Ite => pool.with_args(term, args),
            _ if reads_integer => pool.variable("any", pool.sort(term)),
            _ => pool.with_args(term, args),
        }
    })
}

/// That `calls` have this behaviour.
fn agreement(pool: &mut Pool, calls: &[Term], behaviour: &[Value], modulus: Option<i64>) -> Term {
    let mut equations = Vec::new();
    for (&call, value) in calls.iter().zip(behaviour).filter(|(_, value)| value.is_specified()) {
        let sort = pool.sort(call);
        let modulus =
            modulus.filter(|_| sort == Sort::Int).map(|modulus| pool.number(Number::from(modulus), sort));
        let sides = [
            modulus.map_or(call, |modulus| pool.app(Op::Mod, &[call, modulus])),
            pool.constant(value.clone(), sort),
        ];
        equations.push(pool.app(Op::Eq, &sides));
    }
    pool.and(equations)
}
