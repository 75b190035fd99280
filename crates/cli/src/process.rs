//! A quick start and a quick end. An easy problem spends most of its time in page faults.

#![allow(unsafe_code, reason = "there is no safe interface for these")]

use std::io::Write;

/// On Linux it stands in for the C library's `malloc` too, and so serves Z3. Its heap is of huge pages,
/// which halves a short run, and its threads share no lock.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The heap's first two megabytes are of small pages, as each fork would have to split a huge one.
/// That is settled by the first allocation, which comes before `main`.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = {
    extern "C" fn touch_heap() {
        // SAFETY: these calls change only this process's setting, and leave it as it was.
        unsafe {
            if libc::prctl(libc::PR_GET_THP_DISABLE, 0, 0, 0, 0) == 0 {
                libc::prctl(libc::PR_SET_THP_DISABLE, 1, 0, 0, 0);
                std::hint::black_box(Box::new(0u8));
                libc::prctl(libc::PR_SET_THP_DISABLE, 0, 0, 0, 0);
            }
        }
    }
    touch_heap
};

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
