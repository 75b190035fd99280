//! The strongest inductive invariant made of a hull, bounds, congruences and conjectures.
//!
//! It starts from what the reached states have in common, and takes in each state that Z3 derives
//! from inside it. Hulls and congruences can only widen a few times, and bounds move from threshold
//! to threshold, so this ends. Later passes keep several such regions, told apart by guards.

use std::collections::VecDeque;

use alchemist_learner::{Hull, Plane};
use alchemist_smt::{Model, Outcome};
use alchemist_term::{Comparison, Number, Op, Pool, Program, Relation, Sort, Term, Value};
use indexmap::IndexMap;
use itertools::Itertools;

use super::Knowledge;
use super::vocabulary::Vocabulary;
use crate::context::Context;
use crate::strategies::horn::samples::State;
use crate::strategies::horn::system::{Call, Clause};

/// After a bound has moved this often, it is dropped.
const MOST_MOVES: u8 = 4;
const MOST_REGIONS: usize = 128;
const LARGEST_MODULUS: i64 = 16;

/// What some states have in common.
struct Region {
    hull: Hull,
    /// One for each width of bit-vectors.
    word_hulls: Vec<Hull>,
    ranges: Vec<Range>,
    conjectures: Vec<bool>,
}

/// The values in one direction.
struct Range {
    first: Number,
    /// What all differences from `first` are multiples of.
    modulus: Number,
    /// The bounds on the direction's negation and on itself, with how often each has moved.
    bounds: [Option<(Number, u8)>; 2],
}

/// A predicate's regions: one for each way in which its states make some guards true or false.
struct Cases {
    guards: Vec<Term>,
    /// The guards, then the conjectures.
    program: Program,
    /// Each region with its facts, unless it has grown since they were written.
    regions: IndexMap<Vec<bool>, (Region, Option<Vec<Term>>)>,
    formula: Term,
}

pub(super) struct Fixpoint {
    cases: Vec<Cases>,
    /// The clauses that may not hold.
    queue: VecDeque<usize>,
    pass: usize,
}

impl Fixpoint {
    /// The pass with this number, if there is one. The first has only bounds and conjectures,
    /// which takes few steps. The second has hulls too, the third congruences, and the fourth a
    /// region for each value of the flags.
    pub fn new(cx: &mut Context, known: &Knowledge, pass: usize) -> Option<Fixpoint> {
        let (pool, guard) = (&mut cx.pool, pass.checked_sub(4));
        let most = known.vocabularies.iter().map(|vocabulary| vocabulary.guards.len()).max()?;
        guard.is_none_or(|guard| guard < most).then_some(())?;
        let cases = known.vocabularies.iter().map(|vocabulary| {
            let params = vocabulary.kept.iter().map(|&position| vocabulary.params[position]);
            // Boolean state is often a program counter.
            let flags = params.filter(|&param| pass == 3 && pool.sort(param) == Sort::Bool);
            let guards = flags
                .chain(guard.and_then(|guard| vocabulary.guards.get_index(guard).copied()))
                .collect_vec();
            let outputs = guards.iter().chain(&vocabulary.conjectures).copied().collect_vec();
            let program = Program::new(pool, &vocabulary.params, &outputs);
            Cases { guards, program, regions: IndexMap::new(), formula: pool.bool(false) }
        });
        let clauses = known.system.clauses.iter().positions(is_step);
        let mut fixpoint = Fixpoint { cases: cases.collect(), queue: clauses.collect(), pass };
        for (predicate, values) in known.samples.reached.iter().map(|&state| &known.samples.states[state]) {
            fixpoint.cases[*predicate].add(&known.vocabularies[*predicate], values, 0);
        }
        (0..fixpoint.cases.len()).for_each(|predicate| fixpoint.refresh(pool, known, predicate));
        Some(fixpoint)
    }

    /// Checks one clause. Once all hold, gives each predicate's invariant.
    pub fn step(&mut self, cx: &mut Context, known: &mut Knowledge) -> Option<Vec<Term>> {
        let formulas = self.cases.iter().map(|cases| cases.formula).collect_vec();
        let Some(position) = self.queue.pop_front() else { return Some(formulas) };
        let (clause, premises) = (&known.system.clauses[position], known.with_lemmas(cx, &formulas));
        let predicate = clause.head.as_ref()?.predicate;
        let violation = clause.violation(&mut cx.pool, &premises, &formulas);
        match known.solvers.of(cx, &known.system, position).check_with(&cx.pool, violation) {
            Outcome::Unsat => return None,
            Outcome::Sat(model) => {
                // What follows from the new state must be taken in too, and Z3 finds that far sooner.
                let mut next = Some((position, model));
                while let Some(state) =
                    next.and_then(|(clause, model)| self.take_in(cx, known, clause, &model))
                {
                    next = (self.cases.len() > 1 || self.pass > 2)
                        .then(|| successor(cx, known, &state))
                        .flatten();
                }
            }
            Outcome::Unknown => {}
        }
        // Where nothing can be learnt from Z3's reply, only `true` is sure to be an invariant.
        if self.cases[predicate].formula == formulas[predicate] {
            self.cases[predicate].formula = cx.pool.bool(true);
        }
        let has_grown = |call: &Call| self.cases[call.predicate].formula != formulas[call.predicate];
        let readers = known
            .system
            .clauses
            .iter()
            .positions(|clause| is_step(clause) && clause.body.iter().any(has_grown));
        self.queue =
            [position].into_iter().chain(self.queue.iter().copied()).chain(readers).unique().collect();
        None
    }

    /// Widens a region by the head of `clause` in `model`, and gives that state unless it was inside.
    fn take_in(
        &mut self,
        cx: &mut Context,
        known: &Knowledge,
        clause: usize,
        model: &Model,
    ) -> Option<State> {
        let (pool, head) = (&mut cx.pool, known.system.clauses[clause].head.as_ref()?);
        let (vocabulary, before) = (&known.vocabularies[head.predicate], self.cases[head.predicate].formula);
        let values = model.values(pool, pool.args(head.term));
        (before != pool.bool(true)).then_some(())?;
        self.cases[head.predicate].add(vocabulary, &values, if self.pass == 0 { MOST_MOVES } else { 1 });
        self.refresh(pool, known, head.predicate);
        cx.charge(crate::context::Work::micros(2) * vocabulary.directions.len());
        (self.cases[head.predicate].formula != before && values.iter().all(Value::is_specified))
            .then_some((head.predicate, values))
    }

    fn refresh(&mut self, pool: &mut Pool, known: &Knowledge, predicate: usize) {
        let (cases, mut conjuncts, mut cubes) = (&mut self.cases[predicate], Vec::new(), Vec::new());
        for (truths, (region, facts)) in &mut cases.regions {
            let literals = cases
                .guards
                .iter()
                .zip(truths)
                .map(|(&guard, &truth)| if truth { guard } else { pool.negate(guard) });
            let literals = literals.collect_vec();
            let cube = pool.and(literals);
            conjuncts.extend_from_slice(facts.get_or_insert_with(|| {
                let (elsewhere, facts) =
                    (pool.negate_each(cube), region.facts(pool, &known.vocabularies[predicate], self.pass));
                let is_news = |&fact: &Term| {
                    !cases.guards.contains(&fact)
                        && !cases.guards.iter().any(|guard| pool.args(fact) == [*guard])
                };
                let facts = facts.into_iter().filter(is_news).collect_vec();
                facts.into_iter().map(|fact| pool.or([elsewhere, fact])).collect()
            }));
            cubes.push(cube);
        }
        conjuncts.push(pool.or(cubes));
        cases.formula =
            if cases.regions.len() > MOST_REGIONS { pool.bool(true) } else { pool.and(conjuncts) };
    }
}

fn is_step(clause: &Clause) -> bool {
    clause.head.is_some() && clause.stride.is_none()
}

/// A clause that leads on from `state`, with a model of that step.
fn successor(cx: &mut Context, known: &mut Knowledge, (predicate, values): &State) -> Option<(usize, Model)> {
    let follows = |clause: &Clause| {
        is_step(clause) && matches!(&clause.body[..], [call] if call.predicate == *predicate)
    };
    let mut choices = known.system.clauses.iter().positions(follows).collect_vec();
    cx.rng.shuffle(&mut choices);
    choices.into_iter().find_map(|position| {
        let kept = known.vocabularies[*predicate].kept.iter().copied();
        let start = known.system.clauses[position].body[0].is_at(&mut cx.pool, values, kept);
        match known.solvers.of(cx, &known.system, position).check_with(&cx.pool, start) {
            Outcome::Sat(model) => Some((position, model)),
            _ => None,
        }
    })
}

impl Cases {
    /// Takes in a state. Each bound that it passes counts as `moves` more moved.
    fn add(&mut self, vocabulary: &Vocabulary, values: &[Value], moves: u8) {
        self.program.run(values.iter().cloned());
        let truths = self.program.outputs().take(self.guards.len()).map(|truth| *truth == Value::Bool(true));
        let point = vocabulary.point(values);
        let new_region = || (Region::new(vocabulary, values, moves == MOST_MOVES), None);
        let (region, facts) = self.regions.entry(truths.collect()).or_insert_with(new_region);
        *facts = None;
        region.hull.add(&point);
        vocabulary
            .words
            .iter()
            .zip(&mut region.word_hulls)
            .for_each(|(words, hull)| words.widen(hull, values));
        for (holds, truth) in
            region.conjectures.iter_mut().zip(self.program.outputs().skip(self.guards.len()))
        {
            *holds &= *truth == Value::Bool(true);
        }
        for (range, direction) in region.ranges.iter_mut().zip(&vocabulary.directions) {
            let value = direction.at(&point);
            range.modulus = range.modulus.gcd(&(&value - &range.first));
            for (bound, value) in range.bounds.iter_mut().zip([-&value, value.clone()]) {
                if let Some((_, moved)) = bound.take_if(|(limit, _)| *limit < value) {
                    *bound = vocabulary
                        .threshold_above(&value)
                        .filter(|_| moved < MOST_MOVES)
                        .map(|limit| (limit, moved + moves));
                }
            }
        }
    }
}

impl Region {
    fn new(vocabulary: &Vocabulary, values: &[Value], is_coarse: bool) -> Region {
        let point = &vocabulary.point(values);
        let range = |direction: &Plane| {
            let first = direction.at(point);
            Range {
                bounds: [-&first, first.clone()].map(|value| {
                    Some((vocabulary.threshold_above(&value).filter(|_| is_coarse).unwrap_or(value), 0))
                }),
                first,
                modulus: Number::ZERO,
            }
        };
        let ranges = vocabulary.directions.iter().map(range).collect();
        let word_hulls = vocabulary.words.iter().map(|words| Hull::of(&words.point(values))).collect();
        Region {
            hull: Hull::of(point),
            word_hulls,
            ranges,
            conjectures: vec![true; vocabulary.conjectures.len()],
        }
    }

    fn facts(&self, pool: &mut Pool, vocabulary: &Vocabulary, pass: usize) -> Vec<Term> {
        let compare = |pool: &mut Pool, plane: &Plane, relation| {
            pool.atom(&Comparison { form: vocabulary.form(plane), relation })
        };
        let equations = if pass > 0 { self.hull.equations() } else { &[] };
        let mut facts = equations.iter().map(|equation| compare(pool, equation, Relation::Eq)).collect_vec();
        for (words, hull) in vocabulary.words.iter().zip(&self.word_hulls).filter(|_| pass > 0) {
            facts.extend(hull.equations().iter().map(|equation| words.equation(pool, equation)));
        }
        facts.extend(
            vocabulary
                .conjectures
                .iter()
                .zip(&self.conjectures)
                .filter(|(_, holds)| **holds)
                .map(|(&fact, _)| fact),
        );
        // The hull already fixes a direction whose modulus is 0.
        for (range, direction) in self
            .ranges
            .iter()
            .zip(&vocabulary.directions)
            .filter(|(range, _)| pass == 0 || !range.modulus.is_zero())
        {
            for (bound, side) in range.bounds.iter().zip([-direction, direction.clone()]) {
                facts.extend(
                    bound.as_ref().map(|(limit, _)| compare(pool, &side.shifted(&-limit), Relation::Le)),
                );
            }
            let form = vocabulary.form(direction);
            if pass > 1
                && pass != 3
                && pool.is_integral(&form)
                && let Some(modulus) =
                    range.modulus.to_i64().and_then(|all| (2..=LARGEST_MODULUS).rfind(|part| all % part == 0))
                && let Some(remainder) = range.first.rem_euclid(&modulus.into())
            {
                let parts = [pool.sum(&form, Sort::Int), pool.int(modulus)];
                let sides = [pool.app(Op::Mod, &parts), pool.number(remainder, Sort::Int)];
                facts.push(pool.app(Op::Eq, &sides));
            }
        }
        facts
    }
}
