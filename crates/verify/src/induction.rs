//! A bounded attempt at a proof by induction, for claims about recursive functions.
//!
//! If a claim fails, it fails at a valuation where one chosen variable is as low as it can be. There it may
//! be assumed at any valuation where that variable is lower. Which of those to assume is only a guess.

use alchemist_smt::Outcome;
use alchemist_term::{Number, Op, Pool, Sort, Term};
use itertools::Itertools;

use crate::unfolding::{MOST_ROUNDS, unfolded};
use crate::{Verdict, Verifier};

/// Each hypothesis brings calls of its own to unfold.
const MOST_HYPOTHESES: usize = 8;

/// A step of an induction seldom needs more rounds of unfolding, and most faults show within them.
const FEW_ROUNDS: usize = 3;
/// What one unfolding may take, which is about a second.
const MOST_WORK: u64 = 10_000_000;

/// Terms for some variables.
type Substitution = Vec<(Term, Term)>;

impl Verifier {
    /// Proves `claim`, which calls recursive functions, or gives the verdict that stands in the way.
    pub(crate) fn prove_recursive(
        &mut self,
        pool: &mut Pool,
        claim: Term,
        limit: u64,
    ) -> Result<(), Verdict> {
        let limit = limit.min(MOST_WORK);
        let violation = pool.not(claim);
        let mut outcome = self.unfold(pool, violation, FEW_ROUNDS, limit);
        if let Outcome::Unknown = outcome {
            let is_proved = self.is_inductive(pool, claim, limit);
            outcome =
                if is_proved { Outcome::Unsat } else { self.unfold(pool, violation, MOST_ROUNDS, limit) };
        }
        match outcome {
            Outcome::Unsat => Ok(()),
            Outcome::Sat(model) => Err(Verdict::Refuted(model.values(pool, &self.spec.variables).into())),
            Outcome::Unknown => Err(Verdict::Inconclusive),
        }
    }

    /// Whether induction proves `claim`, as a whole or else conjunct by conjunct.
    fn is_inductive(&mut self, pool: &mut Pool, claim: Term, limit: u64) -> bool {
        let claim = pool.simplify(claim);
        let conjuncts = pool.flatten(Op::And, &[claim]);
        self.by_induction(pool, claim, limit)
            || conjuncts.len() > 1
                && conjuncts.into_iter().all(|conjunct| {
                    self.follows(pool, &[], conjunct, limit) || self.by_induction(pool, conjunct, limit)
                })
    }

    fn by_induction(&mut self, pool: &mut Pool, claim: Term, limit: u64) -> bool {
        let guesses = recursions(pool, claim);
        let floor = -crate::termination::largest_constant(pool, claim);
        pool.free_variables(&[claim]).into_iter().any(|variable| {
            let mut hypotheses = Vec::new();
            for substitution in guesses.iter().cloned().chain(predecessors(pool, variable)).unique() {
                let Some(&(_, lower)) = substitution.iter().find(|pair| pair.0 == variable) else { continue };
                let is_lower = pool.is_below(lower, variable, &floor);
                if is_lower != pool.bool(false) && hypotheses.len() < MOST_HYPOTHESES {
                    let (variables, terms): (Vec<Term>, Vec<Term>) = substitution.into_iter().unzip();
                    let instance = pool.substitute_reducing(claim, &variables, &terms);
                    hypotheses.push(pool.app(Op::Implies, &[is_lower, instance]));
                }
            }
            !hypotheses.is_empty() && self.follows(pool, &hypotheses, claim, limit)
        })
    }

    fn follows(&mut self, pool: &mut Pool, hypotheses: &[Term], claim: Term, limit: u64) -> bool {
        let violation = pool.not(claim);
        let formula = pool.and(hypotheses.iter().copied().chain([violation]));
        matches!(self.unfold(pool, formula, FEW_ROUNDS, limit), Outcome::Unsat)
    }
}

/// For each call in `claim`, what its own recursive calls have where it has variables.
fn recursions(pool: &mut Pool, claim: Term) -> Vec<Substitution> {
    let mut substitutions = Vec::new();
    for (call, _) in pool.reached_calls(claim) {
        let meaning = unfolded(pool, call);
        for (inner, _) in pool.reached_calls(meaning) {
            if pool.op(inner) == pool.op(call) {
                let pairs = pool.args(call).iter().copied().zip(pool.args(inner).iter().copied());
                let changed = pairs.filter(|&(old, new)| pool.is_variable(old) && old != new);
                substitutions.push(changed.unique_by(|pair| pair.0).collect());
            }
        }
    }
    substitutions
}

/// What structural induction puts in for `variable`.
fn predecessors(pool: &mut Pool, variable: Term) -> Vec<Substitution> {
    let sort = pool.sort(variable);
    let mut terms = Vec::new();
    if let Sort::Declared(datatype) = sort {
        for id in pool.constructors(datatype).to_vec() {
            for field in pool.constructor(id).fields.clone().iter().positions(|field| field.1 == sort) {
                terms.push(pool.app(Op::Field(id, field as u32), &[variable]));
            }
        }
    } else if sort == Sort::Int {
        let one = pool.number(Number::ONE, sort);
        let previous = pool.app(Op::Sub, &[variable, one]);
        terms.push(pool.simplify(previous));
    }
    terms.into_iter().map(|term| vec![(variable, term)]).collect()
}
