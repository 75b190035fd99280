//! A hypothesis as a flat list of pieces, of which the first that applies counts.

use std::ops::Bound::{self, Excluded, Included, Unbounded};

use alchemist_learner::{Decision, Guard, Hypothesis, Literal, Plane};
use alchemist_term::{Number, Relation};

/// A statement about a sum of multiples of inputs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Condition {
    Between(Bound<Number>, Plane, Bound<Number>),
    Equal(Plane, Number),
    Unequal(Plane, Number),
}

pub(crate) struct Piece<'a> {
    pub plane: &'a Plane,
    pub conditions: Vec<Condition>,
    /// Whether the conditions overlap those of an earlier piece, which then has priority.
    pub yields: bool,
    /// The number of coefficients in the test that is nearest to it.
    pub nearest_test: usize,
}

/// The pieces of `hypothesis`. Along any one sum they rise.
pub(crate) fn pieces(hypothesis: &Hypothesis) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut waiting = vec![(hypothesis, Vec::new(), false, 0)];
    while let Some((node, conditions, yields, nearest_test)) = waiting.pop() {
        let (test, then, otherwise) = match node {
            Decision::Leaf(plane) => {
                pieces.push(Piece { plane, conditions, yields, nearest_test });
                continue;
            }
            Decision::Branch { test, then, otherwise } => (test, &**then, &**otherwise),
        };
        let size = test.iter().map(|literal| literal.guard.form.terms().len()).sum();
        if let [Literal { guard, positive }] = &test[..] {
            for holds in [false, true] {
                let side = if holds == *positive { then } else { otherwise };
                waiting.push((side, narrowed(conditions.clone(), guard, holds), yields, size));
            }
        } else {
            let inside = test.iter().fold(conditions.clone(), |so_far, literal| {
                narrowed(so_far, &literal.guard, literal.positive)
            });
            waiting.extend([(otherwise, conditions, true, size), (then, inside, yields, size)]);
        }
    }
    pieces
}

/// `conditions`, and that `guard` has the truth `holds`. Bounds on one sum make one condition.
fn narrowed(mut conditions: Vec<Condition>, guard: &Guard, holds: bool) -> Vec<Condition> {
    let threshold = -&guard.form.constant;
    let sum = guard.form.shifted(&threshold);
    if guard.relation == Relation::Eq {
        conditions.push(if holds {
            Condition::Equal(sum, threshold)
        } else {
            Condition::Unequal(sum, threshold)
        });
        return conditions;
    }
    let known =
        conditions.iter().position(|known| matches!(known, Condition::Between(_, other, _) if *other == sum));
    let position = known.unwrap_or_else(|| {
        conditions.push(Condition::Between(Unbounded, sum, Unbounded));
        conditions.len() - 1
    });
    if let Condition::Between(low, sum, high) = &mut conditions[position] {
        let end = if holds { &mut *high } else { &mut *low };
        let is_implied = match &*end {
            Included(old) | Excluded(old) if *old == threshold => matches!(end, Excluded(_)),
            Included(old) | Excluded(old) => (*old < threshold) == holds,
            Unbounded => false,
        };
        if !is_implied {
            *end = if (guard.relation == Relation::Le) == holds {
                Included(threshold)
            } else {
                Excluded(threshold)
            };
        }
        if let (Included(low), Included(high)) = (low, high)
            && low == high
        {
            conditions[position] = Condition::Equal(sum.clone(), low.clone());
        }
    }
    conditions
}

/// The position among `pieces` of the one that has this very `leaf`, and not merely an equal one.
pub(crate) fn position(pieces: &[Piece], leaf: &Plane) -> usize {
    pieces
        .iter()
        .position(|piece| std::ptr::eq(piece.plane, leaf))
        .expect("the leaf is of the same hypothesis")
}

impl Piece<'_> {
    /// The numbers in its plane, and so the rows that it takes to define that.
    pub fn parameters(&self) -> usize {
        (self.plane.terms().len() + usize::from(!self.plane.constant.is_zero())).max(1)
    }
}
