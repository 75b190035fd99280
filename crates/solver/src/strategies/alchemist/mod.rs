//! The Alchemist method: learns the unknowns one after another, each from what the specification says
//! at single points.
//!
//! That is all there is to say of a function whose calls in each constraint share their arguments.
//! Other specifications say more, and then a candidate can be refuted for good.

mod black_box;
mod cases;
mod guided;
mod lesson;
mod sweep;

use alchemist_problem::Valuation;
use alchemist_verify::Instance;

use lesson::{Lesson, NewProbes};

use crate::context::{Context, End, Polish, Step, Strategy};
use crate::relation::Relation;
use crate::residual::Residual;

/// The first refutation often only shows where the specification applies at all.
const SWEEP_AFTER: usize = 2;

/// With leaves and guards from the specification's own terms too.
pub(crate) fn start_guided(cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
    Alchemist::start(Residual::after_definitions(cx), guided::Guided::start, cx)
}

/// As published: the learner sees nothing but points.
pub(crate) fn start_black_box(cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
    Alchemist::start(Residual::new(cx), black_box::BlackBox::start, cx)
}

struct Alchemist {
    residual: Residual,
    new_probes: NewProbes,
    /// The lesson on the first open unknown, if there is one.
    lesson: Option<Lesson>,
    state: State,
    refutations: usize,
    /// Whether a lesson has been started again with more of the specification.
    has_unfolded: bool,
}

enum State {
    Learning,
    /// The lesson can make no use of this counterexample.
    Stuck(Valuation),
    /// A witness has been tried, and nothing is left but to give this reason.
    Over(&'static str),
}

impl Alchemist {
    fn start(residual: Residual, new_probes: NewProbes, cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
        let state = State::Learning;
        let mut strategy =
            Alchemist { residual, new_probes, lesson: None, state, refutations: 0, has_unfolded: false };
        strategy.next_lesson(cx)?;
        Ok(Box::new(strategy))
    }

    fn next_lesson(&mut self, cx: &mut Context) -> Result<(), End> {
        if let Some(&function) = self.residual.open.first() {
            let relation = Relation::new(cx, &self.residual, function)?;
            self.lesson = Some(Lesson::new(cx, relation, self.new_probes)?);
        }
        Ok(())
    }

    /// The lesson anew on its unfolded relation, the first time that there is one.
    fn unfolded_lesson(&mut self, cx: &mut Context) -> Option<Lesson> {
        if std::mem::replace(&mut self.has_unfolded, true) {
            return None;
        }
        let relation = self.lesson.take()?.oracle.relation.unfolded(cx, &self.residual)?;
        Lesson::new(cx, relation, self.new_probes).ok()
    }

    fn learn(&mut self, cx: &mut Context) -> Step {
        let Some(lesson) = &mut self.lesson else { return self.residual.candidate(cx, &[], Polish::Spell) };
        if let Some(inputs) = lesson.oracle.impossible.take() {
            self.state =
                State::Over("some input seems to have no right output, but that could not be proved");
            return self.residual.witness(lesson.oracle.relation.instances(&mut cx.pool, &inputs));
        }
        let Some((body, polish)) = lesson.round(cx) else { return Step::Searching };
        // Most first bodies are right, so the last function's goes straight to the verifier.
        let is_last = self.residual.open.len() == 1;
        if (!is_last || self.refutations >= SWEEP_AFTER) && lesson.finds_fault(cx, body) {
            return Step::Searching;
        }
        let function = self.residual.open[0];
        if is_last {
            return self.residual.candidate(cx, &[(function, body)], polish);
        }
        self.residual.define(cx, function, body, polish);
        self.next_lesson(cx).map_or_else(Step::Ended, |()| Step::Searching)
    }
}

impl Strategy for Alchemist {
    fn step(&mut self, cx: &mut Context) -> Step {
        match std::mem::replace(&mut self.state, State::Learning) {
            State::Learning => self.learn(cx),
            State::Over(reason) => Step::exhausted(reason),
            State::Stuck(valuation) => {
                self.lesson = self.unfolded_lesson(cx);
                self.refutations = 0;
                if self.lesson.is_some() {
                    return Step::Searching;
                }
                self.state = State::Over(
                    "no one input shows why a candidate is wrong, as with tied calls or irrational values",
                );
                self.residual.witness(Instance::all(&mut cx.pool, &cx.spec, &[valuation]))
            }
        }
    }

    fn refuted(&mut self, cx: &mut Context, valuation: &Valuation) {
        self.refutations += 1;
        let is_news = self.lesson.as_mut().is_some_and(|lesson| {
            let points = lesson.oracle.relation.points(cx, valuation);
            lesson.examine_all(cx, &points)
        });
        if !is_news {
            self.state = State::Stuck(valuation.clone());
        }
    }

    fn near_miss(&self, cx: &mut Context) -> Option<Vec<alchemist_term::Term>> {
        let lesson =
            self.lesson.as_ref().filter(|lesson| lesson.has_learnt && cx.spec.unknowns.len() == 1)?;
        Some(vec![lesson.body(&mut cx.pool)])
    }
}
