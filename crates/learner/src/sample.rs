//! What a learner is told: points, each with the outputs that are right there.

use std::cmp::Ordering::{Greater, Less};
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

    /// The one right output, if there is just one.
    pub fn determined(&self) -> Option<&Number> {
        match &self.0[..] {
            [(Bound::Included(low), Bound::Included(high))] if low == high => Some(low),
            _ => None,
        }
    }

    /// Every value from `low` to `high`, which must not be below it.
    pub fn within(low: Number, high: Number) -> Outputs {
        Outputs(vec![(Bound::Included(low), Bound::Included(high))])
    }

    /// The least and the greatest right value, or what they approach; `None` for no bound.
    pub(crate) fn hull(&self) -> (Option<&Number>, Option<&Number>) {
        (self.0.first().and_then(|first| end(&first.0)), self.0.last().and_then(|last| end(&last.1)))
    }

    /// One right value. It is chosen by an affine rule from the ends of an interval, so that where
    /// those lie on planes the choices do too.
    pub(crate) fn representative(&self, is_integer: bool) -> Number {
        use Bound::{Excluded, Included, Unbounded};
        match self.0.first() {
            Some((Included(low), Included(high))) if !is_integer && low != high => {
                (low + high) / Number::from(2)
            }
            Some((Included(end), _) | (_, Included(end))) => end.clone(),
            Some((Excluded(low), Excluded(high))) => (low + high) / Number::from(2),
            Some((Excluded(low), Unbounded)) => low + Number::ONE,
            Some((Unbounded, Excluded(high))) => high - Number::ONE,
            Some((Unbounded, Unbounded)) | None => Number::ZERO,
        }
    }

    /// The outputs that both allow, if there are any.
    pub fn intersection(&self, other: &Outputs) -> Option<Outputs> {
        let tighter = |a: &Bound<Number>, b: &Bound<Number>, inwards| match end(a).zip(end(b)) {
            Some((x, y)) if x == y => if matches!(a, Bound::Excluded(_)) { a } else { b }.clone(),
            Some((x, y)) => if x.cmp(y) == inwards { a } else { b }.clone(),
            None => if end(a).is_some() { a } else { b }.clone(),
        };
        let pairs = self.0.iter().flat_map(|a| other.0.iter().map(move |b| (a, b)));
        let overlaps = pairs.map(|(a, b)| (tighter(&a.0, &b.0, Greater), tighter(&a.1, &b.1, Less)));
        let is_inhabited = |interval: &Interval| {
            end(&interval.0)
                .zip(end(&interval.1))
                .is_none_or(|(low, high)| low < high || interval.contains(low))
        };
        Some(Outputs(overlaps.filter(is_inhabited).collect())).filter(|both| !both.0.is_empty())
    }
}

fn end(bound: &Bound<Number>) -> Option<&Number> {
    match bound {
        Bound::Included(end) | Bound::Excluded(end) => Some(end),
        Bound::Unbounded => None,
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

impl Sample {
    /// The sample that says that the function is `output` at `point`.
    pub fn exact<N: Into<Number>>(point: impl IntoIterator<Item = N>, output: N) -> Sample {
        Sample { point: point.into_iter().map(N::into).collect(), outputs: Outputs::exactly(output.into()) }
    }
}
