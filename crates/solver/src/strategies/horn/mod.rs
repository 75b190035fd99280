//! Invariants and Horn clauses: Z3's engine, and our own where that diverges.

mod accelerate;
mod core;
mod ice;
mod reduce;
pub(crate) mod reducing;
mod samples;
pub(crate) mod spacer;
mod system;
