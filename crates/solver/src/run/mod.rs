//! Runs a search: which strategies, on which threads, in a process that is watched from outside.

mod aim;
mod closest;
mod options;
mod pinned;
mod portfolio;
mod queue;
mod schedule;
mod supervisor;
mod team;
mod workers;

pub(crate) use aim::Aim;
pub use options::{Demand, Failure, Options, Stop};
pub use portfolio::Plan;
pub(crate) use supervisor::Supervisor;
