//! A quick start and a quick end. An easy problem spends most of its time in page faults.

#![allow(unsafe_code, reason = "the C library has no safe interface for these")]

use std::io::Write;

/// Keeps all allocations, Z3's too, on one padded heap of huge pages. That halves a short run.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn tune_heap() {
    const PAD: usize = 64 << 20;
    const PAGE: usize = 4096;
    // SAFETY: no other thread runs yet. The settings and the advice change no memory's contents.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * PAD as i32);
        libc::mallopt(libc::M_TOP_PAD, PAD as i32);
        let start = libc::sbrk(0).map_addr(|address| address.next_multiple_of(PAGE));
        drop(std::hint::black_box(Vec::<u8>::with_capacity(1 << 20)));
        libc::madvise(start, libc::sbrk(0).addr().saturating_sub(start.addr()), libc::MADV_HUGEPAGE);
    }
}

/// Other C libraries have no such settings.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn tune_heap() {}

/// Ends the process without running Z3's destructors, which take time and which a thread that is
/// still inside Z3 would trip over.
pub fn exit(status: i32) -> ! {
    let status = if std::io::stdout().flush().is_ok() { status } else { 1 };
    // SAFETY: it takes any status, and nothing is left to write.
    unsafe { libc::_exit(status) }
}
