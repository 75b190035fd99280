//! Ground instances of clauses. States that they derive are positive, states from which they
//! derive a failure are negative, and the rest are only tied by implications.

use alchemist_smt::Model;
use alchemist_term::{Pool, Term, Value};
use alchemist_verify::Witness;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::system::{Call, Clause, Solvers, System};
use crate::context::Context;

/// A predicate with a value for each argument.
pub(super) type State = (usize, Vec<Value>);

/// An instance of a clause, with its states by their positions.
pub(super) struct Edge {
    pub clause: usize,
    /// The values of the clause's variables.
    pub values: Vec<Value>,
    pub body: Vec<usize>,
    pub head: Option<usize>,
}

#[derive(Default)]
pub(super) struct Samples {
    pub states: IndexSet<State, FxBuildHasher>,
    pub edges: Vec<Edge>,
    /// For each state, the edges that have it in their body.
    uses: Vec<Vec<usize>>,
    /// For each state, the edge that derives it, if it is positive.
    reasons: Vec<Option<usize>>,
    /// The positive states, in the order of their derivation.
    pub reached: Vec<usize>,
    /// A query whose body is all positive.
    failure: Option<usize>,
}

/// The values of `terms` in `model`, if we can name them all.
pub(super) fn named_values(pool: &Pool, model: &Model, terms: &[Term]) -> Option<Vec<Value>> {
    Some(model.values(pool, terms)).filter(|values| values.iter().all(Value::is_specified))
}

/// The derivation of a failure that goes through `states`. They do not give the values of the
/// clauses' other variables, so each step is made again.
pub(super) fn replay(cx: &mut Context, system: &System, states: &[State]) -> Option<Witness> {
    let mut samples = Samples::default();
    let mut solvers = Solvers::default();
    for state in states.iter().map(Some).chain([None]) {
        // Most states follow from the one before, which is the easier question.
        if !samples.derive(cx, system, &mut solvers, state, 1) {
            samples.derive(cx, system, &mut solvers, state, usize::MAX);
        }
    }
    samples.witness(system)
}

impl Samples {
    /// Adds the instance of `rule`, the clause at that position or its twin, that `model` gives,
    /// unless it has a value that we cannot name.
    pub fn add(&mut self, pool: &Pool, rule: &Clause, clause: usize, model: &Model) -> Option<&Edge> {
        let values = named_values(pool, model, &rule.variables)?;
        let body: Vec<usize> =
            rule.body.iter().map(|call| self.state(pool, call, model)).collect::<Option<_>>()?;
        let head = match &rule.head {
            Some(call) => Some(self.state(pool, call, model)?),
            None => None,
        };
        body.iter().for_each(|&state| self.uses[state].push(self.edges.len()));
        self.edges.push(Edge { clause, values, body, head });
        self.propagate(self.edges.len() - 1);
        self.edges.last()
    }

    /// The position of the state that `call` is at in `model`.
    fn state(&mut self, pool: &Pool, call: &Call, model: &Model) -> Option<usize> {
        let (position, _) =
            self.states.insert_full((call.predicate, named_values(pool, model, pool.args(call.term))?));
        self.uses.resize(self.states.len(), Vec::new());
        self.reasons.resize(self.states.len(), None);
        Some(position)
    }

    /// Marks all that a new edge derives as positive.
    fn propagate(&mut self, edge: usize) {
        let mut ready = vec![edge];
        while let Some(edge) = ready.pop() {
            if self.edges[edge].body.iter().any(|&state| self.reasons[state].is_none()) {
                continue;
            }
            match self.edges[edge].head {
                None => self.failure = Some(edge),
                Some(state) if self.reasons[state].is_some() => {}
                Some(state) => {
                    self.reasons[state] = Some(edge);
                    self.reached.push(state);
                    ready.extend(&self.uses[state]);
                }
            }
        }
    }

    /// The edge that derives the newest positive state.
    pub fn newest_edge(&self) -> Option<usize> {
        self.reasons[*self.reached.last()?]
    }

    /// That `call` is at one of the last `count` positive states of its predicate.
    pub fn among_reached(&self, pool: &mut Pool, call: &Call, count: usize) -> Term {
        let newest = self.reached.iter().rev().map(|&state| &self.states[state]);
        let own = newest.filter(|state| state.0 == call.predicate).take(count);
        let cases = own.map(|(_, values)| call.is_at(pool, values, 0..values.len())).collect_vec();
        pool.or(cases)
    }

    /// Tries to derive `fact`, or with none a failure, in one step from the last `window` positive states.
    fn derive(
        &mut self,
        cx: &mut Context,
        system: &System,
        solvers: &mut Solvers,
        fact: Option<&State>,
        window: usize,
    ) -> bool {
        for (position, clause) in system.clauses.iter().enumerate() {
            if clause.target() != fact.map(|fact| fact.0) {
                continue;
            }
            let pool = &mut cx.pool;
            let mut parts =
                clause.body.iter().map(|call| self.among_reached(pool, call, window)).collect_vec();
            if let (Some(head), Some((_, values))) = (clause.head, fact) {
                parts.push(head.is_at(pool, values, 0..values.len()));
            }
            let formula = pool.and(parts);
            if let Some(model) = solvers.model(cx, system, position, formula) {
                return self.add(&cx.pool, clause, position, &model).is_some();
            }
        }
        false
    }

    /// The derivation of a failure, if one has been found since the last call.
    pub fn witness(&mut self, system: &System) -> Option<Witness> {
        let failure = self.failure.take()?;
        let mut needed = FxHashSet::default();
        let mut stack = self.edges[failure].body.clone();
        while let Some(state) = stack.pop() {
            if needed.insert(state) {
                stack.extend(&self.edges[self.reasons[state]?].body);
            }
        }
        let path = self
            .reached
            .iter()
            .filter(|state| needed.contains(state))
            .filter_map(|&state| self.reasons[state]);
        let edges = path.chain([failure]).map(|edge| &self.edges[edge]);
        edges
            .map(|edge| system.clauses[edge.clause].stretch(&edge.values))
            .collect::<Option<_>>()
            .map(Witness::Trace)
    }
}
