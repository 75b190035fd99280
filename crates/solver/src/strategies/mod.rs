//! The ways to search. None knows of another, of threads, or of what is printed.

pub(crate) mod alchemist;
pub(crate) mod circuit;
pub(crate) mod enumerative;
pub(crate) mod horn;
pub(crate) mod infeasible;
pub(crate) mod sketch;
pub(crate) mod stochastic;
pub(crate) mod variants;
