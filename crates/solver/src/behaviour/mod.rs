//! The behaviour of terms: their values on many points at once, and which values are right there.

mod cells;
mod clause;
mod compiled;
mod examples;
mod kernel;
#[cfg(test)]
mod tests;

pub(crate) use cells::{
    Cell, Cells, EMPTY_TEXT, Point, Points, all_bits, are_plain, is_specified, word_width,
};
pub(crate) use clause::{Allowed, Clause};
pub(crate) use compiled::CompiledGrammar;
pub(crate) use examples::Examples;
pub(crate) use kernel::{Kernel, uninterpreted};
