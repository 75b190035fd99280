//! The strategy `horn`: Z3's engine, with its claims turned into candidates and witnesses.

use alchemist_smt::{HornMode, HornOutcome, HornQuery};
use alchemist_term::{Function, Op, Pool, Sort, Term};
use itertools::Itertools;

use super::system::{Solvers, System};
use super::{core, samples};
use crate::context::{Context, End, Phase, Step, Strategy, Work};

/// Spacer cannot be resumed, so on a shared thread each run gets a multiple of the last one's work.
const FIRST_LIMIT: Work = Work::millis(25);
const GROWTH: usize = 3;
/// Z3 takes no limit of more than 32 bits.
pub(super) const LARGEST_LIMIT: Work = Work::millis(400_000);
/// An invariant is worth a long try at making it printable.
const ELIMINATION_WORK: Work = Work::millis(2_000);

struct Spacer {
    system: System,
    /// That of the next run, unless there is to be none.
    limit: Option<Work>,
    attempt: u32,
    is_quantified: bool,
}

pub(crate) fn start(cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
    Spacer::start(cx, false)
}

/// The same, for invariants that speak of all the cells of an array.
pub(crate) fn start_quantified(cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
    Spacer::start(cx, true)
}

impl Spacer {
    fn start(cx: &mut Context, is_quantified: bool) -> Result<Box<dyn Strategy>, End> {
        let limit = Some(if cx.is_bounded { FIRST_LIMIT } else { Work::UNLIMITED });
        let attempt = if cx.is_spare { cx.rng.u32(1..1 << 16) } else { 0 };
        Ok(Box::new(Spacer { system: System::new(cx)?, limit, attempt, is_quantified }))
    }
}

impl Strategy for Spacer {
    fn step(&mut self, cx: &mut Context) -> Step {
        let Some(limit) = self.limit else {
            return Step::exhausted("Z3's Horn engine gave no answer that could be checked");
        };
        let lemmas = cx.board.lemmas(&mut cx.pool, &cx.spec);
        let step = match self.is_quantified {
            true => run_in(cx, &self.system, &lemmas, HornMode::Quantified, self.attempt, limit),
            false => run(cx, &self.system, &lemmas, self.attempt, limit),
        };
        self.limit = (matches!(step, Step::Searching) && limit < LARGEST_LIMIT).then_some(limit * GROWTH);
        step
    }
}

/// One run of Spacer, which may take `lemmas`, an invariant of each predicate, for granted.
/// Each `attempt` after the first, number 0, has other settings.
pub(super) fn run(cx: &mut Context, system: &System, lemmas: &[Term], attempt: u32, limit: Work) -> Step {
    let mode = if attempt % 2 == 1 { HornMode::Guided } else { HornMode::Plain };
    run_in(cx, system, lemmas, mode, attempt / 2, limit)
}

fn run_in(
    cx: &mut Context,
    system: &System,
    lemmas: &[Term],
    mode: HornMode,
    seed: u32,
    limit: Work,
) -> Step {
    let timer = cx.stats.time(Phase::Spacer);
    let failure = cx.pool.declare(Function {
        name: "failure".to_owned(),
        params: Vec::new(),
        sort: Sort::Bool,
        body: None,
    });
    let goal = cx.pool.app(Op::Call(failure), &[]);
    let query = HornQuery {
        predicates: &[&system.predicates[..], &[failure]].concat(),
        rules: &rules(&mut cx.pool, system, lemmas, goal),
        goal,
        mode,
        seed,
        limit: limit.z3(),
    };
    let outcome = cx.smt().horn(&mut cx.pool, &query);
    drop(timer);
    match outcome {
        HornOutcome::Safe(definitions) => {
            let mut bodies = Vec::new();
            for (&predicate, &lemma) in system.predicates.iter().zip(lemmas) {
                let found = definitions
                    .iter()
                    .find(|definition| definition.0 == predicate)
                    .map(|definition| definition.1);
                let body = cx.pool.and(found.into_iter().chain([lemma]));
                if mode == HornMode::Quantified {
                    bodies.push(body);
                    continue;
                }
                match cx.smt().eliminate(&mut cx.pool, body, ELIMINATION_WORK.z3()) {
                    Some(body) => bodies.push(body),
                    None if cx.spec.logic.is_horn => bodies.push(body),
                    None => return Step::exhausted("found an invariant, but only one with a quantifier"),
                }
            }
            core::candidate(cx, system, &mut Solvers::default(), &bodies)
        }
        HornOutcome::Unsafe(facts) => {
            let position = |function| system.predicates.iter().position(|&predicate| predicate == function);
            let states =
                facts.into_iter().filter_map(|(function, values)| Some((position(function)?, values)));
            let unconfirmed = || {
                Step::exhausted("Z3's Horn engine finds an unsafe state, but its trace cannot be replayed")
            };
            samples::replay(cx, system, &states.collect_vec()).map_or_else(unconfirmed, Step::Witness)
        }
        HornOutcome::Unknown => {
            cx.charge(limit.min(LARGEST_LIMIT));
            Step::Searching
        }
    }
}

/// The clauses as closed formulas, in which queries derive `goal`.
fn rules(pool: &mut Pool, system: &System, lemmas: &[Term], goal: Term) -> Vec<Term> {
    let mut rules = Vec::new();
    for clause in &system.clauses {
        let known = clause.premise(pool, lemmas);
        let premise = pool.and(clause.body.iter().map(|call| call.term).chain([clause.constraint, known]));
        let rule = pool.app(Op::Implies, &[premise, clause.head.map_or(goal, |head| head.term)]);
        rules.push(pool.quantify(Op::Forall, &clause.variables, rule));
    }
    rules
}
