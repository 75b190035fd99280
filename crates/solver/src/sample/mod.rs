//! Values and valuations, drawn one way for everyone.

mod float;
mod valuations;
mod values;

pub(crate) use valuations::{bits, neighbours, tests};
pub(crate) use values::{Sampler, largest_constant};
