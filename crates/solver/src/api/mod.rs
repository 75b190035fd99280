//! What callers use: a solver, its searches, and a session over a script's text.

mod check;
mod consult;
mod pursuit;
mod search;
mod session;
mod solver;

pub use search::{Canceller, Search};
pub use session::{Reply, Session, respond};
pub use solver::{Response, Solver};
