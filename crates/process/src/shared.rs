//! Counters that a forked process shares with its parent, and that outlive it.

use std::alloc::{Layout, handle_alloc_error};
use std::ops::Deref;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicU64, Ordering::Relaxed};

/// `N` counters, which start at 0.
#[derive(Debug)]
pub struct SharedCounters<const N: usize>(AtomicPtr<[AtomicU64; N]>);

impl<const N: usize> Default for SharedCounters<N> {
    fn default() -> Self {
        let layout = Layout::new::<[AtomicU64; N]>();
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: it asks for new memory, wherever there is room.
        let page = unsafe {
            libc::mmap(null_mut(), layout.size(), access, libc::MAP_SHARED | libc::MAP_ANON, -1, 0)
        };
        if page == libc::MAP_FAILED {
            handle_alloc_error(layout);
        }
        SharedCounters(AtomicPtr::new(page.cast()))
    }
}

impl<const N: usize> Deref for SharedCounters<N> {
    type Target = [AtomicU64; N];

    fn deref(&self) -> &[AtomicU64; N] {
        // SAFETY: the mapping is aligned to a page, starts as zeros, and lasts as long as `self`.
        unsafe { &*self.0.load(Relaxed) }
    }
}

impl<const N: usize> Drop for SharedCounters<N> {
    fn drop(&mut self) {
        // SAFETY: nothing borrows the mapping any more.
        unsafe { libc::munmap(self.0.load(Relaxed).cast(), size_of::<[AtomicU64; N]>()) };
    }
}
