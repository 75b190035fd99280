//! The child's side: its threads, and its last act if one of them crashes.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::SharedCounters;
use crate::link::Link;

/// Tasks are numbered from 0 to just below this.
pub const MOST_TASKS: usize = 16;

/// What a child shows even as it dies: how many threads it has started, the task that took the last
/// turn, and the task that has crashed. Tasks are given by their numbers plus one, and 0 is none.
pub(crate) type Status = SharedCounters<3>;
pub(crate) const THREADS: usize = 0;
pub(crate) const RUNNING: usize = 1;
pub(crate) const CULPRIT: usize = 2;

/// The process that has forked this one.
pub struct Parent {
    pub(crate) link: Link,
    pub(crate) status: Arc<Status>,
}

/// It is only set in a child.
static PARENT: OnceLock<Arc<Parent>> = OnceLock::new();

thread_local! {
    /// The task that this thread is running, as [`Status`] gives them.
    static BLAMED: Cell<u64> = const { Cell::new(0) };
}

/// Ends a child, and blames the task of the calling thread.
extern "C" fn crash() {
    if let Some(parent) = PARENT.get() {
        parent.status[CULPRIT].store(BLAMED.get(), Relaxed);
    }
    // SAFETY: nothing is left to write, and the destructors belong to the parent.
    unsafe { libc::_exit(1) }
}

extern "C" fn on_signal(_: libc::c_int) {
    crash();
}

impl Parent {
    pub(crate) fn serve(self, job: impl FnOnce(Arc<Parent>)) -> ! {
        let parent = PARENT.get_or_init(|| Arc::new(self)).clone();
        // SAFETY: all zeros is a valid action, and the handlers do only what is safe in one.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = on_signal as *const () as usize;
            // After a stack has overflowed, the handler needs another.
            action.sa_flags = libc::SA_ONSTACK;
            for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT] {
                libc::sigaction(signal, &action, std::ptr::null_mut());
            }
            // Z3 calls `exit` when one of its assertions fails.
            libc::atexit(crash);
        }
        let _ = catch_unwind(AssertUnwindSafe(|| job(parent)));
        // SAFETY: as in `crash`.
        unsafe { libc::_exit(1) }
    }

    /// Starts a thread whose panic is a crash, and says whether the system allowed that.
    pub fn spawn(&self, stack: usize, job: impl FnOnce() + Send + 'static) -> bool {
        let status = self.status.clone();
        let guarded = move || {
            status[THREADS].fetch_add(1, Relaxed);
            catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|_| crash());
        };
        thread::Builder::new().stack_size(stack).spawn(guarded).is_ok()
    }

    /// Sends `message`, unless the parent has gone.
    pub fn send(&self, message: &impl Serialize) {
        self.link.send(message);
    }

    /// The next message, if one starts within `patience`. Once the parent has gone, this process ends too.
    pub fn receive<T: DeserializeOwned>(&self, patience: Duration) -> Option<T> {
        self.link.receive(patience).inspect_err(|_| crash()).ok()?
    }

    /// Notes that whatever goes wrong on this thread from now on is the fault of `task`.
    pub fn blame(&self, task: usize) {
        BLAMED.set(task as u64 + 1);
        self.status[RUNNING].store(task as u64 + 1, Relaxed);
    }

    /// Ends this process, so that the parent goes on without `task`.
    pub fn give_up_on(&self, task: usize) {
        self.blame(task);
        crash();
    }
}
