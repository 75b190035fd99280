//! A grammar as searches and spelling want it.

mod rule;
mod unfold;

pub(crate) use rule::Rule;
pub(crate) use unfold::{Unfolding, depths};
