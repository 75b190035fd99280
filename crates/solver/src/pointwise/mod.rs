//! Learns the unknowns one after another, each from what the specification says at single points.
//!
//! That is all there is to say of a function whose calls in each constraint share their arguments.
//! Other specifications say more, and then a candidate can be refuted for good.

mod compile;
mod oracle;
mod outputs;
mod region;
mod relation;
mod sweep;

use alchemist_term::{Number, Term};

pub(crate) use oracle::Oracle;
pub(crate) use region::Region;
pub(crate) use relation::{Relation, coordinates, isolate};

use sweep::Sweep;

use crate::refute;
use crate::remainder::Remainder;
use crate::spec::Valuation;
use crate::strategy::{Step, Strategy};
use crate::workspace::Workspace;

/// The first refutation often only shows where the specification applies at all.
const SWEEP_AFTER: usize = 2;

/// A teacher and a learner at work on one function.
pub(crate) trait Lesson {
    fn round(&mut self, work: &mut Workspace, oracle: &mut Oracle) -> Round;

    /// Z3 suspects the last body at `inputs`. Tells whether that gives the learner something new.
    fn suspect(&mut self, work: &mut Workspace, oracle: &mut Oracle, inputs: &[Number]) -> bool;
}

pub(crate) enum Round {
    Going,
    /// A body that the teacher finds no fault with.
    Body(Term),
}

pub(crate) type StartLesson = fn(&mut Workspace, &mut Oracle) -> Box<dyn Lesson>;

pub(crate) struct Pointwise {
    remainder: Remainder,
    start_lesson: StartLesson,
    current: Option<Current>,
    /// A counterexample that no lesson can use.
    stuck_at: Option<Valuation>,
    /// Whether a lesson has been started again with more of the specification.
    has_unfolded: bool,
    /// Why the search is over, once its witness has been tried.
    end: Option<String>,
}

struct Current {
    oracle: Oracle,
    lesson: Box<dyn Lesson>,
    sweep: Sweep,
    refutations: usize,
}

impl Pointwise {
    pub fn new(remainder: Remainder, start_lesson: StartLesson) -> Pointwise {
        Pointwise { remainder, start_lesson, current: None, stuck_at: None, has_unfolded: false, end: None }
    }

    /// Starts the current lesson again on its unfolded relation, the first time that there is one.
    fn unfold(&mut self, work: &mut Workspace) -> Option<()> {
        let current = self.current.take().filter(|_| !std::mem::replace(&mut self.has_unfolded, true))?;
        let relation = current.oracle.relation.unfolded(work, &self.remainder, self.remainder.open[0])?;
        self.current = Some(Current::new(work, relation, self.start_lesson).ok()?);
        Some(())
    }

    fn advance(&mut self, work: &mut Workspace) -> Result<Step, String> {
        let Some(&function) = self.remainder.open.first() else {
            return self.remainder.candidate(work, &[]).map(Step::Candidate);
        };
        let current = match &mut self.current {
            Some(current) => current,
            empty => {
                let relation = Relation::new(work, &self.remainder, function)?;
                empty.insert(Current::new(work, relation, self.start_lesson)?)
            }
        };
        if let Some(inputs) = current.oracle.impossible.take() {
            self.end =
                Some("an input seems to admit no output, perhaps only after earlier choices".to_owned());
            let witness = current.oracle.relation.witness(work, &inputs);
            return Ok(Step::Witness(self.remainder.complete(witness)));
        }
        let Round::Body(body) = current.lesson.round(work, &mut current.oracle) else {
            return Ok(Step::Searching);
        };
        // Most first bodies are right, so the last function's goes straight to the verifier.
        let is_last = self.remainder.open.len() == 1;
        if (!is_last || current.refutations >= SWEEP_AFTER) && current.finds_fault(work, body) {
            return Ok(Step::Searching);
        }
        if is_last {
            return self.remainder.candidate(work, &[(function, body)]).map(Step::Candidate);
        }
        self.remainder.define(work, function, body);
        self.current = None;

        Ok(Step::Searching)
    }
}

impl Strategy for Pointwise {
    fn step(&mut self, work: &mut Workspace) -> Step {
        if let Some(reason) = self.end.take() {
            return Step::GaveUp(reason);
        }
        if let Some(valuation) = self.stuck_at.take()
            && self.unfold(work).is_none()
        {
            self.end = Some(
                "single points do not explain a counterexample, as when calls are tied together".to_owned(),
            );
            return Step::Witness(self.remainder.complete(refute::witness(work, &[valuation])));
        }
        self.advance(work).unwrap_or_else(Step::GaveUp)
    }

    fn refuted(&mut self, work: &mut Workspace, valuation: &Valuation) {
        let is_news = self.current.as_mut().is_some_and(|current| {
            current.refutations += 1;
            let points = current.oracle.relation.points(work, valuation);
            current.suspect(work, &points)
        });
        if !is_news {
            self.stuck_at = Some(valuation.clone());
        }
    }
}

impl Current {
    fn new(work: &mut Workspace, relation: Relation, start_lesson: StartLesson) -> Result<Current, String> {
        let mut oracle = Oracle::new(work, relation)?;
        let lesson = start_lesson(work, &mut oracle);
        Ok(Current { oracle, lesson, sweep: Sweep::default(), refutations: 0 })
    }

    /// Whether Z3 finds `body` wrong in a way that the lesson can learn from.
    fn finds_fault(&mut self, work: &mut Workspace, body: Term) -> bool {
        let faults = self.sweep.faults(work, &self.oracle.relation, body);

        self.suspect(work, &faults)
    }

    fn suspect(&mut self, work: &mut Workspace, points: &[Vec<Number>]) -> bool {
        points.iter().filter(|inputs| self.lesson.suspect(work, &mut self.oracle, inputs)).count() > 0
    }
}
