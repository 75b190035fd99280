//! Learns guarded affine functions from points, by the Alchemist method (Saha, Garg and Madhusudan):
//! exact geometry covers the points with few planes, and a decision tree finds the guards between them.
//!
//! # Fitting samples
//!
//! [`fit`] returns a small function that is right on every sample.
//!
//! ```
//! use alchemist_learner::{Sample, Space, fit};
//!
//! // 17 an hour, and 25 an hour past the fortieth.
//! let wages = [(0, 0), (8, 136), (22, 374), (39, 663), (44, 780), (50, 930), (57, 1105), (72, 1480)];
//! let samples = wages.map(|(hours, wage)| Sample::exact([hours], wage));
//!
//! let wage = fit(Space::integers(1), samples);
//! assert_eq!(wage.leaves().len(), 2);
//! assert_eq!(wage.at(&[41.into()]), 705.into());
//! ```
//!
//! # Learning from a teacher
//!
//! [`learn`] puts one hypothesis after another to a [`Teacher`], until it has no counterexample.
//! [`Learner::round`] is one turn of that loop. A teacher that can only evaluate its target may let a
//! [`Prober`] choose the points.
//!
//! ```
//! use alchemist_learner::{Hypothesis, Number, Outputs, Prober, Sample, Space, Teacher, learn};
//!
//! /// Knows the maximum of the inputs.
//! struct Maximum(Prober);
//!
//! impl Teacher for Maximum {
//!     fn counterexamples(&mut self, hypothesis: &Hypothesis) -> Vec<Sample> {
//!         self.0.probe(hypothesis, &mut |point| point.iter().max().cloned().map(Outputs::exactly))
//!     }
//! }
//!
//! let space = Space::integers(3);
//! let maximum = learn(space.clone(), &mut Maximum(Prober::new(space)));
//! assert_eq!(maximum.leaves().len(), 3);
//! assert_eq!(maximum.at(&[-5, 70_000, 69_999].map(Number::from)), 70_000.into());
//! ```

mod basis;
mod cloud;
mod decision;
mod effort;
mod guards;
mod hull;
mod learner;
mod list;
mod planes;
mod probe;
mod sample;
mod simple;
mod simplex;
mod size;
mod space;
mod table;
mod teacher;
pub mod tree;

pub use alchemist_term::{Number, Relation};
pub use decision::{Decision, Literal};
pub use hull::Hull;
pub use learner::Learner;
pub use probe::{Oracle, Prober};
pub use sample::{Interval, Outputs, Sample};
pub use space::Space;
pub use table::{Column, Label, Part, Shape, Table};
pub use teacher::{Hints, NoHints, Teacher};

use alchemist_term::{Comparison, Linear};

/// An affine function of the inputs, which are numbered from 0.
pub type Plane = Linear<usize>;

/// A linear comparison of the inputs.
pub type Guard = Comparison<usize>;

/// A guarded affine function.
pub type Hypothesis = Decision<Guard, Plane>;

impl Hypothesis {
    /// The value at `point`, before any rounding to an integer.
    pub fn at(&self, point: &[Number]) -> Number {
        self.leaf(|guard| guard.holds(point)).at(point)
    }
}

/// A small function that is right on all `samples`, provided that those at one point agree.
pub fn fit(space: Space, samples: impl IntoIterator<Item = Sample>) -> Hypothesis {
    let mut learner = Learner::new(space);
    learner.extend(samples);
    learner.hypothesis(&NoHints)
}

/// The first hypothesis that `teacher` accepts.
pub fn learn(space: Space, teacher: &mut dyn Teacher) -> Hypothesis {
    let mut learner = Learner::new(space);
    loop {
        if let Some(accepted) = learner.round(teacher) {
            return accepted;
        }
    }
}
