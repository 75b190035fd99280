//! A quick start and a quick end. An easy problem spends most of its time in page faults.

#![allow(unsafe_code, reason = "there is no safe interface for these")]

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// On Linux it stands in for the C library's `malloc` too, and so serves Z3. A search's heap is of huge
/// pages, which halves a short run, and its threads share no lock.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The first allocation comes before `main`, and so must this.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = put_off_huge_pages;

/// Whether it is we, and not our caller, who have switched huge pages off.
static IS_PUT_OFF: AtomicBool = AtomicBool::new(false);

/// A process that only reads problems and forks is better off with small pages. Its children would
/// have to copy each part of a huge one that they write to, used or not.
#[cfg(target_os = "linux")]
extern "C" fn put_off_huge_pages() {
    // SAFETY: the calls change only this process's settings, and the handler is safe after a fork.
    unsafe {
        if libc::prctl(libc::PR_GET_THP_DISABLE, 0, 0, 0, 0) == 0 {
            IS_PUT_OFF.store(libc::prctl(libc::PR_SET_THP_DISABLE, 1, 0, 0, 0) == 0, Relaxed);
            libc::pthread_atfork(None, None, Some(use_huge_pages));
        }
    }
}

/// Lets the rest of the heap be of huge pages, for a process that has work of its own.
pub extern "C" fn use_huge_pages() {
    if IS_PUT_OFF.swap(false, Relaxed) {
        // SAFETY: it changes only this process's setting.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::prctl(libc::PR_SET_THP_DISABLE, 0, 0, 0, 0)
        };
    }
}

/// Gives the heap's free pages back to the system, for a process that is about to sit idle.
pub fn release_memory() {
    // SAFETY: it changes no memory that is in use.
    unsafe { libmimalloc_sys::mi_collect(true) };
}

/// Ends the process without running Z3's destructors, which take time.
pub fn exit(status: i32) -> ! {
    let status = if std::io::stdout().flush().is_ok() { status } else { 1 };
    // SAFETY: it takes any status, and nothing is left to write.
    unsafe { libc::_exit(status) }
}
