//! Invariants and Horn clauses: Z3's engine, and our own where that diverges.

mod accelerate;
mod ice;
mod invariant;
mod reduce;
mod samples;
pub(crate) mod spacer;
pub(crate) mod staged;
mod system;
