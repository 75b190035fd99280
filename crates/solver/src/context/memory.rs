//! The room for strategies' tables. One that finds no more can still use what it has, whereas the
//! process is ended if it outgrows the limit.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The program's own code and stacks, and the terms of a usual problem.
const OVERHEAD: usize = 24 << 20;

/// Some of a search's memory, until it is dropped.
pub(crate) struct Allowance {
    bytes: usize,
    /// What all allowances hold together, and the total up to which this one may grow.
    total: Arc<AtomicUsize>,
    pub limit: usize,
}

impl Allowance {
    /// The first allowance of a search that may use `limit` bytes.
    pub fn new(limit: usize) -> Allowance {
        Allowance { bytes: 0, total: Arc::default(), limit }
    }

    /// An empty allowance from the same memory.
    pub fn another(&self) -> Allowance {
        Allowance { bytes: 0, total: self.total.clone(), limit: self.limit }
    }

    /// Makes it at least `bytes`, and says whether there was room for that beside Z3.
    pub fn grow_to(&mut self, bytes: usize) -> bool {
        let more = bytes.saturating_sub(self.bytes);
        let room = || self.limit.saturating_sub(OVERHEAD + alchemist_smt::memory_in_use());
        if more > 0 && self.total.load(Relaxed).saturating_add(more) > room() {
            return false;
        }
        self.total.fetch_add(more, Relaxed);
        self.bytes += more;
        true
    }
}

impl Drop for Allowance {
    fn drop(&mut self) {
        self.total.fetch_sub(self.bytes, Relaxed);
    }
}
