//! Who the learner talks to.

use crate::{Guard, Hypothesis, Plane, Sample};

/// Knows the target function, and answers equivalence queries.
pub trait Teacher {
    /// Samples to learn from, at least one of which `hypothesis` gets wrong; or none, to accept it.
    fn counterexamples(&mut self, hypothesis: &Hypothesis) -> Vec<Sample>;

    /// Samples that the teacher takes back in the same reply, such as outliers, by their positions in
    /// [`Learner::samples`](crate::Learner::samples). A reply with some does not accept the hypothesis.
    fn retractions(&mut self) -> Vec<usize> {
        Vec::new()
    }

    /// What the teacher gives away beyond points.
    fn hints(&self) -> &dyn Hints {
        &NoHints
    }
}

/// Leaves and guards that the learner tries before it looks for its own.
pub trait Hints {
    /// Likely leaves. The list may grow from round to round, at its end.
    fn leaves(&self) -> &[Plane];

    /// The guards that likely bound the region where `leaf` is right.
    fn guards(&self, leaf: &Plane) -> Vec<Guard>;
}

/// The paper's protocol: points and nothing else.
#[derive(Debug, Clone, Copy)]
pub struct NoHints;

impl Hints for NoHints {
    fn leaves(&self) -> &[Plane] {
        &[]
    }

    fn guards(&self, _: &Plane) -> Vec<Guard> {
        Vec::new()
    }
}
