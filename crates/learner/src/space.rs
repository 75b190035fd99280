//! The kind of function to learn, and what that means for its leaves and guards.

use alchemist_term::Number;

use crate::{Guard, Hypothesis, Plane, Sample};

/// The kind of function to learn.
#[derive(Debug, Clone)]
pub struct Space {
    /// For each input, whether it only takes integer values.
    pub integer_inputs: Vec<bool>,
    /// Whether the output only takes integer values. If so, the value of a leaf is rounded down.
    pub integer_output: bool,
}

impl Space {
    /// Functions from `inputs` integers to an integer.
    pub fn integers(inputs: usize) -> Space {
        Space { integer_inputs: vec![true; inputs], integer_output: true }
    }

    /// Functions from `inputs` rationals to a rational.
    pub fn rationals(inputs: usize) -> Space {
        Space { integer_inputs: vec![false; inputs], integer_output: false }
    }

    /// The output that `leaf` gives at `point`.
    #[inline]
    pub fn output(&self, leaf: &Plane, point: &[Number]) -> Number {
        let value = leaf.at(point);
        if self.integer_output { value.floor() } else { value }
    }

    /// Whether `hypothesis` is right on `sample`.
    pub fn accepts(&self, hypothesis: &Hypothesis, sample: &Sample) -> bool {
        self.is_right(hypothesis.leaf(|guard| guard.holds(&sample.point)), sample)
    }

    #[inline]
    pub(crate) fn is_right(&self, leaf: &Plane, sample: &Sample) -> bool {
        sample.outputs.contains(&self.output(leaf, &sample.point))
    }

    /// Whether `form` reads only integer inputs.
    pub(crate) fn is_integral(&self, form: &Plane) -> bool {
        form.terms().iter().all(|(input, _)| self.integer_inputs[*input])
    }

    /// The one spelling of `guard` or of its negation, so that neither is stored twice.
    pub(crate) fn canonical(&self, guard: &Guard) -> Guard {
        let falling = guard.form.terms().first().is_some_and(|(_, factor)| factor.is_negative());
        guard
            .negated()
            .filter(|_| falling)
            .as_ref()
            .unwrap_or(guard)
            .normalised(self.is_integral(&guard.form))
    }
}
