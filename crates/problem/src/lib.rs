//! What a synthesis problem asks, apart from any text and from any way to solve it.
//!
//! A [`Spec`] is made once from a problem's [`Statement`], with its [`Shape`], and never changes.

mod background;
mod collection;
mod conditions;
mod default;
mod float;
mod grammar;
mod horn;
mod logic;
mod origin;
mod recursion;
mod shape;
mod spec;
mod weight;

pub use background::{Background, tabulate};
pub use conditions::{Conditions, Direction, Objectives};
pub use default::constants;
pub use grammar::{Grammar, NonTerminal, Unknown};
pub use horn::{Call, Implication};
pub use logic::Logic;
pub use origin::Origin;
pub use shape::Shape;
pub use spec::{Spec, Statement, Valuation};
pub use weight::{Weight, WeightTable};
