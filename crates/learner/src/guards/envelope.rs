//! Functions that are the greatest or the least of their leaves.
//!
//! Their guards follow from the leaves, so a handful of samples is enough, where any search for
//! guards would find a shorter one that fits them by chance.

use alchemist_term::{Number, Relation};
use fixedbitset::FixedBitSet;

use crate::basis::{Basis, Growth};
use crate::cloud::Cloud;
use crate::{Decision, Guard, Hypothesis, Literal, Plane};

/// The maximum or the minimum of `planes`, if that is right on `rows` and needs all its comparisons.
pub(super) fn learn(cloud: &Cloud, rows: &FixedBitSet, planes: &[Plane]) -> Option<Hypothesis> {
    let (last, others) = planes.split_last()?;
    // Leaves fitted to rounded outputs meet a little off the true guards.
    if rows.minimum().is_some_and(|row| cloud.is_rounded(row)) || !are_independent(cloud, last, others) {
        return None;
    }
    let mut envelopes = [Number::ONE, -Number::ONE].into_iter().map(|sign| {
        let beats = |plane: &Plane, rival: &Plane| {
            let guard = Guard { form: &(rival - plane) * &sign, relation: Relation::Le };
            Literal { guard: guard.normalised(cloud.space.is_integral(&guard.form)), positive: true }
        };
        others.iter().enumerate().rfold(Decision::Leaf(last.clone()), |rest, (place, plane)| {
            let test = planes[place + 1..].iter().map(|rival| beats(plane, rival)).collect();
            Decision::branch(test, Decision::Leaf(plane.clone()), rest)
        })
    });
    envelopes.find(|envelope| rows.ones().all(|row| cloud.space.accepts(envelope, &cloud.samples[row])))
}

/// Whether the planes can be in any order of height, so that no comparison implies another.
fn are_independent(cloud: &Cloud, base: &Plane, others: &[Plane]) -> bool {
    let mut basis = Basis::default();
    others.iter().all(|plane| {
        let difference = plane - base;
        let slopes =
            (0..=cloud.inputs()).map(|input| difference.coefficient(input).cloned().unwrap_or_default());
        basis.insert(slopes) == Growth::Independent
    })
}
