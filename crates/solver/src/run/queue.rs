//! The strategies of one search, and how far each has come.

use std::sync::{Mutex, MutexGuard};

use super::portfolio::Entry;
use crate::context::End;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    Queued,
    Running,
    /// Asleep until the board has more counterexamples than this.
    Waiting(usize),
    Ended,
    OutOfMemory,
}

impl Progress {
    pub fn after(end: &End) -> Progress {
        if *end == End::OutOfMemory { Progress::OutOfMemory } else { Progress::Ended }
    }
}

struct Line {
    entry: Entry,
    progress: Progress,
    /// How many whole threads are on it.
    threads: usize,
}

/// Each strategy has a *rank*, its position here.
pub(super) struct Queue(Mutex<Vec<Line>>);

impl Queue {
    /// A queue of `entries`, some of which have `ended` in an earlier process.
    pub fn new(entries: Vec<Entry>, ended: &[(usize, End)]) -> Queue {
        let line = |entry: Entry| {
            let end = ended.iter().find(|ended| ended.0 == entry.strategy);
            Line {
                entry,
                progress: end.map_or(Progress::Queued, |(_, end)| Progress::after(end)),
                threads: 0,
            }
        };
        Queue(Mutex::new(entries.into_iter().map(line).collect()))
    }

    fn lines(&self) -> MutexGuard<'_, Vec<Line>> {
        self.0.lock().expect("a panic ends the process")
    }

    /// How many strategies no thread has taken.
    pub fn queued(&self) -> usize {
        self.lines().iter().filter(|line| line.progress == Progress::Queued).count()
    }

    /// The next strategy, for a thread that may share itself.
    pub fn pop(&self, shares: bool) -> Option<(usize, Entry)> {
        let mut lines = self.lines();
        let rank = lines.iter().position(|line| line.progress == Progress::Queued)?;
        lines[rank].progress = Progress::Running;
        lines[rank].threads = usize::from(!shares);
        Some((rank, lines[rank].entry))
    }

    /// A running strategy to start again with another seed: the likeliest of those with fewest threads.
    pub fn spare(&self) -> Option<(usize, Entry)> {
        let mut lines = self.lines();
        let running = lines.iter_mut().enumerate().filter(|(_, line)| line.progress == Progress::Running);
        let (rank, line) =
            running.filter(|(_, line)| line.entry.is_random).min_by_key(|(_, line)| line.threads)?;
        line.threads += 1;
        Some((rank, line.entry))
    }

    /// Notes that another seed has come to an end, as further ones would.
    pub fn end_spares(&self, rank: usize) {
        self.lines()[rank].entry.is_random = false;
    }

    /// Ends the strategies that would go on to ever larger terms.
    pub fn end_growing(&self) {
        for line in self.lines().iter_mut().filter(|line| line.entry.grows) {
            line.progress = Progress::Ended;
        }
    }

    pub fn is_running(&self, rank: usize) -> bool {
        self.lines()[rank].progress == Progress::Running
    }

    pub fn set(&self, rank: usize, progress: Progress) {
        self.lines()[rank].progress = progress;
    }

    /// Whether nothing is left to run, given the size of the board. Other seeds do not keep a search alive.
    /// Nor does an endless long shot once memory has stopped a likelier strategy: the user can mend that.
    pub fn is_over(&self, board_size: impl FnOnce() -> usize) -> bool {
        let lines = self.lines();
        let size = board_size();
        let lacks_memory = lines.iter().any(|line| line.progress == Progress::OutOfMemory);
        lines.iter().all(|line| match line.progress {
            Progress::Queued | Progress::Running => line.entry.is_endless && lacks_memory,
            Progress::Waiting(seen) => seen == size,
            Progress::Ended | Progress::OutOfMemory => true,
        })
    }
}
