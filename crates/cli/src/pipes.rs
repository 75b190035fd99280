//! Standard output, which gets each reply whole or not at all, and whose reader may leave.

#![allow(unsafe_code, reason = "the standard library can neither poll nor catch a signal")]

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};
use std::time::Duration;

use crate::process;

/// The status of a program that SIGPIPE has ended, as shells report it.
pub const BROKEN_PIPE: i32 = 128 + libc::SIGPIPE;
/// How long a signal waits for a reader that is slow to take the rest of a reply.
const GRACE: Duration = Duration::from_millis(100);

static IS_WRITING: AtomicBool = AtomicBool::new(false);
/// The signal that is to end the process, or 0.
static PENDING: AtomicI32 = AtomicI32::new(0);

#[derive(PartialEq, Eq)]
pub enum Readiness {
    Input,
    Nothing,
    /// Nobody reads standard output any more.
    Unread,
}

/// Waits until `input` can be read, standard output is closed, or `patience` is at its end.
pub fn wait(input: Option<&File>, patience: Option<Duration>) -> Readiness {
    // Errors and hang-ups are reported without being asked for.
    let watched = [(input.map_or(-1, File::as_raw_fd), libc::POLLIN), (libc::STDOUT_FILENO, 0)];
    let mut watched = watched.map(|(fd, events)| libc::pollfd { fd, events, revents: 0 });
    // SAFETY: the array has two entries.
    unsafe { libc::poll(watched.as_mut_ptr(), 2, patience.map_or(-1, |it| it.as_millis() as i32)) };
    match watched.map(|entry| entry.revents) {
        [_, output] if output & (libc::POLLERR | libc::POLLHUP) != 0 => Readiness::Unread,
        [0, 0] => Readiness::Nothing,
        _ => Readiness::Input,
    }
}

/// Ends the process if nobody would read its next reply.
pub fn end_if_unread() {
    if wait(None, Some(Duration::ZERO)) == Readiness::Unread {
        process::exit(BROKEN_PIPE);
    }
}

/// Prints whole lines at once. An error is a whole message for standard error.
pub fn print(text: &str) -> Result<(), String> {
    make_room(text.len());
    IS_WRITING.store(true, SeqCst);
    let outcome = io::stdout().write_all(text.as_bytes());
    IS_WRITING.store(false, SeqCst);
    end_if_signalled();
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => process::exit(BROKEN_PIPE),
        outcome => outcome.map_err(|error| format!("error: cannot write the response: {error}")),
    }
}

/// Prints a line on standard error. If nobody reads that, the run goes on, where `eprintln!` would panic.
pub fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// A pipe that holds the whole of a long reply does not have to wait for its reader.
fn make_room(bytes: usize) {
    #[cfg(target_os = "linux")]
    if bytes > libc::PIPE_BUF {
        // SAFETY: it refuses whatever is not a pipe. Anyone may ask for 1 MiB.
        unsafe { libc::fcntl(libc::STDOUT_FILENO, libc::F_SETPIPE_SZ, 1 << 20) };
    }
}

/// Has SIGINT and SIGTERM end the process between two replies. It starts no thread, so that forking is safe.
pub fn watch_signals() {
    for signal in [libc::SIGINT, libc::SIGTERM] {
        // SAFETY: the handler does only what is safe in one.
        unsafe {
            if libc::signal(signal, on_signal as *const () as usize) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}

/// Ends the process now or, while a reply is being written, when that is whole or its time is up.
extern "C" fn on_signal(signal: libc::c_int) {
    let is_first = PENDING.compare_exchange(0, signal, SeqCst, SeqCst).is_ok();
    if !(is_first && IS_WRITING.load(SeqCst)) {
        return end_if_signalled();
    }
    let it_value = libc::timeval { tv_sec: 0, tv_usec: GRACE.subsec_micros() as _ };
    let timer = libc::itimerval { it_interval: libc::timeval { tv_sec: 0, tv_usec: 0 }, it_value };
    // SAFETY: both are plain system calls, and the timer outlives its own.
    unsafe {
        libc::signal(libc::SIGALRM, on_signal as *const () as usize);
        libc::setitimer(libc::ITIMER_REAL, &timer, std::ptr::null_mut());
    }
}

fn end_if_signalled() {
    if let signal @ 1.. = PENDING.load(SeqCst) {
        // SAFETY: the signal's default is to end the process, at the latest when its handler returns.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
}
