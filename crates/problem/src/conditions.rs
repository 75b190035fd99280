//! What is asked of a solution besides making a formula valid.
//!
//! Most strategies know nothing of it. They solve a weaker problem, and the verifier holds them to the rest.

use alchemist_term::{Op, Pool, Term};
use itertools::Itertools;

use crate::{Origin, Shape, Spec, Weight};

/// Each instance slows Z3 down, and none is needed for soundness.
const MOST_MATCHES: usize = 256;

/// The side conditions of a problem.
#[derive(Debug, Clone, Default)]
pub struct Conditions {
    /// The weight symbols that have been named.
    pub weights: Vec<Weight>,
    /// The conjuncts that read one. A specification has them here, and not in its formula.
    pub weighted: Vec<Term>,
    /// Formulas that must each hold at some values of their variables: that an abduct is consistent, or
    /// that a solution differs from an earlier one.
    pub possibilities: Vec<Term>,
    /// What `optimize-synth` asks about.
    pub objectives: Option<Objectives>,
    /// The bodies of earlier solutions. They ask nothing, but are a place to start from.
    pub earlier: Vec<Vec<Term>>,
}

/// The terms whose values come with a solution, and by which one solution is better than another.
#[derive(Debug, Clone)]
pub struct Objectives {
    /// Each has no variable. One without a direction is only reported.
    pub terms: Vec<(Term, Option<Direction>)>,
    /// Whether the first term that differs decides. If not, a better solution is worse in none (Pareto's order).
    pub is_lexicographic: bool,
    /// The command.
    pub origin: Origin,
}

/// Which values of a number are preferred.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// Lesser ones.
    Min,
    /// Greater ones.
    Max,
}

impl Direction {
    /// That `term` is at least as good as `bound`.
    pub fn reaches(self, pool: &mut Pool, term: Term, bound: Term) -> Term {
        pool.app(if self == Direction::Max { Op::Ge } else { Op::Le }, &[term, bound])
    }

    /// That it is better.
    pub fn passes(self, pool: &mut Pool, term: Term, bound: Term) -> Term {
        pool.app(if self == Direction::Max { Op::Gt } else { Op::Lt }, &[term, bound])
    }
}

impl Objectives {
    /// The terms that have a direction.
    pub fn directed(&self) -> impl Iterator<Item = (Term, Direction)> {
        self.terms.iter().filter_map(|&(term, direction)| Some((term, direction?)))
    }
}

impl Conditions {
    /// Whether a search has nothing to heed in them.
    pub fn is_empty(&self) -> bool {
        self.weighted.is_empty() && self.possibilities.is_empty() && self.earlier.is_empty()
    }

    /// The position of the weight whose symbol is `op`.
    pub fn weight(&self, op: Op) -> Option<usize> {
        self.weights.iter().position(|weight| op == Op::Call(weight.symbol))
    }

    /// The objectives' terms.
    pub fn reported(&self) -> Vec<Term> {
        self.objectives.iter().flat_map(|objectives| &objectives.terms).map(|it| it.0).collect()
    }
}

impl Spec {
    /// Takes on `conditions`, with their terms as the formula has its own, and moves the weighted conjuncts there.
    pub(crate) fn impose(&mut self, pool: &mut Pool, mut conditions: Conditions) {
        let objectives = conditions.objectives.iter_mut().flat_map(|it| &mut it.terms).map(|it| &mut it.0);
        for term in conditions.possibilities.iter_mut().chain(objectives) {
            let expanded = pool.inline(*term);
            *term = pool.substitute(expanded, self.background.constants.iter().copied());
        }
        if !conditions.weights.is_empty() {
            let weighted = pool.containing(&self.conjuncts, |it| conditions.weight(pool.op(it)).is_some());
            for conjunct in self.conjuncts.iter_mut().filter(|conjunct| weighted.contains(conjunct)) {
                conditions.weighted.push(std::mem::replace(conjunct, pool.bool(true)));
            }
        }
        if !conditions.weighted.is_empty() {
            self.formula = pool.and(self.conjuncts.iter().copied());
        }
        let read = pool.subterms(&[conditions.reported(), conditions.weighted.clone()].concat());
        let read = read.into_iter().map(|term| pool.op(term)).collect_vec();
        conditions.weights.retain(|weight| read.contains(&Op::Call(weight.symbol)));
        self.conditions = conditions;
    }

    /// Instances of the conjuncts that have the calls in `terms`, as far as putting arguments in for variables can.
    pub fn matching_instances(&self, pool: &mut Pool, terms: &[Term]) -> Vec<Term> {
        let mut targets = terms.iter().flat_map(|&term| self.calls(pool, term)).unique().collect_vec();
        // A binder of the conjunct could capture a variable that is bound in `terms`.
        let free = pool.free_variables(terms);
        targets.retain(|&target| pool.free_variables(&[target]).iter().all(|it| free.contains(it)));
        let mut instances = Vec::new();
        for &conjunct in &self.conjuncts {
            for (call, &target) in self.calls(pool, conjunct).into_iter().cartesian_product(&targets) {
                let pairs = pool.args(call).iter().copied().zip(pool.args(target).iter().copied());
                let bindings = pairs.filter(|(arg, _)| self.variables.contains(arg)).collect_vec();
                if pool.op(call) == pool.op(target) && !bindings.is_empty() && instances.len() < MOST_MATCHES
                {
                    instances.push(pool.substitute(conjunct, bindings));
                }
            }
        }
        instances
    }

    /// The specification that has the ground formulas `pins` in the place of its conditions.
    pub fn pinned(&self, pool: &mut Pool, pins: &[Term]) -> Spec {
        let mut spec = Spec { conditions: Conditions::default(), shape: Shape::default(), ..self.clone() };
        spec.formula = pool.and([self.formula].into_iter().chain(pins.iter().copied()));
        spec.conjuncts.extend(pins);
        spec.sources.resize(spec.conjuncts.len(), None);
        spec.shape = Shape::of(pool, &spec);
        spec
    }
}
