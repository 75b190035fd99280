//! Runs a search: which strategies, on which threads, in a process that is watched from outside.

mod closest;
mod options;
mod portfolio;
mod queue;
mod schedule;
mod supervisor;
mod team;
mod workers;

pub use options::{Demand, Failure, Options, Stop};
pub use portfolio::Plan;
pub(crate) use supervisor::Supervisor;
