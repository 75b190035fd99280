//! What a body may look like, and how to make it look so.

mod derive;
mod logic;
mod spell;
mod split;

pub(crate) use derive::derives;
pub(crate) use logic::{is_in_logic, is_linear};
pub(crate) use spell::Speller;
