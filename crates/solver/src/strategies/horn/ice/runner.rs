//! Runs the system for reachable states, and accelerates the loops that it meets.

use alchemist_smt::Outcome;
use alchemist_term::{Number, Op, Sort, Term};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Knowledge;
use crate::context::Context;
use crate::strategies::horn::accelerate::accelerate;
use crate::strategies::horn::samples::State;
use crate::strategies::horn::system::Clause;

/// A run starts afresh after this many steps, and later runs go further.
const FIRST_LENGTH: usize = 8;
const MOST_ACCELERATED: usize = 12;
/// How many inputs get a random value to aim for.
const STEERED: usize = 3;

#[derive(Default)]
pub(super) struct Runner {
    /// The edge that the run has come by, if it has started.
    last: Option<usize>,
    length: usize,
    runs: usize,
    twins: FxHashMap<usize, Clause>,
    /// The paths that acceleration has been tried on.
    paths: FxHashSet<Term>,
    accelerated: usize,
}

impl Runner {
    /// Takes one step to a new state, or ends the run.
    pub fn step(&mut self, cx: &mut Context, known: &mut Knowledge) {
        let current = self
            .last
            .and_then(|edge| known.samples.edges[edge].head)
            .map(|state| known.samples.states[state].clone());
        let follows = |clause: &Clause| match &current {
            Some((predicate, _)) => clause.body.iter().any(|call| call.predicate == *predicate),
            None => clause.body.is_empty(),
        };
        let mut choices = known.system.clauses.iter().positions(follows).collect_vec();
        cx.rng.shuffle(&mut choices);
        choices.sort_by_key(|&clause| known.system.clauses[clause].head.is_some());
        let moved =
            choices.into_iter().any(|clause| self.take(cx, known, current.as_ref(), clause).is_some());
        (self.last, self.length) = (known.samples.edges.len().checked_sub(1), self.length + 1);
        if !moved || self.length > FIRST_LENGTH + self.runs {
            // Every second run goes on from the newest state, so that a long path is not walked again and again.
            let newest = known.samples.newest_edge().filter(|_| self.runs % 2 == 1);
            (self.last, self.length, self.runs) = (newest, 0, self.runs + 1);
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
        let (pool, clause, samples) = (&mut cx.pool, known.system.clauses[position].clone(), &known.samples);
        let (mut demands, mut start, mut again) = (Vec::new(), None, None);
        for call in &clause.body {
            let Some((_, values)) = current.filter(|state| start.is_none() && state.0 == call.predicate)
            else {
                demands.push(samples.among_reached(pool, call, FIRST_LENGTH));
                continue;
            };
            let (kept, edge) = (&known.vocabularies[call.predicate].kept, &samples.edges[self.last?]);
            start = Some(call.is_at(pool, values, kept.iter().copied()));
            // The last step gave the state's inputs any values. It is made again, to suit this one.
            if kept.len() < values.len() {
                let twin = self
                    .twins
                    .entry(edge.clause)
                    .or_insert_with(|| known.system.clauses[edge.clause].twin(pool));
                let sources = twin.body.iter().zip(edge.body.iter().map(|&state| &samples.states[state].1));
                demands.extend(sources.map(|(call, values)| call.is_at(pool, values, 0..values.len())));
                demands.extend([twin.constraint, pool.same_arguments(twin.head.as_ref()?.term, call.term)]);
                again = Some(edge.clause);
            }
        }
        let (demand, wishes) =
            (pool.and(demands.into_iter().chain(start)), wishes(cx, known, &clause, current));
        let (solver, pool) = (known.solvers.of(cx, &known.system, position), &mut cx.pool);
        solver.push();
        solver.assert(pool, demand);
        let outcome = solver.check_wishing(pool, &wishes);
        solver.pop();
        let Outcome::Sat(model) = outcome else { return None };
        if let Some(earlier) = again {
            known.samples.add(pool, &self.twins[&earlier], earlier, &model)?;
        }
        let values = known.samples.add(pool, &clause, position, &model)?.values.clone();
        if self.accelerated < MOST_ACCELERATED
            && clause.is_loop()
            && let Some(path) = pool
                .implicant(clause.constraint, &clause.variables, values)
                .map(|literals| pool.and(literals))
            && self.paths.insert(path)
            && let Some(many) = accelerate(cx, &clause, path, start?)
        {
            known.system.clauses.push(many);
            self.accelerated += 1;
        }
        Some(())
    }
}

/// What makes a step worth taking: it leaves its loop, it moves, and it differs from other runs.
fn wishes(cx: &mut Context, known: &Knowledge, clause: &Clause, current: Option<&State>) -> Vec<Term> {
    let (pool, Some(head)) = (&mut cx.pool, &clause.head) else { return Vec::new() };
    let kept = &known.vocabularies[head.predicate].kept;
    let mut wishes =
        Vec::from_iter(clause.stride.as_ref().map(|stride| stride.is_last).filter(|_| cx.rng.u8(..4) > 0));
    if let Some((_, values)) = current.filter(|state| state.0 == head.predicate) {
        let stays = head.is_at(pool, values, kept.iter().copied());
        wishes.push(pool.not(stays));
    }
    for &position in cx.rng.choose_multiple(kept, STEERED) {
        let arg = pool.args(head.term)[position];
        let aim = match pool.sort(arg) {
            Sort::Bool => pool.bool(cx.rng.bool()),
            sort if sort.is_numeric() => pool.number(Number::from(cx.rng.i64(-4..=12)), sort),
            _ => continue,
        };
        wishes.push(pool.app(Op::Eq, &[arg, aim]));
    }
    wishes
}
