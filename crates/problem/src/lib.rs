//! What a synthesis problem asks, apart from any text and from any way to solve it.

mod grammar;
mod logic;
mod origin;

pub use grammar::{Grammar, NonTerminal, Unknown};
pub use logic::Logic;
pub use origin::Origin;
