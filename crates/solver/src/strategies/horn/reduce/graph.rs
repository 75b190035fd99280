//! The control-flow graph of a linear system. A program counter among a predicate's parameters,
//! whether an integer or spread over Booleans, gives a location for each value that it can take.

use alchemist_smt::{Outcome, Solver};
use alchemist_term::{Op, Pool, Sort, Term, Value};
use indexmap::IndexSet;
use itertools::Itertools;

use super::moves::Move;
use crate::context::{Context, Work};
use crate::strategies::horn::system::System;
use alchemist_smt::Engine;

/// Parameters that take more values than these are data, and not control.
const MOST_LOCATIONS: usize = 1_000;
const MOST_SUCCESSORS: usize = 4;
const CHECK_WORK: Work = Work::millis(50);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Location {
    pub predicate: usize,
    /// For each parameter, the constant that it is here if it is part of the control.
    pub control: Vec<Option<Term>>,
}

impl Location {
    /// Those of a predicate's `args` that are not control.
    pub fn data(&self, args: &[Term]) -> Vec<Term> {
        args.iter().zip(&self.control).filter(|(_, fixed)| fixed.is_none()).map(|(&arg, _)| arg).collect()
    }

    /// The others, each with its constant.
    fn fixed(&self, args: &[Term]) -> Vec<(Term, Term)> {
        args.iter().zip(&self.control).filter_map(|(&arg, &fixed)| Some((arg, fixed?))).collect()
    }
}

pub(super) struct Graph {
    /// Those that the facts lead to.
    pub locations: IndexSet<Location>,
    /// Between locations, with the data alone as outputs.
    pub moves: Vec<Move>,
    /// For each predicate, the variables by which a move reads its arguments.
    inputs: Vec<Vec<Term>>,
}

impl Graph {
    pub fn new(cx: &mut Context, system: &System) -> Option<Graph> {
        let pool = &mut cx.pool;
        let twins = |predicate| system.params(pool, predicate).iter().map(|&p| pool.twin(p)).collect_vec();
        let inputs = (0..system.predicates.len()).map(twins).collect_vec();
        let rules: Vec<Move> =
            system.clauses.iter().map(|clause| Move::new(pool, clause, &inputs)).collect::<Option<_>>()?;
        let counters = inputs.iter().enumerate().map(|(predicate, inputs)| {
            (0..inputs.len()).map(|at| is_counter(pool, &rules, predicate, at, inputs[at])).collect_vec()
        });
        let counters = counters.collect_vec();
        let none = counters.iter().map(|counter| vec![false; counter.len()]).collect_vec();
        [counters, none].iter().dedup().find_map(|control| Graph::explore(cx, &rules, &inputs, control))
    }

    /// The variables by which moves read the data at `location`.
    pub fn inputs(&self, location: usize) -> Vec<Term> {
        let location = &self.locations[location];
        location.data(&self.inputs[location.predicate])
    }

    fn explore(
        cx: &mut Context,
        rules: &[Move],
        inputs: &[Vec<Term>],
        control: &[Vec<bool>],
    ) -> Option<Graph> {
        let guards = cx.pool.and(rules.iter().map(|rule| rule.guard));
        let mut solver = cx.smt().solver(Engine::suited_to(&cx.pool, guards));
        solver.limit(CHECK_WORK.z3());
        let (pool, mut source) = (&mut cx.pool, None::<usize>);
        let mut graph = Graph { locations: IndexSet::new(), moves: Vec::new(), inputs: inputs.to_vec() };
        while source.is_none_or(|source| source < graph.locations.len()) {
            (graph.locations.len() <= MOST_LOCATIONS).then_some(())?;
            let here = source.map(|source| graph.locations[source].clone());
            for rule in rules.iter().filter(|rule| rule.source == here.as_ref().map(|here| here.predicate)) {
                let mut rule = Move { source, ..rule.clone() };
                rule.substitute(pool, &here.as_ref().map_or(vec![], |at| at.fixed(&inputs[at.predicate])));
                let Some(predicate) = rule.target else {
                    graph.moves.push(rule);
                    continue;
                };
                for control in successors(pool, &mut solver, &rule, &control[predicate])? {
                    let there = Location { predicate, control };
                    let arrives = is_at(pool, &there.fixed(&rule.outputs));
                    let (guard, outputs) = (pool.and([rule.guard, arrives]), there.data(&rule.outputs));
                    let target = Some(graph.locations.insert_full(there).0);
                    let mut step = Move { guard, outputs, target, ..rule.clone() };
                    step.substitute(pool, &[]);
                    step.solve(pool);
                    graph.moves.push(step);
                }
            }
            source = Some(source.map_or(0, |source| source + 1));
        }
        let never = pool.bool(false);
        graph.moves.retain(|step| step.guard != never);
        Some(graph)
    }
}

/// Whether the parameter `at` this position, read as `input`, starts as a constant, and is a Boolean
/// or is only tested for equality.
fn is_counter(pool: &Pool, rules: &[Move], predicate: usize, at: usize, input: Term) -> bool {
    let facts = rules.iter().filter(|rule| rule.source.is_none() && rule.target == Some(predicate));
    let starts = facts.map(|fact| pool.value(fact.outputs[at]).is_some()).collect_vec();
    if starts.is_empty() || starts.contains(&false) {
        return false;
    }
    pool.sort(input) == Sort::Bool || {
        let steps = rules.iter().filter(|rule| rule.source == Some(predicate));
        let roots = steps.flat_map(|rule| rule.outputs.iter().chain([&rule.guard])).copied().collect_vec();
        let mut readers = pool.subterms(&roots);
        readers.retain(|&term| pool.args(term).contains(&input));
        let is_test = |&term: &Term| pool.args(term).iter().any(|&arg| pool.value(arg).is_some());
        readers.iter().any(is_test) && readers.iter().all(|&term| matches!(pool.op(term), Op::Eq | Op::Ite))
    }
}

/// The values that `rule` can give the `control` among its outputs, if they are few.
fn successors(
    pool: &mut Pool,
    solver: &mut Solver,
    rule: &Move,
    control: &[bool],
) -> Option<Vec<Vec<Option<Term>>>> {
    if !control.contains(&true) {
        return Some(vec![vec![None; control.len()]]);
    }
    let mut found = Vec::new();
    solver.push();
    solver.assert(pool, rule.guard);
    loop {
        let model = match solver.check(pool, &[]) {
            Outcome::Sat(model) if found.len() < MOST_SUCCESSORS => model,
            Outcome::Unsat => break,
            _ => return None,
        };
        let mut constants = vec![None; control.len()];
        for at in control.iter().positions(|&is_control| is_control) {
            let value = Some(model.value(pool, rule.outputs[at])).filter(Value::is_specified)?;
            constants[at] = Some(pool.constant(value, pool.sort(rule.outputs[at])));
        }
        let there = Location { predicate: rule.target?, control: constants };
        let arrives = is_at(pool, &there.fixed(&rule.outputs));
        let elsewhere = pool.not(arrives);
        solver.assert(pool, elsewhere);
        found.push(there.control);
    }
    solver.pop();
    Some(found)
}

fn is_at(pool: &mut Pool, fixed: &[(Term, Term)]) -> Term {
    let equations = fixed.iter().map(|&(term, constant)| pool.app(Op::Eq, &[term, constant])).collect_vec();
    pool.and(equations)
}
