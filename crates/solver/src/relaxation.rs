//! What the specification says of some calls of unknowns, whatever the grammar: enough to choose values for them.

use std::time::{Duration, Instant};

use alchemist_problem::{Direction, Objectives};
use alchemist_smt::{Engine, Outcome};
use alchemist_term::{Op, Pool, Term};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::context::{Context, Work};
use crate::sample::Sampler;

/// A relaxation only gives hints, so it gets what an easy search takes.
const Z3_WORK: Work = Work::millis(50);
/// The optimiser counts no work. It takes milliseconds here, so this only ends an overrun.
const PATIENCE: Duration = Duration::from_secs(1);
/// The counterexamples at which a conjunct is taken, where its variables cannot be eliminated.
const VALUATIONS: usize = 32;

/// Ground formulas by which the possibilities hold, at points that the specification seems to allow.
pub(crate) fn pins_for_possibilities(cx: &mut Context) -> Option<Vec<Term>> {
    let spec = cx.spec.clone();
    let variables = cx.pool.free_variables(&spec.conditions.possibilities);
    let mut claims = Vec::new();
    let mut points: Vec<Vec<Term>> = Vec::new();
    let mut wishes = Vec::new();
    for &possibility in &spec.conditions.possibilities {
        let point = variables.iter().map(|&variable| cx.pool.twin(variable)).collect_vec();
        claims.push(cx.pool.substitute(possibility, variables.iter().copied().zip(point.iter().copied())));
        // The fewer the points, the smaller the body that fits them.
        if let Some(last) = points.last() {
            let equations =
                last.iter().zip(&point).map(|(&a, &b)| cx.pool.app(Op::Eq, &[a, b])).collect_vec();
            wishes.push(cx.pool.and(equations));
        }
        points.push(point);
    }
    // Z3 would give the same point each time.
    let drawn = Sampler::new(&cx.pool, &variables, &[spec.formula]).draw(&mut cx.rng);
    for (&variable, value) in points.first()?.iter().zip(drawn).filter(|(_, value)| value.is_specified()) {
        let value = cx.pool.constant(value, cx.pool.sort(variable));
        wishes.push(cx.pool.app(Op::Eq, &[variable, value]));
    }
    let mut solver = cx.smt().solver(Engine::Incremental);
    solver.limit(Z3_WORK.z3());
    for formula in instances(cx, &claims).into_iter().chain(claims.iter().copied()) {
        solver.assert(&cx.pool, formula);
    }
    let Outcome::Sat(model) = solver.check_wishing(&cx.pool, &wishes) else { return None };
    let mut bindings = Vec::new();
    for variable in points.concat() {
        let value = Some(model.value(&cx.pool, variable)).filter(|value| value.is_specified())?;
        bindings.push((variable, cx.pool.constant(value, cx.pool.sort(variable))));
    }
    Some(cx.pool.simplify_with(&claims, bindings))
}

/// Equations that give the calls in the objectives the best values that the specification seems to allow.
/// The objectives are taken in turn, as a lexicographic optimum is one by Pareto's order too.
pub(crate) fn pins_for_objectives(cx: &mut Context, objectives: &Objectives) -> Option<Vec<Term>> {
    let (terms, directions): (Vec<_>, Vec<_>) = objectives.directed().unzip();
    let terms = cx.pool.simplify_with(&terms, []);
    let rules = instances(cx, &terms);
    let pool = &mut cx.pool;
    let mut calls = Calls::default();
    let mut rules = calls.abstracted(pool, &rules);
    let mut best = FxHashMap::default();
    for (term, direction) in calls.abstracted(pool, &terms).into_iter().zip(directions) {
        let Some(optimum) = optimum(pool, &rules, term, direction) else { break };
        best = optimum;
        let value = pool.simplify_with(&[term], best.clone())[0];
        rules.push(direction.reaches(pool, term, value));
    }
    let read = pool.subterms(&terms);
    let mut pins = Vec::new();
    for (call, variable) in calls.0.into_iter().sorted() {
        let is_constant = pool.args(call).is_empty();
        let is_wanted = cx.spec.callee(pool, call).is_some() && (is_constant || read.contains(&call));
        if let Some(&value) = best.get(&variable).filter(|_| is_wanted) {
            pins.push(pool.app(Op::Eq, &[call, value]));
        }
    }
    (!pins.is_empty()).then_some(pins)
}

/// For each weight, the most that a solution can have, if the constraints or its grammar tell. A weight whose
/// rules may be negative has none, as the parts of a body may then weigh more than the whole.
/// The list is empty if no constraint reads a weight, and so there is none to track.
pub(crate) fn ceilings(cx: &mut Context) -> Vec<Option<i64>> {
    let Context { pool, spec, .. } = cx;
    if spec.conditions.weighted.is_empty() {
        return Vec::new();
    }
    let mut calls = Calls::default();
    let mut rules = calls.abstracted(pool, &spec.conditions.weighted);
    let mut ceilings = Vec::new();
    let mut variables = Vec::new();
    for weight in &spec.conditions.weights {
        let symbol = pool.app(Op::Call(weight.symbol), &[]);
        let variable = calls.abstracted(pool, &[symbol])[0];
        variables.push(variable);
        let Some((grammar, table)) =
            spec.unknowns[weight.unknown].grammar.as_ref().zip(weight.table.as_ref())
        else {
            continue;
        };
        for (op, bound) in [Op::Ge, Op::Le].into_iter().zip(table.range(pool, grammar)) {
            let bound = bound.map(|bound| pool.int(bound));
            rules.extend(bound.map(|bound| pool.app(op, &[variable, bound])));
        }
    }
    for (weight, variable) in spec.conditions.weights.iter().zip(variables) {
        let is_monotone = weight.table.as_ref().is_none_or(|table| table.is_monotone());
        let best = if is_monotone { optimum(pool, &rules, variable, Direction::Max) } else { None };
        ceilings.push(best.and_then(|best| pool.value(*best.get(&variable)?)?.as_number()?.to_i64()));
    }
    ceilings
}

/// A constant for each variable, by which `term` is best under `rules`.
pub(crate) fn optimum(
    pool: &mut Pool,
    rules: &[Term],
    term: Term,
    direction: Direction,
) -> Option<FxHashMap<Term, Term>> {
    let objective = if direction == Direction::Max { term } else { pool.app(Op::Sub, &[term]) };
    let values = alchemist_lmt::optimum(pool, rules, objective, Instant::now() + PATIENCE)?;
    Some(
        values
            .into_iter()
            .map(|(variable, value)| (variable, pool.constant(value, pool.sort(variable))))
            .collect(),
    )
}

/// A variable for each call.
#[derive(Default)]
struct Calls(FxHashMap<Term, Term>);

impl Calls {
    fn abstracted(&mut self, pool: &mut Pool, terms: &[Term]) -> Vec<Term> {
        pool.rewrite_all(terms, |pool, term, args| match pool.op(term) {
            Op::Call(_) => *self.0.entry(term).or_insert_with(|| pool.variable("call", pool.sort(term))),
            _ => pool.with_args(term, args),
        })
    }
}

/// Consequences of the specification that have none of its variables, and bear on the calls in `terms`.
pub(crate) fn instances(cx: &mut Context, terms: &[Term]) -> Vec<Term> {
    let spec = cx.spec.clone();
    let matched = [spec.conjuncts.clone(), spec.matching_instances(&mut cx.pool, terms)].concat();
    let end = cx.spent() + Z3_WORK;
    let mut instances = Vec::new();
    for formula in matched.into_iter().unique() {
        if let Some(exact) = without_variables(cx, formula, end) {
            instances.push(exact);
            continue;
        }
        for valuation in cx.board.newest(VALUATIONS) {
            let bindings = spec.bindings(&mut cx.pool, &valuation);
            instances.push(cx.pool.substitute(formula, bindings));
        }
    }
    cx.pool.simplify_with(&instances, []).into_iter().unique().collect()
}

/// `formula` for all values of the specification's variables, if no call reads one and Z3 can eliminate them.
fn without_variables(cx: &mut Context, formula: Term, end: Work) -> Option<Term> {
    let is_universal = |term: &Term| cx.spec.variables.contains(term);
    let variables = cx.pool.subterms(&[formula]).into_iter().filter(is_universal).collect_vec();
    if variables.is_empty() {
        return Some(formula);
    }
    let calls = cx.spec.calls(&cx.pool, formula);
    let is_numeric = variables.iter().all(|&variable| cx.pool.sort(variable).is_numeric());
    if cx.pool.subterms(&calls).iter().any(is_universal) || !is_numeric || cx.spent() >= end {
        return None;
    }
    let mut calls = Calls::default();
    let abstracted = calls.abstracted(&mut cx.pool, &[formula])[0];
    if !cx.pool.is_linear(abstracted) {
        return None;
    }
    let closed = cx.pool.quantify(Op::Forall, &variables, abstracted);
    let work = (end - cx.spent()).z3();
    let free = cx.smt().eliminate(&mut cx.pool, closed, work)?;
    Some(cx.pool.substitute(free, calls.0.into_iter().map(|(call, variable)| (variable, call))))
}
