//! The strategy `horn`: Z3's engine, with its claims turned into candidates and witnesses.

use alchemist_smt::{HornOutcome, HornQuery};
use alchemist_term::{Function, Op, Sort, Term};
use itertools::Itertools;

use super::invariant;
use super::samples;
use super::system::{Solvers, System};
use crate::context::End;
use crate::context::Phase;
use crate::context::{Context, Polish, Work};
use crate::context::{Step, Strategy};

/// Spacer cannot be resumed, so on a shared thread each run gets a multiple of the last one's work.
pub(super) const FIRST_LIMIT: Work = Work::millis(100);
const ELIMINATION_WORK: Work = Work::millis(2_000);

struct Spacer {
    system: System,
    limit: Work,
    is_over: bool,
}

pub(crate) fn start(cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
    let system = System::new(cx)?;
    let limit = if cx.is_bounded { FIRST_LIMIT / 4 } else { Work::UNLIMITED };
    Ok(Box::new(Spacer { system, limit, is_over: false }))
}

impl Strategy for Spacer {
    fn step(&mut self, cx: &mut Context) -> Step {
        if self.is_over {
            return Step::exhausted("Z3's Horn engine gave no answer that could be checked");
        }
        let lemmas = cx.board.lemmas(&mut cx.pool, &cx.spec);
        let step = run(cx, &self.system, &lemmas, 0, self.limit);
        self.is_over = !matches!(step, Step::Searching) || self.limit.z3() > u32::MAX.into();
        self.limit = self.limit * 3;
        step
    }
}

/// One run of Spacer, which may take `lemmas`, an invariant of each predicate, for granted.
/// Each `attempt` after the first, number 0, has other settings.
pub(super) fn run(cx: &mut Context, system: &System, lemmas: &[Term], attempt: u32, limit: Work) -> Step {
    let (timer, smt, pool) = (cx.stats.time(Phase::Spacer), cx.smt(), &mut cx.pool);
    let failure = pool.declare(Function {
        name: "failure".to_owned(),
        params: Vec::new(),
        sort: Sort::Bool,
        body: None,
    });
    let (goal, mut rules) = (pool.app(Op::Call(failure), &[]), Vec::new());
    for clause in &system.clauses {
        let known = clause.premise(pool, lemmas);
        let premise = pool.and(clause.body.iter().map(|call| call.term).chain([clause.constraint, known]));
        let rule = pool.app(Op::Implies, &[premise, clause.head.as_ref().map_or(goal, |head| head.term)]);
        rules.push(pool.quantify(Op::Forall, &clause.variables, rule));
    }
    let predicates = [&system.predicates[..], &[failure]].concat();
    let outcome = smt.horn(
        pool,
        &HornQuery {
            predicates: &predicates,
            rules: &rules,
            goal,
            is_guided: attempt % 2 == 1,
            seed: attempt / 2,
            limit: limit.z3(),
        },
    );
    drop(timer);

    match outcome {
        HornOutcome::Safe(definitions) => {
            let body = |(&predicate, &lemma)| {
                let found =
                    definitions.iter().find(|(defined, _)| *defined == predicate).map(|&(_, body)| body);
                let body = pool.and(found.into_iter().chain([lemma]));
                smt.eliminate(pool, body, ELIMINATION_WORK.z3())
            };
            let bodies: Option<Vec<Term>> = system.predicates.iter().zip(lemmas).map(body).collect();
            match bodies {
                Some(bodies) => Step::candidate(
                    invariant::shrunk(cx, system, &mut Solvers::default(), &bodies),
                    Polish::Spell,
                ),
                None => Step::exhausted("could not eliminate the quantifiers from an invariant"),
            }
        }
        HornOutcome::Unsafe(facts) => {
            let states = facts.into_iter().filter_map(|(function, values)| {
                Some((system.predicates.iter().position(|&predicate| predicate == function)?, values))
            });
            samples::replay(cx, system, &states.collect_vec())
                .map_or(Step::exhausted("could not replay Spacer's trace"), Step::Witness)
        }
        HornOutcome::Unknown => {
            cx.charge(limit.min(Work::of_z3(u32::MAX.into())));
            Step::Searching
        }
    }
}
