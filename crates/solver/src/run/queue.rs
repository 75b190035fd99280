//! The strategies of one search, and how far each has come.

use std::sync::{Mutex, MutexGuard};

use super::portfolio::Entry;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    Queued,
    Running,
    /// Asleep until the board has more counterexamples than this.
    Waiting(usize),
    Ended,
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
    pub fn new(entries: impl Iterator<Item = Entry>) -> Queue {
        Queue(Mutex::new(
            entries.map(|entry| Line { entry, progress: Progress::Queued, threads: 0 }).collect(),
        ))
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

    pub fn progress(&self, rank: usize) -> Progress {
        self.lines()[rank].progress
    }

    pub fn set(&self, rank: usize, progress: Progress) {
        self.lines()[rank].progress = progress;
    }

    /// Whether nothing is left to run, given the size of the board. Other seeds do not keep a search alive.
    pub fn is_over(&self, board_size: impl FnOnce() -> usize) -> bool {
        let lines = self.lines();
        let asleep = Progress::Waiting(board_size());
        lines.iter().all(|line| line.progress == Progress::Ended || line.progress == asleep)
    }
}
