//! What a learner is told: points, each with the outputs that are right there.

use std::ops::{Bound, RangeBounds};

use alchemist_term::Number;

/// A range of numbers that is not empty.
pub type Interval = (Bound<Number>, Bound<Number>);

/// The outputs that are right at one point: disjoint intervals, in rising order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outputs(pub Vec<Interval>);

impl Outputs {
    /// Only `value` is right.
    pub fn exactly(value: Number) -> Outputs {
        Outputs(vec![(Bound::Included(value.clone()), Bound::Included(value))])
    }

    /// Whether `value` is right.
    pub fn contains(&self, value: &Number) -> bool {
        self.0.iter().any(|interval| interval.contains(value))
    }

    /// The one right output, if there is just one. Only such points are fit for geometry.
    pub fn determined(&self) -> Option<&Number> {
        match &self.0[..] {
            [(Bound::Included(low), Bound::Included(high))] if low == high => Some(low),
            _ => None,
        }
    }
}

/// A point with the outputs that are right there.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sample {
    /// The value of each input.
    pub point: Vec<Number>,
    /// What the function may be there.
    pub outputs: Outputs,
}
