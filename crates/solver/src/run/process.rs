//! A forked process, as its parent sees it and as it sees its parent. Z3 may crash, outgrow any limit or
//! ignore an interrupt, and only a process can be stopped whatever it does.

#![allow(unsafe_code, reason = "the standard library can neither fork nor catch a signal")]

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Options, Stop};
use crate::context::{Atomics, MOST_STRATEGIES, Shared};

/// Room for recursion over terms at the parser's limit of nesting. Untouched pages cost only address space.
const LARGEST_STACK: usize = 512 << 20;
/// The longest time between two looks at a child.
const WATCH_INTERVAL: Duration = Duration::from_millis(50);
/// No process fills its memory faster than this, so the child is watched more closely as it nears its limit.
const BYTES_A_MILLISECOND: usize = 8 << 20;
/// A child that has no thread by then has inherited a lock from some other thread of its parent.
const START_LIMIT: Duration = Duration::from_secs(5);

/// What a child shows even as it dies. Strategies are given by their numbers plus one, and 0 is none.
struct Status {
    threads: AtomicUsize,
    /// The strategy that took the last turn.
    running: AtomicUsize,
    /// The strategy that has crashed or would not stop.
    culprit: AtomicUsize,
}

// SAFETY: it has only atomic integers.
unsafe impl Atomics for Status {}

/// What ends the wait for a child.
pub(crate) struct Limits {
    pub deadline: Option<Instant>,
    pub memory: usize,
    /// What a child has from its parent, if that does not count towards `memory`.
    pub inherited: usize,
    pub is_cancelled: Arc<AtomicBool>,
}

impl Limits {
    /// The limits on a problem that starts now.
    pub fn new(options: &Options) -> Limits {
        let own_deadline = options.time_limit.and_then(|limit| Instant::now().checked_add(limit));
        // The rest of the address space is for stacks, libraries, and what the allocator keeps in reserve.
        let memory = options.memory.min(address_space() / 2);
        let inherited = if options.is_whole_process { 0 } else { resident_bytes(std::process::id()) };
        let deadline = options.deadline.into_iter().chain(own_deadline).min();
        Limits { deadline, memory, inherited, is_cancelled: Arc::default() }
    }

    /// Why not to go on at all, if there is a reason.
    pub fn reached(&self) -> Option<Stop> {
        if self.is_cancelled.load(Relaxed) {
            return Some(Stop::Cancelled);
        }
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline).then_some(Stop::Time)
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
pub(crate) fn stack_size(threads: impl FnOnce() -> usize) -> usize {
    match address_space() {
        usize::MAX => LARGEST_STACK,
        bytes => LARGEST_STACK.min(bytes / 4 / threads()),
    }
}

/// The memory that a process holds, or 0 where the system does not tell.
pub(crate) fn resident_bytes(process: u32) -> usize {
    let text = std::fs::read_to_string(format!("/proc/{process}/statm")).unwrap_or_default();
    let pages = text.split(' ').nth(1).and_then(|pages| pages.parse().ok()).unwrap_or(0);
    // SAFETY: it only reads a setting.
    pages * unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize
}

/// One end of a socket that carries a line of JSON for each message.
struct Link {
    reader: Mutex<BufReader<UnixStream>>,
    writer: Mutex<UnixStream>,
}

impl Link {
    fn new(socket: UnixStream) -> io::Result<Link> {
        Ok(Link { writer: Mutex::new(socket.try_clone()?), reader: Mutex::new(BufReader::new(socket)) })
    }

    /// If the other end has gone, the next `receive` says so.
    fn send(&self, message: &impl Serialize) {
        let line = serde_json::to_string(message).expect("a message has no map") + "\n";
        let _ = self.writer.lock().expect("writing does not panic").write_all(line.as_bytes());
    }

    /// The next message, if one starts within `patience`. It is an error that the other end has gone.
    fn receive<T: DeserializeOwned>(&self, patience: Duration) -> io::Result<Option<T>> {
        let mut reader = self.reader.lock().expect("reading does not panic");
        let mut watched = libc::pollfd { fd: reader.get_ref().as_raw_fd(), events: libc::POLLIN, revents: 0 };
        let milliseconds = patience.as_micros().div_ceil(1000) as i32;
        // SAFETY: there is one entry.
        if reader.buffer().is_empty() && unsafe { libc::poll(&mut watched, 1, milliseconds) } <= 0 {
            return Ok(None);
        }
        let mut line = String::new();
        reader.read_line(&mut line)?;
        Ok(Some(serde_json::from_str(&line)?))
    }
}

/// What has come of waiting for a child.
pub(crate) enum Event<T> {
    Message(T),
    /// The caller's limit on time, or its cancellation.
    Stopped(Stop),
    /// It has outgrown its memory or else crashed, by the fault of this strategy if that can be told.
    Lost {
        is_out_of_memory: bool,
        culprit: Option<usize>,
    },
}

/// A forked process. Dropping it kills it, and waits until it has gone.
pub(crate) struct Child {
    id: libc::pid_t,
    link: Link,
    status: Arc<Shared<Status>>,
    started: Instant,
    resident: usize,
    /// By how much its memory has grown while each strategy ran.
    growth: [isize; MOST_STRATEGIES + 1],
}

impl Child {
    /// Runs `job` in a copy of this process that has only the calling thread.
    pub fn spawn(job: impl FnOnce(Arc<Parent>)) -> io::Result<Child> {
        // If another child had this one's end of the socket, its death would go unseen.
        static FORKING: Mutex<()> = Mutex::new(());
        let _forking = FORKING.lock();
        let (ours, theirs) = UnixStream::pair()?;
        let (link, status) = (Link::new(ours)?, Arc::<Shared<Status>>::default());
        let parent = Parent { link: Link::new(theirs)?, status: status.clone() };
        // SAFETY: the child never returns, so no destructor runs twice.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                drop(link);
                parent.serve(job)
            }
            id => Ok(Child { id, link, status, started: Instant::now(), resident: 0, growth: [0; _] }),
        }
    }

    pub fn send(&self, message: &impl Serialize) {
        self.link.send(message);
    }

    /// Waits for the next message within `limits`, and calls `tick` some twenty times a second.
    pub fn wait<T: DeserializeOwned>(&mut self, limits: &Limits, tick: &mut dyn FnMut()) -> Event<T> {
        let mut last_tick = Instant::now();
        loop {
            if let Some(stop) = limits.reached() {
                return Event::Stopped(stop);
            }
            let room = Duration::from_millis(
                (limits.memory.saturating_sub(self.resident) / BYTES_A_MILLISECOND) as u64 + 1,
            );
            let left =
                limits.deadline.map_or(room, |deadline| deadline.saturating_duration_since(Instant::now()));
            match self.link.receive(WATCH_INTERVAL.min(room).min(left)) {
                Ok(Some(message)) => return Event::Message(message),
                Err(_) => return self.lost(false),
                Ok(None) => {}
            }
            self.measure(limits);
            if self.resident > limits.memory {
                return self.lost(true);
            } else if self.status.threads.load(Relaxed) == 0 && self.started.elapsed() > START_LIMIT {
                return self.lost(false);
            } else if last_tick.elapsed() >= WATCH_INTERVAL {
                last_tick = Instant::now();
                tick();
            }
        }
    }

    fn measure(&mut self, limits: &Limits) {
        let resident = resident_bytes(self.id as u32).saturating_sub(limits.inherited);
        self.growth[self.status.running.load(Relaxed)] += resident as isize - self.resident as isize;
        self.resident = resident;
    }

    /// A crash names its strategy. Memory can only be put down to one where they have all run on one thread.
    fn lost<T>(&self, is_out_of_memory: bool) -> Event<T> {
        self.kill();
        let culprit = match self.status.culprit.load(Relaxed) {
            0 if self.status.threads.load(Relaxed) > 1 => 0,
            0 if is_out_of_memory => (0..self.growth.len()).max_by_key(|&at| self.growth[at]).unwrap_or(0),
            0 => self.status.running.load(Relaxed),
            culprit => culprit,
        };
        Event::Lost { is_out_of_memory, culprit: culprit.checked_sub(1) }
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

/// The process that has forked this one.
pub(crate) struct Parent {
    link: Link,
    status: Arc<Shared<Status>>,
}

/// It is only set in a child.
static PARENT: OnceLock<Arc<Parent>> = OnceLock::new();

thread_local! {
    /// The strategy that this thread is running, as [`Status`] gives them.
    static BLAMED: Cell<usize> = const { Cell::new(0) };
}

/// Ends a child, and blames the strategy of the calling thread.
extern "C" fn crash() {
    if let Some(parent) = PARENT.get() {
        parent.status.culprit.store(BLAMED.get(), Relaxed);
    }
    // SAFETY: nothing is left to write, and the destructors belong to the parent.
    unsafe { libc::_exit(1) }
}

extern "C" fn on_signal(_: libc::c_int) {
    crash();
}

impl Parent {
    fn serve(self, job: impl FnOnce(Arc<Parent>)) -> ! {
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
            status.threads.fetch_add(1, Relaxed);
            catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|_| crash());
        };
        thread::Builder::new().stack_size(stack).spawn(guarded).is_ok()
    }

    pub fn send(&self, message: &impl Serialize) {
        self.link.send(message);
    }

    /// The next message, if one starts within `patience`. Once the parent has gone, this process ends too.
    pub fn receive<T: DeserializeOwned>(&self, patience: Duration) -> Option<T> {
        self.link.receive(patience).inspect_err(|_| crash()).ok()?
    }

    /// Notes that whatever goes wrong on this thread from now on is the fault of `strategy`.
    pub fn blame(&self, strategy: usize) {
        BLAMED.set(strategy + 1);
        self.status.running.store(strategy + 1, Relaxed);
    }

    /// Ends this process, so that the parent goes on without `strategy`.
    pub fn give_up_on(&self, strategy: usize) {
        self.blame(strategy);
        crash();
    }
}
