//! Watches a search from outside its process. If that is lost, it starts another without the strategy at fault.

use std::num::NonZeroUsize;
use std::time::Duration;

use alchemist_parser::Problem;
use alchemist_process::{Child, Event, Limits, between_forks};
use alchemist_verify::Answer;
use itertools::Itertools;

use super::portfolio::NAMES;
use super::team::{Brief, Report};
use super::{Aim, Demand, Failure, Options, Stop, workers};
use crate::context::{End, Stats};

pub(crate) struct Supervisor {
    /// Only a child takes it.
    problem: Option<Problem>,
    brief: Brief,
    pub child: Option<Child>,
    /// The caller's limit on work, of which one aim may get less.
    work_limit: Option<Duration>,
    /// Whether the next process must have one thread, as the last was lost and its threads share the blame.
    is_careful: bool,
    /// The bodies that have failed the fewest tests, with that count.
    closest: Option<(usize, String)>,
}

impl Supervisor {
    pub fn new(problem: Problem, options: Options, stats: Stats) -> Supervisor {
        let (seal, wanted, aim, ended) = Default::default();
        let work_limit = options.work_limit;
        let brief = Brief { options, stats, seal, wanted, aim, ended };
        Supervisor {
            problem: Some(problem),
            brief,
            child: None,
            work_limit,
            is_careful: false,
            closest: None,
        }
    }

    /// The solutions so far.
    pub fn given(&mut self) -> &mut Vec<Answer> {
        &mut self.brief.wanted.given
    }

    /// Has the next answer come from a new process, which seeks `aim` with no more work than `effort`.
    pub fn restart(&mut self, aim: Aim, demand: Demand, effort: Option<Duration>) {
        if self.child.take().is_some() {
            self.brief.stats.settle();
        }
        self.brief.aim = aim;
        self.brief.options.work_limit = self.work_limit.into_iter().chain(effort).min();
        self.brief.ended.clear();
        self.brief.wanted.demand(demand);
        self.closest = None;
    }

    /// Has later processes work on `problem`.
    pub fn pose(&mut self, problem: Problem) {
        self.problem = Some(problem);
    }

    pub fn lift_size_limit(&mut self) {
        self.brief.options.size_limit = None;
    }

    /// Has the next answer be smaller than the last. The strategies keep what they have learnt, if that still holds.
    pub fn demand_smaller(&mut self) {
        if self.brief.aim != Aim::Any {
            self.restart(Aim::Any, Demand::Smaller, None);
        }
        self.brief.wanted.demand(Demand::Smaller);
        if let Some(child) = &self.child {
            child.send(&Demand::Smaller);
        }
    }

    /// The next answer, or why there is none.
    pub fn answer(&mut self, limits: &Limits, tick: &mut dyn FnMut()) -> Result<Answer, Failure> {
        let outcome = self.watch(limits, tick);
        if let (Err(_), Some((_, closest))) = (&outcome, &self.closest) {
            log::info!("the closest candidate was\n  {}", closest.replace('\n', "\n  "));
        }
        outcome
    }

    fn watch(&mut self, limits: &Limits, tick: &mut dyn FnMut()) -> Result<Answer, Failure> {
        loop {
            let child = match &mut self.child {
                Some(child) => child,
                None => self.start(limits)?,
            };
            match child.wait(limits, tick) {
                Event::Message(Report::Answer(strategy, sealed)) => {
                    let answer = self.brief.seal.open(sealed).ok_or_else(|| self.stopped(Stop::Fault))?;
                    log::info!("answered by {}", NAMES[strategy]);
                    self.brief.stats.add_answer(strategy);
                    self.brief.wanted.give(answer.clone());
                    return Ok(answer);
                }
                Event::Message(Report::Ended(strategy, end)) => self.brief.ended.push((strategy, end)),
                Event::Message(Report::Closest(failures, text)) => {
                    if self.closest.as_ref().is_none_or(|closest| failures <= closest.0) {
                        self.closest = Some((failures, text));
                    }
                }
                Event::Message(Report::Over) => return Err(self.exhausted()),
                Event::Message(Report::OutOfWork) => return Err(self.stopped(Stop::Work)),
                Event::TimeUp => return Err(self.stopped(Stop::Time)),
                Event::Cancelled => return Err(self.stopped(Stop::Cancelled)),
                Event::OutOfMemory(culprit) => self.recover(culprit, End::OutOfMemory, Stop::Memory)?,
                Event::Crashed(culprit) => self.recover(culprit, End::Crashed, Stop::Fault)?,
            }
        }
    }

    fn start(&mut self, limits: &Limits) -> Result<&mut Child, Failure> {
        let mut brief = self.brief.clone();
        brief.options.memory = limits.memory;
        if self.is_careful {
            brief.options.jobs = Some(NonZeroUsize::MIN);
        }
        match Child::spawn(|parent| {
            workers::search(self.problem.take().expect("it is unused"), brief, parent)
        }) {
            Ok(child) => Ok(self.child.insert(child)),
            Err(error) => {
                Err(Failure { stop: Stop::Fault, reason: format!("cannot start a process: {error}") })
            }
        }
    }

    /// Ends `culprit` for the loss of the child. If there is none to blame even on one thread, that is a `stop`.
    fn recover(&mut self, culprit: Option<usize>, end: End, stop: Stop) -> Result<(), Failure> {
        self.child = None;
        self.brief.stats.settle();
        // Without Z3, each strategy would crash in its turn.
        between_forks(alchemist_smt::load).map_err(|reason| Failure { stop: Stop::Fault, reason })?;
        match culprit {
            Some(strategy) if self.brief.ended.iter().all(|ended| ended.0 != strategy) => {
                log::info!("{} ends: {end}", NAMES[strategy]);
                self.brief.ended.push((strategy, end));
                self.is_careful = false;
            }
            _ if self.is_careful => return Err(self.stopped(stop)),
            _ => {
                log::info!("the search starts again on one thread: {end}");
                self.is_careful = true;
            }
        }
        Ok(())
    }

    /// The reason for `stop`, with what else has kept strategies from an answer.
    fn stopped(&self, stop: Stop) -> Failure {
        let mut reason = stop.to_string();
        for (end, what) in [(End::OutOfMemory, "out of memory"), (End::Crashed, "that crashed or hung")] {
            let mut strategies =
                self.brief.ended.iter().filter(|ended| ended.1 == end).map(|ended| NAMES[ended.0]);
            let names = strategies.join(", ");
            if !names.is_empty() {
                reason += &format!("; strategies {what}: {names}");
            }
        }
        if let Some((_, end)) =
            self.brief.ended.iter().find(|ended| matches!(ended.1, End::Unproved(_) | End::Inconclusive))
        {
            reason += &format!("; {end}");
        }
        Failure { stop, reason }
    }

    /// Why no strategy is left. The ends that the user can do most about come first.
    fn exhausted(&self) -> Failure {
        let rank = |&&(strategy, ref end): &&(usize, End)| match end {
            End::OutOfMemory => (0, strategy),
            End::Crashed => (1, strategy),
            End::Unproved(_) | End::Inconclusive => (2, strategy),
            End::Exhausted(_) => (3, strategy),
            End::Unsuited(_) => (4, strategy),
        };
        match self.brief.ended.iter().min_by_key(rank).map(|ended| &ended.1) {
            Some(End::OutOfMemory) => self.stopped(Stop::Memory),
            Some(End::Crashed) | None => self.stopped(Stop::Fault),
            Some(End::Unsuited(construct)) => {
                Failure { stop: Stop::Unsupported, reason: format!("no chosen strategy handles {construct}") }
            }
            Some(end) => Failure { stop: Stop::Exhausted, reason: end.to_string() },
        }
    }
}
