//! Counts and times, which can be read while the search runs, and after it has been killed.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use alchemist_process::{MOST_TASKS, SharedCounters};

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
#[derive(Clone)]
pub struct Stats {
    tallies: Arc<Tallies>,
    /// The names of the strategies, by their numbers.
    names: &'static [&'static str],
    epoch: Instant,
}

#[derive(Default)]
struct Tallies {
    counts: SharedCounters<{ COUNTS.len() }>,
    answers: SharedCounters<MOST_TASKS>,
    /// One for each phase, then one for each strategy. Above the low bits, which count the timers that
    /// are running, each has the microseconds at which timers have stopped, less those at which they
    /// started. So a timer that is killed still counts.
    clocks: SharedCounters<{ PHASES.len() + MOST_TASKS }>,
}

/// There are never so many timers at once.
const RUNNING_BITS: u32 = 12;

impl Stats {
    pub(crate) fn new(names: &'static [&'static str]) -> Stats {
        Stats { tallies: Arc::default(), names, epoch: Instant::now() }
    }

    /// The count so far.
    pub fn get(&self, count: Count) -> u64 {
        self.tallies.counts[count as usize].load(Relaxed)
    }

    pub(crate) fn add(&self, count: Count, more: usize) {
        self.tallies.counts[count as usize].fetch_add(more as u64, Relaxed);
    }

    pub(crate) fn add_answer(&self, strategy: usize) {
        self.tallies.answers[strategy].fetch_add(1, Relaxed);
    }

    /// Counts the time until the result is dropped towards `phase`.
    pub(crate) fn time(&self, phase: Phase) -> Timer {
        self.start(phase as usize)
    }

    /// The same for a strategy.
    pub(crate) fn time_strategy(&self, strategy: usize) -> Timer {
        self.start(PHASES.len() + strategy)
    }

    /// Stops the timers that a killed search has left running.
    pub(crate) fn settle(&self) {
        for (position, clock) in self.tallies.clocks.iter().enumerate() {
            clock.store(self.read(position), Relaxed);
        }
    }

    fn start(&self, clock: usize) -> Timer {
        self.tallies.clocks[clock].fetch_sub(self.now().wrapping_sub(1), Relaxed);
        Timer { stats: self.clone(), clock }
    }

    fn now(&self) -> u64 {
        (self.epoch.elapsed().as_micros() as u64) << RUNNING_BITS
    }

    /// What a clock would be if its timers stopped now.
    fn read(&self, clock: usize) -> u64 {
        let value = self.tallies.clocks[clock].load(Relaxed);
        let running = value % (1 << RUNNING_BITS);
        value.wrapping_add(running.wrapping_mul(self.now().wrapping_sub(1)))
    }

    fn milliseconds(&self, clock: usize) -> f64 {
        (self.read(clock) >> RUNNING_BITS) as f64 / 1e3
    }
}

pub(crate) struct Timer {
    stats: Stats,
    clock: usize,
}

impl Drop for Timer {
    fn drop(&mut self) {
        self.stats.tallies.clocks[self.clock].fetch_add(self.stats.now().wrapping_sub(1), Relaxed);
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (name, count) in COUNTS.iter().zip(self.tallies.counts.iter()) {
            writeln!(out, "{name}: {}", count.load(Relaxed))?;
        }
        for (clock, name) in PHASES.iter().enumerate() {
            writeln!(out, "{name}: {:.3} ms", self.milliseconds(clock))?;
        }
        let enumerating = self.milliseconds(Phase::Enumerate as usize);
        if enumerating > 0.0 {
            writeln!(out, "terms a second: {:.0}", self.get(Count::Terms) as f64 / enumerating * 1e3)?;
        }
        for (strategy, name) in self.names.iter().enumerate() {
            let time = self.milliseconds(PHASES.len() + strategy);
            match self.tallies.answers[strategy].load(Relaxed) {
                0 if time == 0.0 => {}
                0 => writeln!(out, "strategy {name}: {time:.3} ms")?,
                answers => writeln!(out, "strategy {name}: {time:.3} ms, answered {answers}")?,
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Stats {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
