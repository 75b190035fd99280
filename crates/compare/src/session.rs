//! A command and all the processes that it starts.

#![allow(unsafe_code, reason = "the standard library knows no sessions and no resource usage")]

use std::fs;
use std::io;
use std::mem::MaybeUninit;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use libc::pid_t;

/// A process group would not do, as `timeout` makes its own.
pub(crate) struct Session {
    leader: pid_t,
}

/// A process that lives.
struct Member {
    process: pid_t,
    group: pid_t,
    /// In bytes.
    resident: u64,
}

impl Session {
    /// Takes `command`, so that only the session holds its ends of any pipes.
    pub fn start(mut command: Command) -> io::Result<Session> {
        // SAFETY: both are plain system calls, which may be made between `fork` and `exec`.
        unsafe {
            command.pre_exec(|| {
                // Should we be killed outright, the solver goes too.
                #[cfg(target_os = "linux")]
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                if libc::setsid() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
            })
        };
        Ok(Session { leader: command.spawn()?.id() as pid_t })
    }

    /// Gets the moment at which the first process exits.
    pub fn watch_exit(&self) -> io::Result<Receiver<Instant>> {
        let (sender, receiver) = mpsc::channel();
        let leader = self.leader;
        thread::Builder::new().spawn(move || sender.send(await_exit(leader)))?;
        Ok(receiver)
    }

    /// The resident bytes of all its processes. A forked child shares pages with its parent, and counting
    /// those once is slow enough to disturb a run, so it is only done where the plain sum is over `limit`.
    pub fn memory(&self, limit: u64) -> u64 {
        let members: Vec<Member> = self.members().collect();
        let sum = members.iter().map(|member| member.resident).sum();
        if sum <= limit || members.len() == 1 {
            return sum;
        }
        members.iter().map(Member::proportional).sum()
    }

    /// Without `/proc`, there is none.
    fn members(&self) -> impl Iterator<Item = Member> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let processes = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        // SAFETY: it takes any number.
        processes.filter(|&process| unsafe { libc::getsid(process) } == self.leader).filter_map(Member::read)
    }

    /// Kills all that is left. Gives the leader's status, and the most bytes that one process held.
    pub fn end(self) -> (ExitStatus, u64) {
        /// A process may start another while we look, and one that waits for a disk may not die.
        const ROUNDS: usize = 200;
        // SAFETY: the leader is not reaped yet, so its number still names only what we started.
        let kill = |group| _ = unsafe { libc::killpg(group, libc::SIGKILL) };
        kill(self.leader);
        for _ in 0..ROUNDS {
            let groups: Vec<pid_t> = self.members().map(|member| member.group).collect();
            if groups.is_empty() {
                break;
            }
            groups.into_iter().for_each(kill);
            thread::sleep(Duration::from_millis(1));
        }
        let mut status = 0;
        let mut usage = MaybeUninit::<libc::rusage>::zeroed();
        // SAFETY: both places are valid, and all zeros is a valid usage.
        let usage = unsafe {
            retry(|| libc::wait4(self.leader, &mut status, 0, usage.as_mut_ptr()));
            usage.assume_init()
        };
        let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
        (ExitStatus::from_raw(status), usage.ru_maxrss as u64 * unit)
    }
}

impl Member {
    fn read(process: pid_t) -> Option<Member> {
        let stat = fs::read(format!("/proc/{process}/stat")).ok()?;
        // As proc(5) lists them, after the name, which may hold anything.
        let stat = String::from_utf8_lossy(&stat);
        let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
        let group = fields.get(2)?.parse().ok()?;
        let pages: u64 = fields.get(21)?.parse().ok()?;
        // SAFETY: it only reads a setting.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64;
        (fields[0] != "Z").then_some(Member { process, group, resident: pages * page })
    }

    /// Its proportional set size, in which a page that `n` processes share counts as an `n`th.
    fn proportional(&self) -> u64 {
        let rollup = fs::read_to_string(format!("/proc/{}/smaps_rollup", self.process)).unwrap_or_default();
        let field = rollup.lines().find_map(|line| line.strip_prefix("Pss:")?.strip_suffix("kB"));
        match field.and_then(|kibibytes| kibibytes.trim().parse::<u64>().ok()) {
            Some(kibibytes) => kibibytes << 10,
            // It has just exited, or the kernel does not tell.
            None => Member::read(self.process).map_or(0, |member| member.resident),
        }
    }
}

/// When the child `process` has exited. It is not reaped.
fn await_exit(process: pid_t) -> Instant {
    let mut info = MaybeUninit::zeroed();
    let options = libc::WEXITED | libc::WNOWAIT;
    // SAFETY: the place is valid.
    retry(|| unsafe { libc::waitid(libc::P_PID, process as libc::id_t, info.as_mut_ptr(), options) });
    Instant::now()
}

fn retry(mut call: impl FnMut() -> i32) {
    while call() < 0 && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted {}
}
