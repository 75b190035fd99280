//! The parent's side: forks a child, watches it, and ends it.

use std::io;
use std::os::unix::net::UnixStream;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::link::Link;
use crate::parent::{CULPRIT, RUNNING, Status, THREADS};
use crate::{Limits, MOST_TASKS, Parent, resident_bytes};

/// The longest time between two looks at a child.
const WATCH_INTERVAL: Duration = Duration::from_millis(50);
/// No process fills its memory faster than this, so the child is watched more closely as it nears its limit.
const BYTES_A_MILLISECOND: usize = 8 << 20;
/// A child that has no thread by then has inherited a lock from some other thread of its parent.
const START_LIMIT: Duration = Duration::from_secs(5);

static FORKING: Mutex<()> = Mutex::new(());

/// Runs `job` while no child is forked, as one would inherit the locks that it holds and wait for them for ever.
pub fn between_forks<T>(job: impl FnOnce() -> T) -> T {
    let _forking = FORKING.lock();
    job()
}

/// What has come of waiting for a child.
#[derive(Debug, PartialEq, Eq)]
pub enum Event<T> {
    /// It has sent this.
    Message(T),
    /// The deadline has passed.
    TimeUp,
    /// The wait was cancelled.
    Cancelled,
    /// It has outgrown its memory and been killed, by the fault of this task if that can be told.
    OutOfMemory(Option<usize>),
    /// It has ended by itself, likewise.
    Crashed(Option<usize>),
}

/// A forked process. Dropping it kills it, and waits until it has gone.
pub struct Child {
    id: libc::pid_t,
    link: Link,
    status: Arc<Status>,
    started: Instant,
    resident: usize,
    /// By how much its memory has grown while each task ran.
    growth: [isize; MOST_TASKS + 1],
}

impl Child {
    /// Runs `job` in a copy of this process that has only the calling thread.
    pub fn spawn(job: impl FnOnce(Arc<Parent>)) -> io::Result<Child> {
        // If another child had this one's end of the socket, its death would go unseen.
        let _forking = FORKING.lock();
        let (ours, theirs) = UnixStream::pair()?;
        let link = Link::new(ours)?;
        let status = Arc::<Status>::default();
        let parent = Parent { link: Link::new(theirs)?, status: status.clone() };
        // SAFETY: the child never returns, so no destructor runs twice.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                drop(link);
                parent.serve(job)
            }
            id => Ok(Child {
                id,
                link,
                status,
                started: Instant::now(),
                resident: 0,
                growth: [0; MOST_TASKS + 1],
            }),
        }
    }

    /// Sends `message`, unless the child has gone.
    pub fn send(&self, message: &impl Serialize) {
        self.link.send(message);
    }

    /// Waits for the next message within `limits`, and calls `tick` some twenty times a second.
    pub fn wait<T: DeserializeOwned>(&mut self, limits: &Limits, tick: &mut dyn FnMut()) -> Event<T> {
        let mut last_tick = Instant::now();
        loop {
            let left =
                limits.deadline.map_or(Duration::MAX, |end| end.saturating_duration_since(Instant::now()));
            if limits.is_cancelled.load(Relaxed) {
                return Event::Cancelled;
            } else if left.is_zero() {
                return Event::TimeUp;
            }
            let room = limits.memory.saturating_sub(self.resident) / BYTES_A_MILLISECOND;
            match self.link.receive(Duration::from_millis(room as u64 + 1).min(WATCH_INTERVAL).min(left)) {
                Ok(Some(message)) => return Event::Message(message),
                Err(_) => return Event::Crashed(self.culprit(self.status[RUNNING].load(Relaxed) as usize)),
                Ok(None) => {}
            }
            let resident = resident_bytes(self.id as u32).saturating_sub(limits.inherited);
            self.growth[self.status[RUNNING].load(Relaxed) as usize] +=
                resident as isize - self.resident as isize;
            self.resident = resident;
            if resident > limits.memory {
                self.kill();
                let heaviest = (0..self.growth.len()).max_by_key(|&task| self.growth[task]);
                return Event::OutOfMemory(self.culprit(heaviest.unwrap_or(0)));
            } else if self.status[THREADS].load(Relaxed) == 0 && self.started.elapsed() > START_LIMIT {
                return Event::Crashed(None);
            } else if last_tick.elapsed() >= WATCH_INTERVAL {
                last_tick = Instant::now();
                tick();
            }
        }
    }

    /// The task that a crash has named, or else `suspect` if all have run on one thread.
    fn culprit(&self, suspect: usize) -> Option<usize> {
        match self.status[CULPRIT].load(Relaxed) as usize {
            0 if self.status[THREADS].load(Relaxed) == 1 => suspect.checked_sub(1),
            named => named.checked_sub(1),
        }
    }

    /// Whether it holds no memory any more.
    pub fn has_gone(&self) -> bool {
        resident_bytes(self.id as u32) == 0
    }

    /// Ends it, without waiting for its memory to be freed.
    pub fn kill(&self) {
        // SAFETY: the id is this child's until it has been waited for.
        unsafe { libc::kill(self.id, libc::SIGKILL) };
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
        // SAFETY: no status is asked for.
        while unsafe { libc::waitpid(self.id, std::ptr::null_mut(), 0) } < 0
            && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
        {}
    }
}
