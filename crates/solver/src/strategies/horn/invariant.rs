//! Shrinks an inductive invariant to the lemmas that its proof needs.

use alchemist_smt::Outcome;
use alchemist_term::{Op, Term};
use itertools::Itertools;

use super::system::{Solvers, System};
use crate::context::Phase;
use crate::context::{Context, Work};

/// The work that may always go into dropping lemmas one by one; a dear invariant gets more.
const LEAST_WORK: Work = Work::millis(2);

/// A predicate and a formula over its parameters.
type Lemma = (usize, Term);

/// What is needed of `bodies`, one for each predicate, which should satisfy every clause.
pub(super) fn shrunk(cx: &mut Context, system: &System, solvers: &mut Solvers, bodies: &[Term]) -> Vec<Term> {
    let (_timer, mut lemmas) = (cx.stats.time(Phase::Shrink), Vec::new());
    for (predicate, &body) in bodies.iter().enumerate() {
        let pool = &mut cx.pool;
        let body = pool.simplify(body);
        let conjuncts = pool
            .flatten(Op::And, &[body])
            .into_iter()
            .map(|conjunct| pool.without_negated_junction(conjunct));
        lemmas.extend(conjuncts.map(|conjunct| (predicate, conjunct)));
    }
    let always = cx.pool.bool(true);
    lemmas.retain(|lemma| lemma.1 != always);
    lemmas.sort_by_cached_key(|lemma| cx.pool.size(lemma.1));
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
    let own = |predicate| lemmas.iter().filter(move |lemma| lemma.0 == predicate).map(|lemma| lemma.1);
    (0..bodies.len()).map(|predicate| cx.pool.and(own(predicate))).collect()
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
        let (mut needed, mut proved) = (Vec::<Lemma>::new(), None);
        while proved != Some(needed.len()) {
            let goals = proved.map(|proved| needed[proved..].to_vec());
            proved = Some(needed.len());
            for (position, clause) in self.system.clauses.iter().enumerate() {
                let pool = &mut self.cx.pool;
                let failure = match (&clause.head, &goals) {
                    _ if clause.body.is_empty() || clause.stride.is_some() => continue,
                    (None, None) => pool.bool(true),
                    (Some(head), Some(goals)) if goals.iter().any(|goal| goal.0 == head.predicate) => {
                        let goal =
                            pool.and(goals.iter().filter(|goal| goal.0 == head.predicate).map(|goal| goal.1));
                        let goal = head.apply(pool, goal);
                        pool.not(goal)
                    }
                    _ => continue,
                };
                let core = self.core(position, failure, lemmas, &needed)?;
                needed = needed.into_iter().chain(core).unique().collect();
            }
        }
        Some(lemmas.iter().copied().filter(|lemma| needed.contains(lemma)).collect())
    }

    /// Few of `lemmas` that, with the `given` ones, keep a clause from ending in `failure`.
    fn core(
        &mut self,
        position: usize,
        failure: Term,
        lemmas: &[Lemma],
        given: &[Lemma],
    ) -> Option<Vec<Lemma>> {
        let (pool, body) = (&mut self.cx.pool, &self.system.clauses[position].body);
        let uses = lemmas.iter().cartesian_product(body).filter(|(lemma, call)| lemma.0 == call.predicate);
        let uses = uses.map(|(&lemma, call)| (lemma, call.apply(pool, lemma.1)));
        let (sure, optional): (Vec<_>, Vec<_>) = uses.partition(|(lemma, _)| given.contains(lemma));
        let background = pool.and(sure.into_iter().map(|(_, premise)| premise).chain([failure]));
        let (solver, pool) = (self.solvers.of(self.cx, self.system, position), &self.cx.pool);
        solver.push();
        solver.assert(pool, background);
        // Z3's cores are seldom minimal, so the shorter lemmas get their chance first.
        let premises = optional.iter().map(|&(_, premise)| premise).collect_vec();
        let mut counts =
            [0, premises.len() / 4, premises.len()].into_iter().skip(usize::from(given.is_empty())).dedup();
        let enough = counts.find(|&count| matches!(solver.check(pool, &premises[..count]), Outcome::Unsat));
        let core = enough.map(|count| solver.core(pool, &premises[..count]));
        solver.pop();
        core.map(|core| {
            optional
                .into_iter()
                .filter(|(_, premise)| core.contains(premise))
                .map(|(lemma, _)| lemma)
                .collect()
        })
    }
}
