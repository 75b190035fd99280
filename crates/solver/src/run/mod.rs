//! Runs a search: which strategies, on which threads, in a process that is watched from outside.

mod closest;
mod options;
mod portfolio;
mod process;
mod queue;
mod schedule;
mod supervisor;
mod team;
mod workers;

pub use options::{Demand, Options, Stop};
pub use portfolio::Plan;
pub(crate) use process::{Child, Event, Limits, resident_bytes, stack_size};
pub(crate) use supervisor::Supervisor;
