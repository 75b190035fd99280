//! Answers that take several searches: a further solution, the best one, and one within a bound on size.

use std::time::{Duration, Instant};

use alchemist_process::Limits;
use alchemist_term::Number;
use alchemist_verify::Answer;

use super::Search;
use crate::context::Stats;
use crate::run::{Aim, Demand, Failure, Stop};

/// The work after which a search for something that may not exist is given up: at least this much, and at
/// least so many times what the first answer took, as the problem is then no easier.
pub(super) const LEAST_EFFORT: Duration = Duration::from_secs(3);
const FIRST_ANSWERS: u32 = 8;
/// The work for a search that is only a short cut.
pub(super) const GLANCE: Duration = Duration::from_millis(100);
/// Z3 does not count all of its work, so the clock ends a search that has taken this much longer than its effort.
const OVERRUN: Duration = Duration::from_secs(10);
/// An objective may have no bound. With a margin that doubles, so many gains cross any range of 32 bits and back.
const MOST_GAINS: usize = 100;
/// Most optima are reached by the first gains, and then margins would be wasted.
const PLAIN_GAINS: usize = 2;

/// What one answer may take.
pub(super) struct Means<'a> {
    pub limits: Limits,
    pub progress: &'a mut dyn FnMut(&Stats),
}

impl Search<'_> {
    /// An answer for `aim`, by a search that is given up after about `effort`.
    fn pursue(&mut self, aim: Aim, effort: Option<Duration>, means: &mut Means) -> Result<Answer, Failure> {
        self.pursue_for((aim, Demand::Another), effort, means)
    }

    /// A smaller solution than the last.
    pub(super) fn smaller(&mut self, means: &mut Means) -> Result<Answer, Failure> {
        if self.oracles.is_some() {
            return self.pursue_for((Aim::Any, Demand::Smaller), None, means);
        }
        self.supervisor.demand_smaller();
        self.supervisor.answer(&means.limits, &mut || (means.progress)(&self.solver.stats))
    }

    fn pursue_for(
        &mut self,
        goal: (Aim, Demand),
        effort: Option<Duration>,
        means: &mut Means,
    ) -> Result<Answer, Failure> {
        let Some(mut oracles) = self.oracles.take() else { return self.search_once(goal, effort, means) };
        let outcome = oracles
            .as_mut()
            .map_err(|failure| failure.clone())
            .and_then(|it| self.consult(it, goal, effort, means));
        self.oracles = Some(oracles);
        outcome
    }

    /// One search in a new process.
    pub(super) fn search_once(
        &mut self,
        (aim, demand): (Aim, Demand),
        effort: Option<Duration>,
        means: &mut Means,
    ) -> Result<Answer, Failure> {
        let mut limits = means.limits.clone();
        let backstop = effort.map(|effort| Instant::now() + effort + OVERRUN);
        limits.deadline = limits.deadline.into_iter().chain(backstop).min();
        self.solver.prepare();
        self.supervisor.restart(aim, demand, effort);
        self.supervisor.answer(&limits, &mut || (means.progress)(&self.solver.stats))
    }

    /// The work for a gain that may never come. A caller who sets a time limit is willing to wait for it.
    fn patience(&self, means: &Means) -> Option<Duration> {
        means.limits.deadline.is_none().then_some(self.effort)
    }

    /// The first answer.
    pub(super) fn first(&mut self, means: &mut Means) -> Result<Answer, Failure> {
        let start = Instant::now();
        let answer = self.pursue(Aim::Any, None, means)?;
        self.effort = LEAST_EFFORT.max(start.elapsed() * FIRST_ANSWERS);
        match self.solver.options.size_limit {
            Some(most) if answer.definitions().is_none() => {
                // That was proved of small bodies only.
                self.supervisor.lift_size_limit();
                let unbounded = self.pursue(Aim::Any, Some(GLANCE), means).ok();
                self.supervisor.given().clear();
                let reason = format!("no solution is within the size limit of {most}");
                unbounded
                    .filter(|it| it.definitions().is_none())
                    .ok_or(Failure { stop: Stop::Exhausted, reason })
            }
            _ if answer.values().is_some() => Ok(self.optimise(answer, means)),
            _ => Ok(answer),
        }
    }

    /// A solution that behaves like no earlier one or, failing that, is written like none.
    pub(super) fn further(&mut self, means: &mut Means) -> Result<Answer, Failure> {
        if self.repetition.is_none() {
            // The rest of the time is for another text.
            let now = Instant::now();
            let deadline = means.limits.deadline.map(|end| now + end.saturating_duration_since(now) / 2);
            let limits = Limits { deadline, ..means.limits.clone() };
            let outcome = self.pursue(
                Aim::NewBehaviour,
                Some(self.effort),
                &mut Means { limits, progress: means.progress },
            );
            self.repetition = Some(match outcome {
                Ok(answer) if answer.definitions().is_some() => return Ok(answer),
                Ok(_) if self.solver.options.size_limit.is_none() => {
                    "no solution has a new behaviour, so this one is only written differently"
                }
                _ => {
                    "no solution with a new behaviour was found, so this one may only be written differently"
                }
            });
        }
        let outcome = match self.pursue(Aim::NewText, Some(self.effort), means) {
            // There is a solution, so this was proved only of the others.
            Ok(answer) if answer.definitions().is_none() => Err(Stop::Exhausted.into()),
            outcome => outcome,
        };
        if outcome.is_ok() {
            self.remark = self.repetition.map(|repetition| format!("note: {repetition}"));
        }
        outcome.map_err(|failure| match failure.stop {
            Stop::Exhausted | Stop::Work => {
                Failure { reason: "no further solution was found".to_owned(), ..failure }
            }
            _ => failure,
        })
    }

    /// The best solution that can be found from `best` on.
    fn optimise(&mut self, mut best: Answer, means: &mut Means) -> Answer {
        // Real values may creep towards a bound that none reaches, so gains below a step are left to the end.
        let step = if self.has_real_objective { Number::ratio(1, 1_000_000) } else { Number::ZERO };
        let mut verdict = self.climb(&mut best, &step, means);
        if verdict.is_ok() && !step.is_zero() {
            verdict = self.close_in(&mut best, means);
        }
        if verdict.is_ok() && self.solver.options.size_limit.is_some() {
            verdict = Err("none within the size limit is better".to_owned());
        }
        self.is_optimal = verdict.is_ok();
        self.remark = Some(match verdict {
            Ok(()) => "optimal: it is proved that no solution is better".to_owned(),
            Err(doubt) => format!("best found, not proved optimal: {doubt}"),
        });
        best
    }

    /// Improves `best` until it is proved that nothing is better by `step`, or says why that is in doubt. While
    /// gains keep coming the margin doubles, and from the first that is too wide this is a binary search.
    fn climb(&mut self, best: &mut Answer, step: &Number, means: &mut Means) -> Result<(), String> {
        let narrowest = Number::from(2);
        let mut margin: Option<Number> = None;
        let mut is_widening = false;
        let mut gains = 0;
        while gains < MOST_GAINS || means.limits.deadline.is_some() {
            let Some(wanted) = margin.filter(|_| !means.limits.are_reached()) else {
                if !self.improve(best, step, self.patience(means), means)? {
                    return Ok(());
                }
                gains += 1;
                is_widening = true;
                margin = (gains >= PLAIN_GAINS).then(|| narrowest.clone());
                continue;
            };
            let has_gained = self.improve(best, &wanted, Some(GLANCE), means) == Ok(true);
            gains += usize::from(has_gained);
            is_widening &= has_gained;
            let factor = if is_widening { Number::from(2) } else { Number::ratio(1, 2) };
            margin = Some(wanted * factor).filter(|margin| *margin >= narrowest);
        }
        Err(format!("it was still improving after {gains} gains, and may have no bound"))
    }

    /// Takes the last small gains on `best`, and proves that there is no other or says why that is in doubt.
    fn close_in(&mut self, best: &mut Answer, means: &mut Means) -> Result<(), String> {
        for _ in 0..PLAIN_GAINS {
            if !self.improve(best, &Number::ZERO, self.patience(means), means)? {
                return Ok(());
            }
        }
        Err("it is within a millionth of a bound that may not be reached".to_owned())
    }

    /// Replaces `best` with a solution that is better by `margin`. `false` is a proof that there is none.
    fn improve(
        &mut self,
        best: &mut Answer,
        margin: &Number,
        effort: Option<Duration>,
        means: &mut Means,
    ) -> Result<bool, String> {
        match self.pursue(Aim::Better(margin.clone()), effort, means) {
            Ok(answer) if answer.definitions().is_none() => Ok(false),
            Ok(better) => {
                *best = better;
                Ok(true)
            }
            Err(Failure { stop: Stop::Work, .. }) => Err("a bounded effort brought no gain".to_owned()),
            Err(Failure { stop: Stop::Time, .. }) if !means.limits.are_reached() => {
                Err("a bounded effort brought no gain".to_owned())
            }
            Err(Failure { stop: Stop::Exhausted, .. }) => Err("no strategy finds a better one".to_owned()),
            Err(Failure { stop: Stop::Oracle, reason }) => Err(reason),
            Err(failure) => Err(failure.stop.to_string()),
        }
    }
}
