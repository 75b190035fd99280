//! What each kind of native step counts for. The prices are estimates of its time, and only decide
//! how strategies share a thread and when they move on.

use super::Work;

/// Any turn of a strategy, so that none is free.
pub const TURN: Work = Work::nanos(100);
/// One operator of the exact evaluator.
pub const EVALUATION: Work = Work::nanos(25);

// The Alchemist loop.

/// A multiplication in the learner's geometry.
pub const PRODUCT: Work = Work::nanos(2);
/// A sample at a node of the learner's tree.
pub const SAMPLE_AT_NODE: Work = Work::nanos(12);
/// Making a point, or starting to solve a relation there.
pub const POINT: Work = Work::nanos(150);

// Sketches.

/// Making a hole.
pub const HOLE: Work = Work::micros(1);
/// A question to Z3, beyond what it counts itself.
pub const SKETCH_ROUND: Work = Work::micros(500);
