//! Strategies that only propose witnesses. The verifier does the work of each.

pub(crate) mod contradiction;
pub(crate) mod unrealisable;
