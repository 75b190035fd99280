//! SyGuS-IF text to sort-checked problems, or a located error.

mod problem;

pub use problem::{Grammar, Logic, NonTerminal, Problem, Unknown};
