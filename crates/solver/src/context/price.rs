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

// Horn clauses.

/// A turn of one of ICE's tasks, beyond what it counts itself.
pub const ICE_TURN: Work = Work::micros(100);
/// Widening a region in one direction, and writing its bounds anew.
pub const WIDENING: Work = Work::micros(2);
/// One attribute of one state, for the tree learner.
pub const ATTRIBUTE: Work = Work::nanos(100);

// Sketches.

/// Making a hole.
pub const HOLE: Work = Work::micros(1);
/// A question to Z3, beyond what it counts itself.
pub const SKETCH_ROUND: Work = Work::micros(500);

// Search in a grammar.

/// One step of such a search: short enough to share a thread, and long enough to hide its overhead.
pub const STEP: Work = Work::millis(1);
/// A word that is copied, compared or hashed in a tight loop.
pub const CELL: Work = Work::nanos(1);
/// Seeing whether an output is one of those that a row allows.
pub const VERDICT: Work = Work::nanos(2);
/// A word that is written to memory which has not been touched before.
pub const FRESH_CELL: Work = Work::nanos(6);
/// Starting one of a kernel's loops.
pub const LOOP: Work = Work::nanos(6);
/// Looking at one entry of a table.
pub const PROBE: Work = Work::nanos(10);
/// Searching a string, or finding one among those that are known.
pub const TEXT: Work = Work::nanos(25);
/// Making something small on the heap, such as a derivation or an exact value.
pub const ALLOCATION: Work = Work::nanos(50);
/// Trying one term as an operand of all the rules that deduction goes through.
pub const OPERAND: Work = Work::nanos(60);
/// Weighing one way to split a truth table.
pub const DECOMPOSITION: Work = Work::nanos(100);
/// Setting up one goal of deduction.
pub const GOAL: Work = Work::nanos(150);
/// Entering a guard in the tree learner's table.
pub const GUARD: Work = Work::nanos(300);
/// Rewriting or compiling one subterm of the specification.
pub const SUBTERM: Work = Work::micros(1);
