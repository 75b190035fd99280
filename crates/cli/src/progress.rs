//! A live line on standard error, for a person who is kept waiting.

use std::time::{Duration, Instant};

use alchemist_solver::{Count, Stats};
use indicatif::{ProgressBar, ProgressFinish};

const QUIET: Duration = Duration::from_secs(1);

/// Draws only on a terminal, and clears its line when dropped.
pub struct Progress {
    start: Instant,
    spinner: Option<ProgressBar>,
}

impl Progress {
    pub fn new(start: Instant) -> Progress {
        Progress { start, spinner: None }
    }

    pub fn show(&mut self, stats: &Stats) {
        // Log lines tell more, and would tear the spinner's.
        if self.start.elapsed() < QUIET || log::log_enabled!(log::Level::Info) {
            return;
        }
        let spinner = self
            .spinner
            .get_or_insert_with(|| ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear));
        let [rounds, samples, candidates] =
            [Count::Rounds, Count::Samples, Count::Candidates].map(|count| stats.get(count));
        let seconds = self.start.elapsed().as_secs_f64();
        spinner.set_message(format!(
            "{seconds:.1} s: {rounds} rounds, {samples} samples, {candidates} candidates"
        ));
        spinner.tick();
    }
}
