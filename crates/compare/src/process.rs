//! Runs a command under limits, and leaves none of its processes behind.

use std::fs::File;
use std::io::Read;
use std::mem::MaybeUninit;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::machine::oom_kills;
use crate::session::Session;
use crate::spool::{self, Spool};
use crate::{Error, Limits};

/// How often memory and signals are looked at. Times do not depend on it.
const TICK: Duration = Duration::from_millis(50);

/// Why a run is over.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum End {
    Exit(ExitStatus),
    Time,
    Memory,
    Output,
}

pub(crate) struct Run {
    pub end: End,
    pub time: Duration,
    /// The most resident bytes that were seen.
    pub memory: u64,
    /// The files that hold its standard output and standard error.
    pub output: PathBuf,
    pub errors: PathBuf,
    /// Whether the machine has meanwhile killed some process for want of memory.
    pub has_seen_oom_kill: bool,
}

impl Run {
    /// The first thing that it said, on standard error if it said anything there.
    pub fn first_line(&self) -> Result<String, Error> {
        let text = head(&self.errors, 1 << 12)? + "\n" + &head(&self.output, 1 << 12)?;
        Ok(text.trim_start().lines().next().unwrap_or("no output").to_owned())
    }
}

pub(crate) struct Supervisor {
    /// The signal that has asked us to stop, or 0.
    signal: Arc<AtomicUsize>,
}

impl Supervisor {
    pub fn new() -> Supervisor {
        let signal = Arc::<AtomicUsize>::default();
        // `nohup` has its reason for ignoring a signal.
        for number in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP].into_iter().filter(|&it| !is_ignored(it)) {
            signal_hook::flag::register_usize(number, signal.clone(), number as usize)
                .expect("these signals can be caught");
        }
        Supervisor { signal }
    }

    /// Runs `command` from the file `input` to the file `output`, and to one beside it for errors.
    pub fn run(
        &self,
        mut command: Command,
        input: Option<&Path>,
        output: &Path,
        limits: Limits,
    ) -> Result<Run, Error> {
        let mut errors = output.to_owned();
        errors.as_mut_os_string().push(".err");
        let input = input.map(|path| File::open(path).map_err(Error::at(path))).transpose()?;
        let (output_spool, stdout) = Spool::create(output)?;
        let (error_spool, stderr) = Spool::create(&errors)?;
        let mut spools = [output_spool, error_spool];
        command.stdin(input.map_or(Stdio::null(), Stdio::from)).stdout(stdout).stderr(stderr);

        let program = PathBuf::from(command.get_program());
        let earlier_kills = oom_kills();
        let start = Instant::now();
        let session = Session::start(command).map_err(Error::at(&program))?;
        let watched = self.watch(&session, &mut spools, start, limits);
        let (status, peak) = session.end();
        let (time, memory) = watched?;
        while spool::carry(&mut spools, Duration::ZERO)? {}
        spools.iter().try_for_each(Spool::finish)?;
        if self.signal() != 0 {
            return Err(Error::Interrupted(self.signal()));
        }

        let memory = memory.max(peak);
        let end = if spools.iter().any(Spool::is_flooded) {
            End::Output
        } else if memory > limits.memory {
            End::Memory
        } else if time >= limits.time {
            End::Time
        } else {
            End::Exit(status)
        };
        let has_seen_oom_kill = oom_kills() > earlier_kills;
        Ok(Run {
            end,
            time: time.min(limits.time),
            memory,
            output: output.to_owned(),
            errors,
            has_seen_oom_kill,
        })
    }

    /// Waits until `session` exits or must be ended. Gives its time, and the most memory that was seen.
    fn watch(
        &self,
        session: &Session,
        spools: &mut [Spool; 2],
        start: Instant,
        limits: Limits,
    ) -> Result<(Duration, u64), Error> {
        let exited =
            session.watch_exit().map_err(|error| Error::Machine(format!("no thread starts: {error}")))?;
        let mut memory = 0;
        let mut next_look = TICK;
        loop {
            let patience = next_look.min(limits.time).saturating_sub(start.elapsed());
            let exit = if spools.iter().any(Spool::is_open) {
                spool::carry(spools, patience)?;
                exited.try_recv().ok()
            } else {
                exited.recv_timeout(patience).ok()
            };
            if let Some(end) = exit {
                return Ok((end - start, memory));
            }
            if start.elapsed() >= next_look {
                memory = memory.max(session.memory(limits.memory));
                next_look = start.elapsed() + TICK;
            }
            let is_flooded = spools.iter().any(Spool::is_flooded);
            if is_flooded || memory > limits.memory || start.elapsed() >= limits.time || self.signal() != 0 {
                return Ok((start.elapsed(), memory));
            }
        }
    }

    fn signal(&self) -> i32 {
        self.signal.load(Relaxed) as i32
    }
}

/// The start of the text in the file at `path`.
pub(crate) fn head(path: &Path, bytes: u64) -> Result<String, Error> {
    let mut head = Vec::new();
    File::open(path).and_then(|file| file.take(bytes).read_to_end(&mut head)).map_err(Error::at(path))?;
    Ok(String::from_utf8_lossy(&head).into_owned())
}

#[expect(unsafe_code, reason = "the standard library knows no signals")]
fn is_ignored(signal: i32) -> bool {
    let mut action = MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: with no new action it only reads the old one, and all zeros is a valid action.
    unsafe {
        libc::sigaction(signal, std::ptr::null(), action.as_mut_ptr());
        action.assume_init().sa_sigaction == libc::SIG_IGN
    }
}
