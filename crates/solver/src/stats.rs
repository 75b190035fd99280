//! Counts and times, which can be read while the search runs.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

/// Something that the search counts.
#[derive(Debug, Clone, Copy)]
pub enum Count {
    /// Hypotheses that a learner or a template has made.
    Rounds,
    /// Points that learners have been given.
    Samples,
    /// Leaves that learners have considered.
    Planes,
    /// Candidates that have reached the verifier.
    Candidates,
    /// Terms that enumeration has evaluated.
    Terms,
}

const COUNTS: [&str; 5] = ["rounds", "samples", "planes", "candidates", "terms"];

/// Something that the search spends time on.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Phase {
    Teach,
    Learn,
    Sketch,
    Spacer,
    Shrink,
    Spell,
    Verify,
    Enumerate,
}

const PHASES: [&str; 8] = ["teach", "learn", "sketch", "spacer", "shrink", "spell", "verify", "enumerate"];

/// What a [`Solver`](crate::Solver) has done so far. It prints as one `name: value` a line.
#[derive(Debug, Clone, Default)]
pub struct Stats(Arc<Tallies>);

#[derive(Debug, Default)]
struct Tallies {
    counts: [AtomicU64; COUNTS.len()],
    nanoseconds: [AtomicU64; PHASES.len()],
}

impl Stats {
    /// The count so far.
    pub fn get(&self, count: Count) -> u64 {
        self.0.counts[count as usize].load(Relaxed)
    }

    pub(crate) fn add(&self, count: Count, more: usize) {
        self.0.counts[count as usize].fetch_add(more as u64, Relaxed);
    }

    /// Counts the time until the result is dropped towards `phase`.
    pub(crate) fn time(&self, phase: Phase) -> Timer {
        Timer { stats: self.clone(), phase, start: Instant::now() }
    }
}

pub(crate) struct Timer {
    stats: Stats,
    phase: Phase,
    start: Instant,
}

impl Drop for Timer {
    fn drop(&mut self) {
        self.stats.0.nanoseconds[self.phase as usize]
            .fetch_add(self.start.elapsed().as_nanos() as u64, Relaxed);
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (name, count) in COUNTS.iter().zip(&self.0.counts) {
            writeln!(out, "{name}: {}", count.load(Relaxed))?;
        }
        for (name, time) in PHASES.iter().zip(&self.0.nanoseconds) {
            writeln!(out, "{name}: {:.3} ms", time.load(Relaxed) as f64 / 1e6)?;
        }
        if let seconds @ 1e-9.. = self.0.nanoseconds[Phase::Enumerate as usize].load(Relaxed) as f64 / 1e9 {
            writeln!(out, "terms a second: {:.0}", self.get(Count::Terms) as f64 / seconds)?;
        }
        Ok(())
    }
}
