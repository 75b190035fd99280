//! How hard the learner may search.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use fastrand::Rng;

/// Seeded chance, a count of the work done, and a way to be stopped. No clock is read, so the same
/// samples always give the same hypothesis.
#[derive(Debug, Clone)]
pub(crate) struct Effort {
    pub rng: Rng,
    /// Roughly the multiplications made so far.
    pub work: usize,
    /// The work at which to give up.
    pub limit: usize,
    pub cancel: Arc<AtomicBool>,
}

impl Effort {
    pub fn new() -> Effort {
        Effort { rng: Rng::with_seed(0), work: 0, limit: usize::MAX, cancel: Arc::default() }
    }

    pub fn is_cancelled(&self) -> bool {
        self.work > self.limit || self.cancel.load(Ordering::Relaxed)
    }

    /// At most `count` of `rows`, in random order.
    pub fn some_of(&mut self, rows: impl Iterator<Item = usize>, count: usize) -> Vec<usize> {
        let mut rows: Vec<usize> = rows.collect();
        self.rng.shuffle(&mut rows);
        rows.truncate(count);
        rows
    }
}
