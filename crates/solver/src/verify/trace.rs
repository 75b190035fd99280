//! Replays a derivation of an unsafe state. It needs no Horn structure: a conjunct that would be
//! false if one call were false, given the calls that are known to be true, forces that call.

use alchemist_smt::Outcome;
use alchemist_term::{Fun, Linear, Number, Op, Pool, Program, Sort, Term, Value};
use indexmap::IndexSet;
use itertools::Itertools;

use super::check_once;
use crate::horn::{same_arguments, shifted};
use crate::workspace::{Fuel, Workspace};

/// A conjunct that, with these values, forces the call `head`; or with no head, is false.
#[derive(Clone)]
pub(crate) struct Inference {
    pub conjunct: usize,
    pub bindings: Vec<(Term, Value)>,
    pub head: Option<Term>,
    pub repetition: Option<Repetition>,
}

/// The inference is made `count` times, each from the last one's head, with `deltas` added each time.
#[derive(Clone)]
pub(crate) struct Repetition {
    pub count: Number,
    pub deltas: Vec<(Term, Number)>,
    /// The call that the head is inferred from.
    pub from: Term,
}

type Fact = (Fun, Vec<Value>);

/// Whether `inferences` end in a conjunct that is false whatever the unknowns are.
pub(super) fn is_refutation(work: &mut Workspace, inferences: &[Inference], limit: Fuel) -> Option<bool> {
    let (mut facts, mut lines) = (IndexSet::<Fact>::new(), Vec::new());
    for inference @ Inference { conjunct, bindings, head, repetition } in inferences {
        let (mut variables, mut values): (Vec<Term>, Vec<Value>) = bindings.iter().cloned().unzip();
        // What is not universal stays unspecified.
        (variables, values) = variables
            .into_iter()
            .zip(values)
            .filter(|(variable, _)| work.spec.variables.contains(variable))
            .unzip();
        let fact = |work: &Workspace, call: Term, values: &[Value]| {
            let pool = &work.problem.pool;
            let function = *work.spec.unknowns.iter().find(|&&unknown| pool.op(call) == Op::Call(unknown))?;
            let mut program = Program::new(pool, &variables, pool.args(call));
            program.run(values.iter().cloned());
            let is_ground = pool.sort(call) == Sort::Bool && program.outputs().all(Value::is_specified);
            is_ground.then(|| (function, program.outputs().cloned().collect_vec()))
        };
        let forced = match (head, repetition) {
            (&Some(head), Some(repetition)) => {
                let is_sound = facts.contains(&fact(work, repetition.from, &values)?)
                    && repeats(work, inference, limit)?;
                for (variable, value) in variables.iter().zip(&mut values) {
                    for (_, delta) in repetition.deltas.iter().filter(|(moved, _)| moved == variable) {
                        *value = (value.as_number()? + delta * (&repetition.count - Number::ONE)).into();
                    }
                }
                lines.push(format!("... {} steps of one loop ...", repetition.count));
                fact(work, head, &values).filter(|_| is_sound)?
            }
            _ => {
                let forced = head.map_or(Some(None), |head| fact(work, head, &values).map(Some))?;
                let assume = |function, args: &[Value]| match (function, args.to_vec()) {
                    call if facts.contains(&call) => true.into(),
                    call if Some(&call) == forced.as_ref() => false.into(),
                    _ => Value::Unspecified,
                };
                let mut program =
                    Program::new(&work.problem.pool, &variables, &[work.spec.conjuncts[*conjunct]]);
                (*program.run_with(values, assume) == Value::Bool(false)).then_some(())?;
                let Some(forced) = forced else {
                    log::info!("every solution must hold at these states:\n  {}", lines.join("\n  "));
                    return Some(true);
                };
                forced
            }
        };
        lines.extend(log::log_enabled!(log::Level::Info).then(|| describe(&mut work.problem.pool, &forced)));
        facts.insert(forced);
    }
    Some(false)
}

/// Whether, at each step of a repetition, the conjunct forces the head, and the next step starts there.
fn repeats(work: &mut Workspace, inference: &Inference, limit: Fuel) -> Option<bool> {
    let (pool, head, repetition) = (&mut work.problem.pool, inference.head?, inference.repetition.as_ref()?);
    let (step, from) = (pool.variable("step", Sort::Int), repetition.from);
    let is_whole =
        |(variable, delta): &(Term, Number)| pool.sort(*variable) == Sort::Real || delta.is_integer();
    let is_plain = repetition.deltas.iter().all(is_whole)
        && repetition.deltas.iter().map(|(variable, _)| variable).all_unique();
    (is_plain
        && pool.op(from) == pool.op(head)
        && repetition.count.is_integer()
        && repetition.count.is_positive())
    .then_some(())?;
    let (now, next) = (Linear::variable(step), Linear::variable(step).shifted(&Number::ONE));
    let at = |pool: &mut Pool, term, step: &Linear<Term>| {
        shifted(pool, term, repetition.deltas.iter().map(|(variable, delta)| (*variable, step * delta)))
    };
    let assumed = [(head, pool.bool(false)), (from, pool.bool(true))];
    let conjunct = pool.substitute(work.spec.conjuncts[inference.conjunct], assumed);
    let calls = [at(pool, head, &now), at(pool, from, &next)];
    let (holds, is_linked) = (at(pool, conjunct, &now), same_arguments(pool, calls));
    let range = [pool.int(-1), step, pool.number(repetition.count.clone(), Sort::Int)];
    let faults = [holds, pool.not(is_linked)];
    let parts = [pool.app(Op::Lt, &range), pool.or(faults)];
    let fault = pool.and(parts);
    let universal = inference.bindings.iter().filter(|(variable, _)| work.spec.variables.contains(variable));
    let start = universal
        .map(|(variable, value)| (*variable, pool.constant(value.clone(), pool.sort(*variable))))
        .collect_vec();
    let fault = pool.substitute(fault, start);
    Some(matches!(check_once(work, fault, limit), Outcome::Unsat))
}

fn describe(pool: &mut Pool, (function, values): &Fact) -> String {
    let function = pool.function(*function).clone();
    let bind = |(&param, value): (&Term, &Value)| (param, pool.constant(value.clone(), pool.sort(param)));
    let bindings = function.params.iter().zip(values).map(bind).collect_vec();
    format!(
        "{} {}",
        function.name,
        if bindings.is_empty() { String::new() } else { crate::refute::describe(pool, &bindings) }
    )
}
