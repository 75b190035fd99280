//! Ground instances of clauses. States that they derive are positive, states from which they
//! derive a failure are negative, and the rest are only tied by implications.

use alchemist_smt::{Model, Outcome};
use alchemist_term::{Pool, Term, Value};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::system::{Call, Clause, Solvers, System};
use crate::context::Context;
use alchemist_verify::Witness;

/// A predicate with a value for each argument.
pub(super) type State = (usize, Vec<Value>);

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
    pub uses: Vec<Vec<usize>>,
    /// For each state, the edge that derives it, if it is positive.
    reasons: Vec<Option<usize>>,
    /// The positive states, in the order of their derivation.
    pub reached: Vec<usize>,
    /// A query whose body is all positive.
    failure: Option<usize>,
}

/// The derivation of a failure that goes through `states`. They do not give the values of the
/// clauses' other variables, so each step is made again.
pub(super) fn replay(cx: &mut Context, system: &System, states: &[State]) -> Option<Witness> {
    let (mut samples, mut solvers) = (Samples::default(), Solvers::default());
    for state in states.iter().map(Some).chain([None]) {
        let _ =
            [1, usize::MAX].into_iter().any(|window| samples.derive(cx, system, &mut solvers, state, window));
    }
    samples.witness(system)
}

impl Samples {
    /// Adds the instance of `rule`, the clause at that position or its twin, that
    /// `model` gives, unless it has a value that we cannot name.
    pub fn add(&mut self, pool: &Pool, rule: &Clause, clause: usize, model: &Model) -> Option<&Edge> {
        let values = Some(model.values(pool, &rule.variables))
            .filter(|values| values.iter().all(Value::is_specified))?;
        let mut state = |call: &Call| {
            let args = Some(model.values(pool, pool.args(call.term)))
                .filter(|args| args.iter().all(Value::is_specified))?;
            Some(self.states.insert_full((call.predicate, args)).0)
        };
        let body: Option<Vec<usize>> = rule.body.iter().map(&mut state).collect();
        let head = rule.head.as_ref().map(state);
        self.uses.resize(self.states.len(), Vec::new());
        self.reasons.resize(self.states.len(), None);
        let (body, head) = (body?, head.map_or(Some(None), |head| head.map(Some))?);
        body.iter().for_each(|&state| self.uses[state].push(self.edges.len()));
        let mut ready = vec![self.edges.len()];
        self.edges.push(Edge { clause, values, body, head });
        while let Some(edge) = ready.pop() {
            match self.edges[edge].head {
                _ if !self.edges[edge].body.iter().all(|&state| self.is_reached(state)) => {}
                None => self.failure = Some(edge),
                Some(state) if self.is_reached(state) => {}
                Some(state) => {
                    self.reasons[state] = Some(edge);
                    self.reached.push(state);
                    ready.extend(&self.uses[state]);
                }
            }
        }
        self.edges.last()
    }

    /// The edge that derives the newest positive state.
    pub fn newest_edge(&self) -> Option<usize> {
        self.reasons[*self.reached.last()?]
    }

    fn is_reached(&self, state: usize) -> bool {
        self.reasons[state].is_some()
    }

    /// That `call` is at one of the last `count` positive states of its predicate.
    pub fn among_reached(&self, pool: &mut Pool, call: &Call, count: usize) -> Term {
        let own = self
            .reached
            .iter()
            .rev()
            .map(|&state| &self.states[state])
            .filter(|state| state.0 == call.predicate);
        let cases =
            own.take(count).map(|(_, values)| call.is_at(pool, values, 0..values.len())).collect_vec();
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
            if clause.head.as_ref().map(|head| head.predicate) == fact.map(|fact| fact.0) {
                let pool = &mut cx.pool;
                let mut parts =
                    clause.body.iter().map(|call| self.among_reached(pool, call, window)).collect_vec();
                parts.extend(
                    clause
                        .head
                        .as_ref()
                        .zip(fact)
                        .map(|(head, fact)| head.is_at(pool, &fact.1, 0..fact.1.len())),
                );
                let formula = pool.and(parts);
                if let Outcome::Sat(model) = solvers.of(cx, system, position).check_with(&cx.pool, formula) {
                    return self.add(&cx.pool, clause, position, &model).is_some();
                }
            }
        }
        false
    }

    /// The derivation of a failure, if one has been found since the last call.
    pub fn witness(&mut self, system: &System) -> Option<Witness> {
        let failure = self.failure.take()?;
        let (mut needed, mut stack) = (FxHashSet::default(), self.edges[failure].body.clone());
        while let Some(state) = stack.pop() {
            stack.extend(
                self.reasons[state]
                    .filter(|_| needed.insert(state))
                    .iter()
                    .flat_map(|&edge| &self.edges[edge].body),
            );
        }
        let edges = self
            .reached
            .iter()
            .filter(|state| needed.contains(state))
            .filter_map(|&state| self.reasons[state]);
        let stretch = |edge: usize| {
            let Edge { clause, values, .. } = &self.edges[edge];
            system.clauses[*clause].stretch(values)
        };
        edges.chain([failure]).map(stretch).collect::<Option<_>>().map(Witness::Trace)
    }
}
