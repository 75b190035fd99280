//! The limits that a caller sets, and those that the system has set.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

/// Room for recursion over terms at the parser's limit of nesting. Untouched pages cost only address space.
const LARGEST_STACK: usize = 512 << 20;

/// What ends the wait for a child.
#[derive(Debug, Clone)]
pub struct Limits {
    /// When to stop waiting.
    pub deadline: Option<Instant>,
    /// The most resident bytes.
    pub memory: usize,
    /// What a child has from its parent, if that does not count towards `memory`.
    pub inherited: usize,
    /// Any thread may set it.
    pub is_cancelled: Arc<AtomicBool>,
}

impl Limits {
    /// Limits within the system's. `memory` either covers what this process holds too, or comes on top.
    pub fn new(deadline: Option<Instant>, memory: usize, is_whole_process: bool) -> Limits {
        Limits {
            deadline,
            // The rest of the address space is for stacks, libraries, and what the allocator keeps in reserve.
            memory: memory.min(address_space() / 2),
            inherited: if is_whole_process { 0 } else { resident_bytes(std::process::id()) },
            is_cancelled: Arc::default(),
        }
    }

    /// Whether the deadline has passed, or the wait is cancelled.
    pub fn are_reached(&self) -> bool {
        self.is_cancelled.load(Relaxed) || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// The most bytes that this process may map.
fn address_space() -> usize {
    let limit = |resource| {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: the place outlives the call.
        unsafe { libc::getrlimit(resource, &mut limit) };
        limit.rlim_cur.try_into().unwrap_or(usize::MAX)
    };
    limit(libc::RLIMIT_AS).min(limit(libc::RLIMIT_DATA))
}

/// The stack for each of some threads: a quarter of the address space between them, if that is limited.
pub fn stack_size(threads: impl FnOnce() -> usize) -> usize {
    match address_space() {
        usize::MAX => LARGEST_STACK,
        bytes => LARGEST_STACK.min(bytes / 4 / threads()),
    }
}

/// The memory that a process holds, or 0 where the system does not tell.
pub fn resident_bytes(process: u32) -> usize {
    let text = std::fs::read_to_string(format!("/proc/{process}/statm")).unwrap_or_default();
    let pages = text.split(' ').nth(1).and_then(|pages| pages.parse().ok()).unwrap_or(0);
    // SAFETY: it only reads a setting.
    pages * unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize
}
