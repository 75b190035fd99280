//! Solves SyGuS problems, and proves each answer before it gives it.
//!
//! [`respond`] goes from a script's text to the text of its responses:
//!
//! ```
//! let text = "(synth-fun double ((n Int)) Int)
//!             (declare-var k Int)
//!             (constraint (= (- (double k) k) k))
//!             (check-synth)";
//! let response = alchemist_solver::respond(text, Default::default())?;
//! assert_eq!(response, "(\n(define-fun double ((n Int)) Int (* 2 n))\n)\n");
//! # Ok::<(), alchemist_solver::Error>(())
//! ```
//!
//! A [`Session`] does so as the text comes. A [`Solver`] takes parsed problems, and also checks
//! other solvers' answers. A [`Search`] can be resumed after an answer, and cancelled.
//!
//! Each search runs in a forked process, so that nothing in it can end or outgrow the caller's.

// From the bottom layer to the top. No module imports a later one.
mod sample;

mod context;

mod grammar;

mod behaviour;
mod relaxation;
mod residual;
mod restate;

mod relation;

mod finish;
mod strategies;

mod run;

mod oracles;

mod api;

pub use alchemist_parser::Error;
pub use alchemist_smt::{load as load_z3, version as z3_version};
pub use alchemist_verify::{Answer, Judgement};
pub use api::{Canceller, Reply, Response, Search, Session, Solver, respond};
pub use context::{Count, Stats};
pub use run::{Demand, Failure, Options, Plan, Stop};
