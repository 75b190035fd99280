//! The control-flow graph of a linear system. A program counter among a predicate's parameters,
//! whether an integer or spread over Booleans, gives a location for each value that it can take.

use alchemist_smt::{Engine, Outcome, Solver};
use alchemist_term::{Op, Pool, Sort, Term, Value};
use indexmap::IndexSet;
use itertools::Itertools;

use super::super::system::System;
use super::transition::Transition;
use crate::context::{Context, Work};

/// Parameters that take more values than these are data, and not control.
const MOST_LOCATIONS: usize = 1_000;
/// So are those that one step can set in more ways than these.
const MOST_SUCCESSORS: usize = 4;
/// Where control is plain, finding a successor is nearly free.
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

    /// That `args` have this control.
    fn is_at(&self, pool: &mut Pool, args: &[Term]) -> Term {
        let equations = self
            .fixed(args)
            .into_iter()
            .map(|(arg, constant)| pool.app(Op::Eq, &[arg, constant]))
            .collect_vec();
        pool.and(equations)
    }
}

pub(super) struct Graph {
    /// Those that the facts lead to.
    pub locations: IndexSet<Location>,
    /// Between locations, with the data alone as outputs.
    pub transitions: Vec<Transition>,
    /// For each predicate, the variables by which a transition reads its arguments.
    inputs: Vec<Vec<Term>>,
}

impl Graph {
    pub fn new(cx: &mut Context, system: &System) -> Option<Graph> {
        let pool = &mut cx.pool;
        let twins = |predicate| system.params(pool, predicate).iter().map(|&p| pool.twin(p)).collect_vec();
        let inputs = (0..system.predicates.len()).map(twins).collect_vec();
        let rules: Vec<Transition> = system
            .clauses
            .iter()
            .map(|clause| Transition::new(pool, clause, &inputs))
            .collect::<Option<_>>()?;
        let counters = inputs.iter().enumerate().map(|(predicate, inputs)| {
            (0..inputs.len()).map(|at| is_counter(pool, &rules, predicate, at, inputs[at])).collect_vec()
        });
        let counters = counters.collect_vec();
        let none = counters.iter().map(|counter| vec![false; counter.len()]).collect_vec();
        [counters, none].iter().dedup().find_map(|control| Graph::explore(cx, &rules, &inputs, control))
    }

    /// The variables by which transitions read the data at `location`.
    pub fn inputs(&self, location: usize) -> Vec<Term> {
        let location = &self.locations[location];
        location.data(&self.inputs[location.predicate])
    }

    fn explore(
        cx: &mut Context,
        rules: &[Transition],
        inputs: &[Vec<Term>],
        control: &[Vec<bool>],
    ) -> Option<Graph> {
        let guards = cx.pool.and(rules.iter().map(|rule| rule.guard));
        let mut solver = cx.smt().solver(Engine::suited_to(&cx.pool, guards));
        solver.limit(CHECK_WORK.z3());
        let pool = &mut cx.pool;
        let mut graph =
            Graph { locations: IndexSet::new(), transitions: Vec::new(), inputs: inputs.to_vec() };
        // The facts come first, then each location as it is found.
        for source in [None].into_iter().chain((0..).map(Some)) {
            if source == Some(graph.locations.len()) {
                break;
            } else if graph.locations.len() > MOST_LOCATIONS {
                return None;
            }
            let here = source.map(|source| graph.locations[source].clone());
            let fixed = here.as_ref().map(|here| here.fixed(&inputs[here.predicate])).unwrap_or_default();
            for rule in rules.iter().filter(|rule| rule.source == here.as_ref().map(|here| here.predicate)) {
                let mut rule = Transition { source, ..rule.clone() };
                rule.substitute(pool, &fixed);
                let Some(predicate) = rule.target else {
                    graph.transitions.push(rule);
                    continue;
                };
                for there in successors(pool, &mut solver, &rule, &control[predicate])? {
                    graph.add(pool, &rule, there);
                }
            }
        }
        let never = pool.bool(false);
        graph.transitions.retain(|step| step.guard != never);
        Some(graph)
    }

    /// Adds the part of `rule` that leads to `there`.
    fn add(&mut self, pool: &mut Pool, rule: &Transition, there: Location) {
        let arrives = there.is_at(pool, &rule.outputs);
        let mut step = Transition {
            guard: pool.and([rule.guard, arrives]),
            outputs: there.data(&rule.outputs),
            ..rule.clone()
        };
        step.target = Some(self.locations.insert_full(there).0);
        step.substitute(pool, &[]);
        step.solve(pool);
        self.transitions.push(step);
    }
}

/// Whether the parameter `at` this position, read as `input`, starts as a constant, and is a Boolean
/// or is only tested for equality.
fn is_counter(pool: &Pool, rules: &[Transition], predicate: usize, at: usize, input: Term) -> bool {
    let facts = rules.iter().filter(|rule| rule.source.is_none() && rule.target == Some(predicate));
    let starts = facts.map(|fact| pool.value(fact.outputs[at]).is_some()).collect_vec();
    if starts.is_empty() || starts.contains(&false) {
        return false;
    }
    let steps = rules.iter().filter(|rule| rule.source == Some(predicate));
    let roots = steps.flat_map(|rule| rule.outputs.iter().chain([&rule.guard])).copied().collect_vec();
    let readers = || pool.subterms(&roots).into_iter().filter(|&term| pool.args(term).contains(&input));
    let is_test = |term: Term| pool.args(term).iter().any(|&arg| pool.value(arg).is_some());
    pool.sort(input) == Sort::Bool
        || readers().any(is_test) && readers().all(|term| matches!(pool.op(term), Op::Eq | Op::Ite))
}

/// The locations that `rule` can lead to, by the `control` among its outputs, if they are few.
fn successors(
    pool: &mut Pool,
    solver: &mut Solver,
    rule: &Transition,
    control: &[bool],
) -> Option<Vec<Location>> {
    if !control.contains(&true) {
        return Some(vec![Location { predicate: rule.target?, control: vec![None; control.len()] }]);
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
        let arrives = there.is_at(pool, &rule.outputs);
        let elsewhere = pool.not(arrives);
        solver.assert(pool, elsewhere);
        found.push(there);
    }
    solver.pop();
    Some(found)
}
