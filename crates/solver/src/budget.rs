//! The one budget of a search: its memory, and the switch that ends it, inside Z3 too.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use alchemist_smt::Interrupter;

/// Shared by all threads of one search. The thread that waits for them watches the clock, so that
/// no decision of a strategy depends on it.
#[derive(Clone)]
pub(crate) struct Budget {
    pub ended: Arc<AtomicBool>,
    contexts: Arc<Mutex<Vec<Interrupter>>>,
    reserved: Arc<AtomicUsize>,
    memory: usize,
}

impl Budget {
    /// A budget of `memory` bytes, for strategies and Z3 together.
    pub fn new(memory: usize) -> Budget {
        Budget { ended: Arc::default(), contexts: Arc::default(), reserved: Arc::default(), memory }
    }

    pub fn is_spent(&self) -> bool {
        self.ended.load(Relaxed)
    }

    /// Takes `bytes` for a strategy's tables, unless that would pass the limit.
    pub fn reserve(&self, bytes: usize) -> bool {
        let room = self.memory.saturating_sub(alchemist_smt::memory_in_use());
        self.reserved
            .fetch_update(Relaxed, Relaxed, |held| held.checked_add(bytes).filter(|&sum| sum <= room))
            .is_ok()
    }

    /// Gives back `bytes` that were reserved.
    pub fn release(&self, bytes: usize) {
        self.reserved.fetch_sub(bytes, Relaxed);
    }

    /// Has this budget interrupt a Z3 context too.
    pub fn watch(&self, context: Interrupter) {
        self.contexts.lock().expect("no holder of the lock panics").push(context);
    }

    /// Ends Z3's running checks if it has outgrown its room. Their strategies give up, and the rest go on.
    pub fn enforce_memory(&self) {
        if alchemist_smt::memory_in_use() > self.memory - self.reserved.load(Relaxed) {
            self.contexts
                .lock()
                .expect("no holder of the lock panics")
                .iter()
                .for_each(Interrupter::end_check);
        }
    }

    /// Tells every thread to stop. Repeat it until they have.
    pub fn end(&self) {
        self.ended.store(true, Relaxed);
        self.contexts.lock().expect("no holder of the lock panics").iter().for_each(Interrupter::interrupt);
    }
}
