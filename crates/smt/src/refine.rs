//! Abstraction refinement: a model is held against what its [stand-ins](crate::encode) mean, and each value that it
//! has wrong becomes a lemma.

use alchemist_term::{Pool, Term, Value, apply};
use rustc_hash::FxHashSet;
use z3_sys::Z3_ast;

use crate::{Model, Outcome, Solver};

/// A model that lemmas can mend is nearly always found in a few rounds, and a proof seldom comes of more.
const MOST_ROUNDS: usize = 24;

/// What to do about a model.
#[derive(Default)]
pub(crate) struct Refinement {
    /// True formulas that rule it out.
    pub lemmas: Vec<Z3_ast>,
    /// Assumptions that keep the next model close to it. Left free, Z3 would move to where the lemmas say nothing.
    pub hints: Vec<Z3_ast>,
}

impl Solver {
    /// Whether `formulas`, which have been asserted or are the `assumptions`, have a true model.
    pub(crate) fn refine(
        &mut self,
        pool: &Pool,
        formulas: &[Term],
        assumptions: &[Z3_ast],
    ) -> Option<Outcome> {
        let smt = self.smt.clone();
        let mut loose = pool.subterms(formulas);
        let lemmas: Vec<Z3_ast> = smt.with_writer(pool, |writer| {
            let encodings = &writer.known.encodings;
            let lemmas =
                loose.iter().filter_map(|term| encodings.lemmas.get(term)).flatten().copied().collect();
            loose.retain(|term| encodings.loose.contains(term));
            lemmas
        });
        self.assert_lemmas(&lemmas)?;
        let end = smt.work().saturating_add(self.limit);
        let mut hints = Vec::new();
        for _ in 0..MOST_ROUNDS {
            match self.decide(&[assumptions, &hints].concat()) {
                Outcome::Sat(model) if loose.is_empty() => return Some(Outcome::Sat(model)),
                Outcome::Sat(_) if is_quantified(pool, formulas, &loose) => return None,
                Outcome::Sat(model) => {
                    let Some(refinement) = model.refinement(pool, &loose)? else {
                        return Some(Outcome::Sat(model));
                    };
                    self.assert_lemmas(&refinement.lemmas)?;
                    hints = refinement.hints;
                }
                outcome if hints.is_empty() => return Some(outcome),
                _ => hints.clear(),
            }
            if smt.work() >= end {
                break;
            }
        }
        None
    }
}

/// Whether one of `terms` reads a variable that is bound in `formulas`, so that no one value settles it.
fn is_quantified(pool: &Pool, formulas: &[Term], terms: &[Term]) -> bool {
    let binders = pool.subterms(formulas).into_iter().filter(|&term| pool.op(term).is_binder());
    let bound: FxHashSet<Term> =
        binders.flat_map(|term| pool.args(term).iter().rev().skip(1)).copied().collect();
    !bound.is_empty() && !pool.containing(terms, |term| bound.contains(&term)).is_empty()
}

impl Model {
    /// What is wrong with the values of the `loose` terms, if anything. `None` if that cannot be told.
    fn refinement(&self, pool: &Pool, loose: &[Term]) -> Option<Option<Refinement>> {
        let mut refinement = Refinement::default();
        // The terms that this model has wrong, and those above them, which must wait for the next.
        let mut spoilt = FxHashSet::default();
        for term in pool.subterms(loose) {
            let is_spoilt = pool.args(term).iter().any(|arg| spoilt.contains(arg))
                || loose.contains(&term) && !self.is_true_to(pool, term, &mut refinement)?;
            if is_spoilt {
                spoilt.insert(term);
            }
        }
        Some((!spoilt.is_empty()).then_some(refinement))
    }

    /// Whether `term` has the value that its operator gives on those of its arguments.
    fn is_true_to(&self, pool: &Pool, term: Term, refinement: &mut Refinement) -> Option<bool> {
        let (op, args) = (pool.op(term), pool.args(term));
        let values = self.values(pool, args);
        let truth = apply(op, values.iter());
        let is_true = truth.same(&self.value(pool, term))?;
        self.smt.with_writer(pool, |writer| {
            let c = writer.c;
            let mut equation = |term: Term, value: &Value| {
                let constant = writer.constant(value, pool.sort(term))?;
                z3!(Z3_mk_eq(c, writer.written(term), constant))
            };
            let premises = args.iter().zip(&values).map(|(&arg, value)| equation(arg, value));
            let premises: Vec<Z3_ast> = premises.collect::<Option<_>>()?;
            let premise = z3!(Z3_mk_and(c, premises.len() as u32, premises.as_ptr()))?;
            refinement.lemmas.push(z3!(Z3_mk_implies(c, premise, equation(term, &truth)?))?);
            refinement.hints.push(premise);
            Some(is_true)
        })
    }
}
