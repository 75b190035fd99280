//! Work in a forked process. A C library may crash, outgrow any limit or ignore an interrupt, and only a
//! process can be stopped whatever it does.
//!
//! The parent holds a [`Child`], and the child a [`Parent`]. The child's threads say which *task* they
//! are on, so that the parent learns which is to blame if the child is lost.

#![allow(unsafe_code, reason = "the standard library can neither fork, catch a signal, nor share memory")]

mod child;
mod limits;
mod link;
mod parent;
mod program;
mod shared;

pub use child::{Child, Event, between_forks};
pub use limits::{Limits, resident_bytes, stack_size};
pub use parent::{MOST_TASKS, Parent};
pub use program::{MOST_OUTPUT, Mishap, output};
pub use shared::SharedCounters;
