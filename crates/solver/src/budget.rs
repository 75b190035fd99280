//! The one switch that ends a search, inside Z3 too.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use alchemist_smt::Interrupter;

/// Shared by all threads of one search. The thread that waits for them watches the clock, so that
/// no decision of a strategy depends on it.
#[derive(Clone, Default)]
pub(crate) struct Budget {
    pub ended: Arc<AtomicBool>,
    contexts: Arc<Mutex<Vec<Interrupter>>>,
}

impl Budget {
    pub fn is_spent(&self) -> bool {
        self.ended.load(Ordering::Relaxed)
    }

    /// Has [`end`](Budget::end) interrupt a Z3 context too.
    pub fn watch(&self, context: Interrupter) {
        self.contexts.lock().expect("no holder of the lock panics").push(context);
    }

    /// Tells every thread to stop. Repeat it until they have.
    pub fn end(&self) {
        self.ended.store(true, Ordering::Relaxed);
        self.contexts.lock().expect("no holder of the lock panics").iter().for_each(Interrupter::interrupt);
    }
}
