//! A grammar as searches and spelling want it: indexed, with derivations and their measures.

mod derivation;
mod flat;
mod indexed;
mod rule;
mod unfold;
mod weights;

pub(crate) use derivation::{Children, Derivation, Head};
pub(crate) use flat::Scope;
pub(crate) use indexed::{IndexedGrammar, START};
pub(crate) use rule::Rule;
pub(crate) use unfold::Unfolding;
pub(crate) use weights::{Scales, Weights};
