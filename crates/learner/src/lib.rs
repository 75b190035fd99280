//! Learns guarded affine functions from points.

mod decision;
mod learner;
mod list;
mod sample;
mod size;
mod table;
mod teacher;
pub mod tree;

pub use decision::{Decision, Literal};
pub use learner::{Learner, Space};
pub use sample::{Interval, Outputs, Sample};
pub use table::{Column, Label, Part, Shape, Table};
pub use teacher::{Hints, NoHints, Teacher};

use alchemist_term::{Comparison, Linear, Number};

/// An affine function of the inputs, which are numbered from 0.
pub type Plane = Linear<usize>;

/// A linear comparison of the inputs.
pub type Guard = Comparison<usize>;

/// A guarded affine function.
pub type Hypothesis = Decision<Guard, Plane>;

impl Hypothesis {
    /// The output at `point`.
    pub fn at(&self, point: &[Number]) -> Number {
        self.leaf(|guard| guard.holds(point)).at(point)
    }
}
