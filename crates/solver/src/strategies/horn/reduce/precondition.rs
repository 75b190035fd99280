//! Weakest preconditions, which carry the loop heads' invariants back to the locations between them.

use alchemist_term::{Op, Pool, Term};
use indexmap::IndexMap;
use itertools::Itertools;

use super::transition::Transition;
use crate::context::{Context, Work};

/// The few inputs of one transition are quick to eliminate, or else beyond Z3.
const ELIMINATION_WORK: Work = Work::millis(500);
/// Branches that each change what is needed still double it. The search on the whole system then goes on.
const LARGEST: usize = 100_000;

/// Where each of `transitions` that can be taken makes its formula true, if that is short enough.
///
/// A conjunct that every branch needs is written once, or a row of branches would double it each time.
pub(super) fn weakest(cx: &mut Context, transitions: &[(&Transition, Term)]) -> Option<Term> {
    let smt = cx.smt();
    let pool = &mut cx.pool;
    let mut needs = IndexMap::<Term, Vec<Term>>::new();
    for &(step, goal) in transitions {
        let closed = |pool: &mut Pool, formula| {
            let bound = pool.subterms(&[formula]).into_iter().filter(|term| step.locals.contains(term));
            let formula = pool.quantify(Op::Exists, &bound.collect_vec(), formula);
            smt.eliminate(pool, formula, ELIMINATION_WORK.z3()).map(|formula| pool.simplify(formula))
        };
        let goal = pool.simplify(goal);
        let enabled = closed(pool, step.guard)?;
        let local = pool.containing(&[goal], |term| step.locals.contains(&term));
        for conjunct in pool.flatten(Op::And, &[goal]) {
            if local.contains(&conjunct) {
                let broken = pool.not(conjunct);
                let failure = pool.and([step.guard, broken]);
                let failure = closed(pool, failure)?;
                needs.entry(pool.negate_each(failure)).or_default().push(pool.bool(true));
            } else {
                needs.entry(conjunct).or_default().push(enabled);
            }
        }
    }
    // Where a transition fails outright, anything more may be asked.
    let fatal = needs.get(&pool.bool(false)).cloned().unwrap_or_default();
    let mut groups = IndexMap::<Term, Vec<Term>>::new();
    for (conjunct, cases) in needs {
        let is_always = cases.iter().any(|&case| cases.iter().chain(&fatal).contains(&pool.negate(case)));
        let condition = if is_always { pool.bool(true) } else { pool.or(cases.into_iter().unique()) };
        groups.entry(condition).or_default().push(conjunct);
    }
    let parts = groups.into_iter().map(|(condition, conjuncts)| {
        let parts = [pool.negate_each(condition), pool.and(conjuncts)];
        pool.or(parts)
    });
    let parts = parts.collect_vec();
    let formula = pool.and(pool.flatten(Op::And, &parts));
    (pool.size(formula) <= LARGEST).then_some(formula)
}
