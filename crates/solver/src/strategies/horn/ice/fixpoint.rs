//! Abstract interpretation: the strongest inductive invariant made of a hull, bounds, congruences and conjectures.
//!
//! It starts from what the reached states have in common, and takes in each state that Z3 derives
//! from inside it. Hulls and congruences can only widen a few times, and bounds move from threshold
//! to threshold, so this ends. The last domains keep two such regions, told apart by a guard.

use std::collections::VecDeque;

use alchemist_smt::{Model, Outcome};
use alchemist_term::{Pool, Program, Term, Value};
use indexmap::IndexMap;
use itertools::{Itertools, chain};

use super::super::samples::State;
use super::super::system::Clause;
use super::knowledge::Knowledge;
use super::region::{Domain, Region, Widening};
use super::vocabulary::Vocabulary;
use crate::context::{Context, price};

/// A predicate's regions: one on each side of a guard, if it has one.
struct Partition {
    guard: Option<Term>,
    /// The guard, then the conjectures.
    program: Program,
    /// Each region with its facts, unless it has grown since they were written.
    regions: IndexMap<bool, (Region, Option<Vec<Term>>)>,
    formula: Term,
}

pub(super) struct Fixpoint {
    partitions: Vec<Partition>,
    /// The clauses that may not hold.
    queue: VecDeque<usize>,
    domain: Domain,
}

impl Fixpoint {
    /// The start of the search in `domain`, unless that splits by a guard which no predicate has.
    pub fn new(pool: &mut Pool, known: &Knowledge, domain: Domain) -> Option<Fixpoint> {
        let mut partitions =
            known.vocabularies.iter().map(|it| Partition::new(pool, it, domain)).collect_vec();
        if matches!(domain, Domain::Guard(_)) && partitions.iter().all(|partition| partition.guard.is_none())
        {
            return None;
        }
        for (predicate, values) in known.samples.reached.iter().map(|&state| &known.samples.states[state]) {
            partitions[*predicate].add(&known.vocabularies[*predicate], values, Widening::Free);
        }
        for (partition, vocabulary) in partitions.iter_mut().zip(&known.vocabularies) {
            partition.refresh(pool, vocabulary, domain);
        }
        Some(Fixpoint { partitions, queue: known.system.clauses.iter().positions(is_step).collect(), domain })
    }

    /// Checks one clause. Once all hold, gives each predicate's invariant.
    pub fn step(&mut self, cx: &mut Context, known: &mut Knowledge) -> Option<Vec<Term>> {
        let formulas = self.partitions.iter().map(|partition| partition.formula).collect_vec();
        let Some(position) = self.queue.pop_front() else { return Some(formulas) };
        let premises = known.with_lemmas(&mut cx.pool, &formulas);
        let predicate = known.system.clauses[position].target()?;
        let violation = known.system.clauses[position].violation(&mut cx.pool, &premises, &formulas);
        match known.solvers.check(cx, &known.system, position, violation) {
            Outcome::Unsat => return None,
            Outcome::Sat(model) => self.take_in_run(cx, known, position, model),
            Outcome::Unknown => {}
        }
        // Where nothing can be learnt from Z3's reply, only `true` is sure to be an invariant.
        if self.partitions[predicate].formula == formulas[predicate] {
            self.partitions[predicate].formula = cx.pool.bool(true);
        }
        let has_grown = |predicate: usize| self.partitions[predicate].formula != formulas[predicate];
        let is_stale =
            |clause: &Clause| is_step(clause) && clause.body.iter().any(|call| has_grown(call.predicate));
        let stale = known.system.clauses.iter().positions(is_stale);
        self.queue = [position].into_iter().chain(self.queue.iter().copied()).chain(stale).unique().collect();
        None
    }

    /// Takes in the head of `clause` in `model`. With several regions or predicates, what follows from
    /// that state must be taken in too, and Z3 finds it far sooner from there.
    fn take_in_run(&mut self, cx: &mut Context, known: &mut Knowledge, mut clause: usize, mut model: Model) {
        let is_split = self.partitions.len() > 1 || self.domain > Domain::Congruences;
        while let Some(state) = self.take_in(cx, known, clause, &model)
            && is_split
            && let Some(next) = successor(cx, known, &state)
        {
            (clause, model) = next;
        }
    }

    /// Widens a region by the head of `clause` in `model`, and gives that state unless it was inside.
    fn take_in(
        &mut self,
        cx: &mut Context,
        known: &Knowledge,
        clause: usize,
        model: &Model,
    ) -> Option<State> {
        let head = known.system.clauses[clause].head?;
        let vocabulary = &known.vocabularies[head.predicate];
        let partition = &mut self.partitions[head.predicate];
        let before = partition.formula;
        if before == cx.pool.bool(true) {
            return None;
        }
        let values = model.values(&cx.pool, cx.pool.args(head.term));
        partition.add(
            vocabulary,
            &values,
            if self.domain == Domain::Bounds { Widening::Coarse } else { Widening::Fine },
        );
        partition.refresh(&mut cx.pool, vocabulary, self.domain);
        cx.charge(price::WIDENING * vocabulary.directions.len());
        (partition.formula != before && values.iter().all(Value::is_specified))
            .then_some((head.predicate, values))
    }
}

fn is_step(clause: &Clause) -> bool {
    clause.head.is_some() && clause.stride.is_none()
}

/// A clause that leads on from `state`, with a model of that step.
fn successor(cx: &mut Context, known: &mut Knowledge, (predicate, values): &State) -> Option<(usize, Model)> {
    let follows = |clause: &Clause| {
        is_step(clause) && matches!(clause.body[..], [call] if call.predicate == *predicate)
    };
    let mut choices = known.system.clauses.iter().positions(follows).collect_vec();
    cx.rng.shuffle(&mut choices);
    choices.into_iter().find_map(|position| {
        let kept = known.vocabularies[*predicate].kept.iter().copied();
        let start = known.system.clauses[position].body[0].is_at(&mut cx.pool, values, kept);
        Some((position, known.solvers.model(cx, &known.system, position, start)?))
    })
}

impl Partition {
    fn new(pool: &mut Pool, vocabulary: &Vocabulary, domain: Domain) -> Partition {
        let guard = match domain {
            Domain::Guard(guard) => vocabulary.guards.get_index(guard).copied(),
            _ => None,
        };
        let outputs =
            chain!([guard.unwrap_or(pool.bool(true))], vocabulary.conjectures.iter().copied()).collect_vec();
        let program = Program::new(pool, &vocabulary.params, &outputs);
        Partition { guard, program, regions: IndexMap::new(), formula: pool.bool(false) }
    }

    fn add(&mut self, vocabulary: &Vocabulary, values: &[Value], widening: Widening) {
        self.program.run(values.iter().cloned());
        let mut truths = self.program.outputs().map(|truth| *truth == Value::Bool(true));
        let side = truths.next() == Some(true);
        let (region, facts) =
            self.regions.entry(side).or_insert_with(|| (Region::new(vocabulary, values, widening), None));
        region.add(vocabulary, values, truths, widening);
        *facts = None;
    }

    /// Writes the formula anew: the state is in one of the regions, and has the facts of that one.
    fn refresh(&mut self, pool: &mut Pool, vocabulary: &Vocabulary, domain: Domain) {
        let guard = self.guard.unwrap_or(pool.bool(true));
        let mut conjuncts = Vec::new();
        let mut sides = Vec::new();
        for (&truth, (region, facts)) in &mut self.regions {
            let side = if truth { guard } else { pool.negate(guard) };
            conjuncts.extend_from_slice(facts.get_or_insert_with(|| {
                let elsewhere = pool.negate_each(side);
                let mut facts = region.facts(pool, vocabulary, domain);
                facts.retain(|&fact| fact != guard && pool.args(fact) != [guard]);
                facts.into_iter().map(|fact| pool.or([elsewhere, fact])).collect()
            }));
            sides.push(side);
        }
        conjuncts.push(pool.or(sides));
        self.formula = pool.and(conjuncts);
    }
}
