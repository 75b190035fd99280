//! The body that takes the first of some leaves that satisfies the relation. Its size is their number
//! times the relation's, where every tree can be exponential, as for an order statistic.

use alchemist_learner::{Hypothesis, Plane, Sample, Space};
use alchemist_term::{Op, Pool, Term};
use indexmap::IndexSet;
use itertools::Itertools;

use crate::relation::Oracle;

pub(super) struct Cases(IndexSet<Plane>);

impl Cases {
    /// The `suggested` leaves that `hypothesis` has, if their cases are likely to be smaller than its `body`.
    pub fn if_smaller(
        pool: &Pool,
        oracle: &Oracle,
        hypothesis: &Hypothesis,
        suggested: &[Plane],
        body: Term,
    ) -> Option<Cases> {
        let leaves: IndexSet<Plane> =
            hypothesis.leaves().into_iter().filter(|it| suggested.contains(it)).cloned().collect();
        // With a leaf put in, about a quarter of the relation folds away, and the last leaf needs no test.
        let test = pool.size(oracle.relation.formula);
        let estimate = test.saturating_add((test / 4 * 3).saturating_mul(leaves.len().saturating_sub(2)));
        let is_smaller =
            oracle.relation.examples.is_empty() && !leaves.is_empty() && pool.size(body) > estimate;
        is_smaller.then_some(Cases(leaves))
    }

    pub fn body(&self, pool: &mut Pool, oracle: &Oracle) -> Term {
        let leaves = self.0.iter().map(|leaf| oracle.compiled.leaf(pool, leaf)).collect_vec();
        let body = leaves.into_iter().rev().reduce(|rest, leaf| {
            let is_right = pool.substitute(oracle.relation.formula, [(oracle.relation.output, leaf)]);
            pool.app(Op::Ite, &[is_right, leaf, rest])
        });
        body.expect("there is a leaf")
    }

    /// Adds the first of `suggested` if no leaf is right on `sample`, and says whether it did.
    pub fn cover(&mut self, space: &Space, sample: &Sample, suggested: Vec<Plane>) -> bool {
        let is_covered =
            self.0.iter().any(|leaf| sample.outputs.contains(&space.output(leaf, &sample.point)));
        !is_covered && suggested.into_iter().next().is_some_and(|leaf| self.0.insert(leaf))
    }
}
