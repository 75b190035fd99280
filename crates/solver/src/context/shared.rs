//! Counters that a forked process shares with its parent, and that outlive it.

#![allow(unsafe_code, reason = "the standard library cannot map shared memory")]

use std::alloc::{Layout, handle_alloc_error};
use std::ops::Deref;
use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

/// A type that is made of atomic integers alone.
///
/// # Safety
/// All zeros must be a valid value, and it must hold no pointer.
pub(crate) unsafe trait Atomics: Sync {}

/// A `T` that starts as zeros.
pub(crate) struct Shared<T: Atomics>(AtomicPtr<T>);

impl<T: Atomics> Default for Shared<T> {
    fn default() -> Shared<T> {
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: it asks for new memory, wherever there is room.
        let page = unsafe {
            libc::mmap(null_mut(), size_of::<T>(), access, libc::MAP_SHARED | libc::MAP_ANON, -1, 0)
        };
        if page == libc::MAP_FAILED {
            handle_alloc_error(Layout::new::<T>());
        }
        Shared(AtomicPtr::new(page.cast()))
    }
}

impl<T: Atomics> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the mapping is aligned to a page, holds a valid `T`, and lasts as long as `self`.
        unsafe { &*self.0.load(Relaxed) }
    }
}

impl<T: Atomics> Drop for Shared<T> {
    fn drop(&mut self) {
        // SAFETY: nothing borrows the mapping any more.
        unsafe { libc::munmap(self.0.load(Relaxed).cast(), size_of::<T>()) };
    }
}
