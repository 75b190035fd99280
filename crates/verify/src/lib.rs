//! The rule on answers: only this crate can make an [`Answer`], and it trusts no search.
//!
//! A [`Verifier`] proves a solution as it is printed, and checks a [`Witness`] from scratch. It rests
//! on the terms, the reader and Z3, and on nothing that a strategy has written.

mod admit;
mod answer;
mod behaviours;
mod conditions;
mod counterexample;
mod derivations;
mod derive;
mod induction;
mod judge;
mod rule;
mod termination;
mod trace;
mod truth_tables;
mod unfolding;
mod verifier;
mod witness;

pub use answer::{Answer, Seal, Sealed};
pub use derive::derives;
pub use judge::Judgement;
pub use trace::{Inference, Stretch};
pub use verifier::{Verdict, Verifier, are_few};
pub use witness::{Argument, Instance, Witness};
