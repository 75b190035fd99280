//! Keeps of an inductive invariant only the lemmas that its proof needs, by unsatisfiable cores.

use alchemist_smt::Outcome;
use alchemist_term::{Op, Term};
use itertools::Itertools;

use super::system::{Solvers, System};
use crate::context::{Context, Phase, Polish, Step, Work};

/// The work that may always go into dropping lemmas one by one. A dear invariant gets a quarter of its own too.
const LEAST_WORK: Work = Work::millis(2);

/// A formula over the parameters of a predicate.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Lemma {
    predicate: usize,
    formula: Term,
}

/// What is needed of `bodies`, one for each predicate, which should satisfy every clause.
pub(super) fn candidate(cx: &mut Context, system: &System, solvers: &mut Solvers, bodies: &[Term]) -> Step {
    let _timer = cx.stats.time(Phase::Shrink);
    let pool = &mut cx.pool;
    let mut lemmas = Vec::new();
    for (predicate, &body) in bodies.iter().enumerate() {
        let body = pool.simplify(body);
        for conjunct in pool.flatten(Op::And, &[body]) {
            lemmas.push(Lemma { predicate, formula: pool.without_negated_junction(conjunct) });
        }
    }
    lemmas.retain(|lemma| pool.value(lemma.formula) != Some(&true.into()));
    lemmas.sort_by_cached_key(|lemma| pool.size(lemma.formula));
    let end = cx.spent() + LEAST_WORK + cx.spent() / 4;
    let mut prover = Prover { cx, system, solvers };
    if lemmas.len() > 1 {
        lemmas = prover.needed(&lemmas).unwrap_or(lemmas);
    }
    for dropped in lemmas.clone().into_iter().rev() {
        if lemmas.len() > 1 && prover.cx.spent() < end && lemmas.contains(&dropped) {
            let others = lemmas.iter().copied().filter(|&lemma| lemma != dropped).collect_vec();
            lemmas = prover.needed(&others).unwrap_or(lemmas);
        }
    }
    let bodies = (0..bodies.len()).map(|predicate| cx.pool.and(about(&lemmas, predicate)));
    Step::candidate(bodies.collect(), Polish::Spell)
}

fn about(lemmas: &[Lemma], predicate: usize) -> Vec<Term> {
    lemmas.iter().filter(|lemma| lemma.predicate == predicate).map(|lemma| lemma.formula).collect()
}

struct Prover<'a> {
    cx: &'a mut Context,
    system: &'a System,
    solvers: &'a mut Solvers,
}

impl Prover<'_> {
    /// Those of `lemmas` that the queries rest on, and that those rest on in turn, if all goes through.
    /// The lemmas are taken to hold in the initial states.
    fn needed(&mut self, lemmas: &[Lemma]) -> Option<Vec<Lemma>> {
        let mut needed = Vec::new();
        // The first round proves the queries, and each later one the lemmas that the last has called for.
        let mut goals: Option<Vec<Lemma>> = None;
        while goals.as_ref().is_none_or(|goals| !goals.is_empty()) {
            let known = needed.len();
            for (position, clause) in self.system.clauses.iter().enumerate() {
                let pool = &mut self.cx.pool;
                let failure = match (clause.head, &goals) {
                    _ if clause.body.is_empty() || clause.stride.is_some() => continue,
                    (None, None) => pool.bool(true),
                    (Some(head), Some(goals)) if !about(goals, head.predicate).is_empty() => {
                        let goal = pool.and(about(goals, head.predicate));
                        let goal = head.apply(pool, goal);
                        pool.not(goal)
                    }
                    _ => continue,
                };
                let core = self.core(position, failure, lemmas, &needed)?;
                needed.extend(core);
            }
            goals = Some(needed[known..].to_vec());
        }
        Some(lemmas.iter().copied().filter(|lemma| needed.contains(lemma)).collect())
    }

    /// Few more of `lemmas` that, with the `given` ones, keep a clause from ending in `failure`.
    fn core(
        &mut self,
        clause: usize,
        failure: Term,
        lemmas: &[Lemma],
        given: &[Lemma],
    ) -> Option<Vec<Lemma>> {
        let mut background = Vec::new();
        let mut optional = Vec::new();
        let mut premises = Vec::new();
        for (lemma, call) in lemmas.iter().cartesian_product(&self.system.clauses[clause].body) {
            if lemma.predicate == call.predicate && given.contains(lemma) {
                background.push(call.apply(&mut self.cx.pool, lemma.formula));
            } else if lemma.predicate == call.predicate {
                optional.push(*lemma);
                premises.push(call.apply(&mut self.cx.pool, lemma.formula));
            }
        }
        let background = self.cx.pool.and(background.into_iter().chain([failure]));
        let solver = self.solvers.of(self.cx, self.system, clause);
        let pool = &self.cx.pool;
        solver.push();
        solver.assert(pool, background);
        // Z3's cores are seldom minimal, so the shorter lemmas get their chance first.
        let mut counts =
            [0, premises.len() / 4, premises.len()].into_iter().skip(usize::from(given.is_empty())).dedup();
        let enough = counts.find(|&count| matches!(solver.check(pool, &premises[..count]), Outcome::Unsat));
        let core = enough.map(|count| solver.core(pool, &premises[..count]));
        solver.pop();
        let core = core?;
        Some(
            premises
                .iter()
                .positions(|premise| core.contains(premise))
                .map(|at| optional[at])
                .unique()
                .collect(),
        )
    }
}
