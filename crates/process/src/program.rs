//! Runs another program for what it prints, within limits.

use std::ffi::CString;
use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::{self, Command, Output, Stdio};
use std::time::{Duration, Instant};

use crate::{Limits, between_forks};

/// The most bytes that are taken from either stream.
pub const MOST_OUTPUT: usize = 1 << 20;
/// The longest time between two looks at the limits, and at a program that has closed both streams.
const WATCH_INTERVAL: Duration = Duration::from_millis(50);
const EXIT_INTERVAL: Duration = Duration::from_micros(100);

/// Why a program has no output to show.
#[derive(Debug)]
pub enum Mishap {
    /// It could not be started or watched.
    System(io::Error),
    /// The deadline has passed, or the wait was cancelled.
    Stopped,
    /// It has printed more than [`MOST_OUTPUT`].
    Flooded,
}

impl From<io::Error> for Mishap {
    fn from(error: io::Error) -> Mishap {
        Mishap::System(error)
    }
}

/// Runs `command`, which has its program's path, with no input and no shell, to its end. If that does not come, it is killed with all that it has started.
pub fn output(mut command: Command, limits: &Limits) -> Result<Output, Mishap> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let words = words
        .map(|word| CString::new(word.as_bytes()))
        .collect::<Result<Vec<_>, _>>()
        .map_err(io::Error::from)?;
    let addresses: Vec<usize> = words.iter().map(|word| word.as_ptr() as usize).chain([0]).collect();
    let start = move || {
        // SAFETY: both calls are safe between a fork and an exec, and the addresses are those of `words`.
        unsafe {
            // In a group of its own, it would not get the terminal's signals.
            #[cfg(target_os = "linux")]
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            // The standard library's `execvp` would hand a file of no known format to a shell.
            libc::execv(words[0].as_ptr(), addresses.as_ptr().cast());
        }
        Err(io::Error::last_os_error())
    };
    // SAFETY: as above.
    unsafe { command.pre_exec(start) };
    let mut child = between_forks(|| command.spawn())?;
    let output = watch(&mut child, limits);
    if output.is_err() {
        // SAFETY: the id is that of its group until it has been waited for.
        unsafe { libc::killpg(child.id() as libc::pid_t, libc::SIGKILL) };
        child.wait()?;
    }
    output
}

fn watch(child: &mut process::Child, limits: &Limits) -> Result<Output, Mishap> {
    let (mut out, mut err) = child.stdout.take().zip(child.stderr.take()).expect("both are piped");
    let mut waits =
        [out.as_raw_fd(), err.as_raw_fd()].map(|fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 });
    let mut pipes: [&mut dyn Read; 2] = [&mut out, &mut err];
    let mut texts = [Vec::new(), Vec::new()];
    let mut buffer = [0; 1 << 14];
    let mut status = None;
    loop {
        let left = limits.deadline.map_or(Duration::MAX, |end| end.saturating_duration_since(Instant::now()));
        if status.is_none() && limits.are_reached() {
            return Err(Mishap::Stopped);
        }
        let is_open = waits.iter().any(|wait| wait.fd >= 0);
        let patience =
            if is_open && status.is_none() { left.min(WATCH_INTERVAL).as_millis() as i32 } else { 0 };
        // SAFETY: the array outlives the call, which passes over a negative descriptor.
        if unsafe { libc::poll(waits.as_mut_ptr(), 2, patience) } > 0 {
            for ((wait, pipe), text) in waits.iter_mut().zip(&mut pipes).zip(&mut texts) {
                match if wait.revents == 0 { continue } else { pipe.read(&mut buffer)? } {
                    0 => wait.fd = -1,
                    count if text.len() + count > MOST_OUTPUT => return Err(Mishap::Flooded),
                    count => text.extend(&buffer[..count]),
                }
            }
        } else if let Some(status) = status {
            // What it has left running may hold the pipes open for ever.
            let [stdout, stderr] = texts;
            return Ok(Output { status, stdout, stderr });
        } else {
            status = child.try_wait()?;
            if status.is_none() && !is_open {
                std::thread::sleep(EXIT_INTERVAL);
            }
        }
    }
}
