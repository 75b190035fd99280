//! Invariants and Horn clauses: Z3's engine, and our own where that diverges.

mod accelerate;
pub(crate) mod ice;
mod invariant;
mod samples;
pub(crate) mod spacer;
mod system;

pub(crate) use accelerate::{same_arguments, shifted};
pub(crate) use system::System;
