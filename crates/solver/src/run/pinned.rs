//! Steers the usual strategies to side conditions, of which they know nothing.
//!
//! A *pin* is a ground constraint that implies a condition: that the body differs from an earlier one at this
//! point, or has the best conceivable value at that. The strategies run on the specification with some pins.
//! Their candidates go to the verifier of the real one, and their witnesses only show that the pins were ill chosen.

use std::sync::Arc;

use alchemist_problem::{Spec, Valuation};
use alchemist_term::Term;

use super::Plan;
use crate::context::{Board, Context, End, Start, Step, Strategy, Work, price};
use crate::relaxation::{pins_for_objectives, pins_for_possibilities};

/// The work of the likeliest strategy on the first pins. It doubles whenever it may have been too little.
const FIRST_ALLOWANCE: Work = Work::millis(10);
/// After so many choices of pins in a row that are none or the same, there is no other to be had.
const MOST_REPEATS: usize = 8;

struct Pinned {
    attempt: Option<Attempt>,
    last_pins: Vec<Term>,
    repeats: usize,
    allowance: Work,
}

/// The search under one choice of pins.
struct Attempt {
    spec: Arc<Spec>,
    board: Arc<Board>,
    /// The strategies that have not had their turn, the next last.
    waiting: Vec<Start>,
    running: Option<Box<dyn Strategy>>,
    /// What the running strategy has done, and may do. Each that uses it up leaves half as much to the next.
    spent: Work,
    allowance: Work,
    /// Whether some strategy might have got further with more work.
    was_hurried: bool,
}

pub(super) fn start(_: &mut Context) -> Result<Box<dyn Strategy>, End> {
    Ok(Box::new(Pinned { attempt: None, last_pins: Vec::new(), repeats: 0, allowance: FIRST_ALLOWANCE }))
}

impl Pinned {
    fn choose_pins(&mut self, cx: &mut Context) -> Step {
        let pins = match cx.spec.clone().conditions.objectives.as_ref() {
            Some(objectives) if cx.spec.conditions.possibilities.is_empty() => {
                pins_for_objectives(cx, objectives)
            }
            _ => pins_for_possibilities(cx),
        };
        match pins.filter(|pins| *pins != self.last_pins) {
            Some(pins) => {
                let spec = Arc::new(cx.spec.pinned(&mut cx.pool, &pins));
                let waiting = Plan::finders(&spec.shape).into_iter().rev().collect();
                let (board, spent) = Default::default();
                self.attempt = Some(Attempt {
                    spec,
                    board,
                    waiting,
                    running: None,
                    spent,
                    allowance: self.allowance,
                    was_hurried: false,
                });
                self.last_pins = pins;
                self.repeats = 0;
            }
            // The objectives' pins only change with the counterexamples.
            None if cx.spec.conditions.possibilities.is_empty() => return Step::Waiting(cx.board.size()),
            None if self.repeats == MOST_REPEATS => return Step::exhausted("no further solution was found"),
            None => self.repeats += 1,
        }
        Step::Searching
    }
}

impl Attempt {
    /// Runs `act` with the pinned specification in the place of the real one.
    fn within<T>(&mut self, cx: &mut Context, act: impl FnOnce(&mut Attempt, &mut Context) -> T) -> T {
        let spec = std::mem::replace(&mut cx.spec, self.spec.clone());
        let board = std::mem::replace(&mut cx.board, self.board.clone());
        let is_bounded = std::mem::replace(&mut cx.is_bounded, true);
        let before = cx.spent();
        let result = act(self, cx);
        self.spent += cx.spent() - before;
        (cx.spec, cx.board, cx.is_bounded) = (spec, board, is_bounded);
        result
    }

    /// A step of the strategy whose turn it is, unless all have had theirs.
    fn step(&mut self, cx: &mut Context) -> Option<Step> {
        cx.charge(price::TURN);
        if self.running.is_some() && self.spent > self.allowance {
            self.allowance = self.allowance / 2;
            self.running = None;
            self.was_hurried = true;
        }
        let Some(strategy) = &mut self.running else {
            self.running = self.waiting.pop()?(cx).ok();
            self.spent = Work::ZERO;
            return Some(Step::Searching);
        };
        match strategy.step(cx) {
            Step::Witness(_) => return None,
            Step::Ended(_) | Step::Waiting(_) => self.running = None,
            step => return Some(step),
        }
        Some(Step::Searching)
    }
}

impl Strategy for Pinned {
    fn step(&mut self, cx: &mut Context) -> Step {
        let Some(attempt) = &mut self.attempt else { return self.choose_pins(cx) };
        if let Some(step) = attempt.within(cx, Attempt::step) {
            return step;
        }
        if attempt.was_hurried {
            self.allowance = self.allowance * 2;
            self.last_pins.clear();
        }
        self.attempt = None;
        Step::Searching
    }

    fn refuted(&mut self, cx: &mut Context, valuation: &Valuation) {
        let Some(attempt) = &mut self.attempt else { return };
        attempt.board.post_counterexample(valuation.clone());
        attempt.within(cx, |attempt, cx| attempt.running.iter_mut().for_each(|it| it.refuted(cx, valuation)));
        // The verifier's work counts too, or a strategy of quick and wrong guesses would keep its turn.
        attempt.spent += price::SKETCH_ROUND;
    }

    fn pass_over(&mut self, _: &mut Context) -> bool {
        self.attempt.iter_mut().for_each(|attempt| attempt.running = None);
        true
    }
}
