//! Runs the system for reachable states, and accelerates the loops that it meets.

use std::ops::RangeInclusive;

use alchemist_smt::Outcome;
use alchemist_term::{Number, Op, Pool, Sort, Term, Value};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::super::accelerate::accelerate;
use super::super::samples::State;
use super::super::system::{Call, Clause};
use super::knowledge::Knowledge;
use crate::context::Context;

/// A run starts afresh after this many steps, and each later one goes a step further.
const FIRST_LENGTH: usize = 8;
/// The other calls of a clause's body may be at so many of the newest states.
const RECENT_STATES: usize = 8;
/// Each accelerated loop is one more clause for every task.
const MOST_ACCELERATED: usize = 12;
/// So that runs differ, so many arguments get a value to aim for: a small one, as loops count to it.
const STEERED: usize = 3;
const AIMS: RangeInclusive<i64> = -4..=12;

#[derive(Default)]
pub(super) struct Simulation {
    /// The edge that the run has come by, if it has started.
    last: Option<usize>,
    length: usize,
    runs: usize,
    twins: FxHashMap<usize, Clause>,
    /// The paths that acceleration has been tried on.
    paths: FxHashSet<Term>,
    accelerated: usize,
}

impl Simulation {
    /// Takes one step to a new state, or ends the run.
    pub fn step(&mut self, cx: &mut Context, known: &mut Knowledge) {
        let head = self.last.and_then(|edge| known.samples.edges[edge].head);
        let current = head.map(|state| known.samples.states[state].clone());
        let follows = |clause: &Clause| match &current {
            Some((predicate, _)) => clause.body.iter().any(|call| call.predicate == *predicate),
            None => clause.body.is_empty(),
        };
        let mut choices = known.system.clauses.iter().positions(follows).collect_vec();
        cx.rng.shuffle(&mut choices);
        choices.sort_by_key(|&clause| known.system.clauses[clause].head.is_some());
        let has_moved =
            choices.into_iter().any(|clause| self.take(cx, known, current.as_ref(), clause).is_some());
        self.last = known.samples.edges.len().checked_sub(1);
        self.length += 1;
        if !has_moved || self.length > FIRST_LENGTH + self.runs {
            // Every second run goes on from the newest state, so that a long path is not walked again and again.
            self.last = if self.runs % 2 == 1 { known.samples.newest_edge() } else { None };
            self.length = 0;
            self.runs += 1;
        }
    }

    /// Adds the edge by which a clause leads on from the `current` state, if it does.
    fn take(
        &mut self,
        cx: &mut Context,
        known: &mut Knowledge,
        current: Option<&State>,
        position: usize,
    ) -> Option<()> {
        let clause = known.system.clauses[position].clone();
        let mut demands = Vec::new();
        let mut start = None;
        let mut repeated = None;
        for call in &clause.body {
            match current {
                Some((predicate, values)) if start.is_none() && *predicate == call.predicate => {
                    let kept = &known.vocabularies[call.predicate].kept;
                    start = Some(call.is_at(&mut cx.pool, values, kept.iter().copied()));
                    // The last step gave the state's inputs any values. It is made again, to suit this one.
                    if kept.len() < values.len() {
                        repeated = Some(self.repeat_last(&mut cx.pool, known, call, &mut demands)?);
                    }
                }
                _ => demands.push(known.samples.among_reached(&mut cx.pool, call, RECENT_STATES)),
            }
        }
        let demand = cx.pool.and(demands.into_iter().chain(start));
        let wishes = wishes(cx, known, &clause, current);
        let solver = known.solvers.of(cx, &known.system, position);
        solver.push();
        solver.assert(&cx.pool, demand);
        let outcome = solver.check_wishing(&cx.pool, &wishes);
        solver.pop();
        let Outcome::Sat(model) = outcome else { return None };
        if let Some(earlier) = repeated {
            known.samples.add(&cx.pool, &self.twins[&earlier], earlier, &model)?;
        }
        let values = known.samples.add(&cx.pool, &clause, position, &model)?.values.clone();
        known.system.clauses.extend(start.and_then(|start| self.accelerated(cx, &clause, values, start)));
        Some(())
    }

    /// Adds to `demands` that a twin of the last step ends at `call`, and gives the position of its clause.
    fn repeat_last(
        &mut self,
        pool: &mut Pool,
        known: &Knowledge,
        call: &Call,
        demands: &mut Vec<Term>,
    ) -> Option<usize> {
        let edge = &known.samples.edges[self.last?];
        let twin =
            self.twins.entry(edge.clause).or_insert_with(|| known.system.clauses[edge.clause].twin(pool));
        for (source, &state) in twin.body.iter().zip(&edge.body) {
            let (_, values) = &known.samples.states[state];
            demands.push(source.is_at(pool, values, 0..values.len()));
        }
        demands.extend([twin.constraint, pool.same_arguments(twin.head?.term, call.term)]);
        Some(edge.clause)
    }

    /// The clause for many steps along the path that `values` take through a loop, if that path is new.
    fn accelerated(
        &mut self,
        cx: &mut Context,
        clause: &Clause,
        values: Vec<Value>,
        start: Term,
    ) -> Option<Clause> {
        if self.accelerated == MOST_ACCELERATED || !clause.is_loop() {
            return None;
        }
        let literals = cx.pool.implicant(clause.constraint, &clause.variables, values)?;
        let path = cx.pool.and(literals);
        let many = if self.paths.insert(path) { accelerate(cx, clause, path, start) } else { None };
        self.accelerated += usize::from(many.is_some());
        many
    }
}

/// What makes a step worth taking: it leaves its loop, it moves, and it differs from other runs.
fn wishes(cx: &mut Context, known: &Knowledge, clause: &Clause, current: Option<&State>) -> Vec<Term> {
    let Some(head) = clause.head else { return Vec::new() };
    let pool = &mut cx.pool;
    let kept = &known.vocabularies[head.predicate].kept;
    let mut wishes = Vec::new();
    // One time in four, a loop may stop halfway.
    if let Some(stride) = &clause.stride
        && cx.rng.u8(..4) > 0
    {
        wishes.push(stride.is_last);
    }
    if let Some((_, values)) = current.filter(|state| state.0 == head.predicate) {
        let stays = head.is_at(pool, values, kept.iter().copied());
        wishes.push(pool.not(stays));
    }
    for &position in cx.rng.choose_multiple(kept, STEERED) {
        let arg = pool.args(head.term)[position];
        let aim = match pool.sort(arg) {
            Sort::Bool => pool.bool(cx.rng.bool()),
            sort if sort.is_numeric() => pool.number(Number::from(cx.rng.i64(AIMS)), sort),
            _ => continue,
        };
        wishes.push(pool.app(Op::Eq, &[arg, aim]));
    }
    wishes
}
