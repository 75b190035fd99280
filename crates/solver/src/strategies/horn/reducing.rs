//! The strategy `ice`: on the system as it is written and, unless that is quick, on its reduction.

use alchemist_verify::Witness;

use super::ice::{ALONE, Ice, Tasks, WITH_SPACER};
use super::reduce::Reduction;
use super::system::System;
use crate::context::{Context, End, Step, Strategy, Work};

/// Most systems are decided within this work, which is less than looking for a reduction takes.
const PATIENCE: Work = Work::millis(10);

struct Reducing {
    tasks: Tasks,
    plain: Ice,
    /// The system, and when to try to reduce it, until that has been done.
    due: Option<(System, Work)>,
    reduced: Option<(Reduction, Ice)>,
}

pub(crate) fn start(cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
    Reducing::start(cx, ALONE)
}

/// The same, with its lemmas and accelerated loops handed to Z3's engine too.
pub(crate) fn start_with_spacer(cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
    Reducing::start(cx, WITH_SPACER)
}

impl Reducing {
    fn start(cx: &mut Context, tasks: Tasks) -> Result<Box<dyn Strategy>, End> {
        let system = System::new(cx)?;
        let due = Some((system.clone(), cx.spent() + PATIENCE));
        Ok(Box::new(Reducing { tasks, plain: Ice::new(cx, system, tasks), due, reduced: None }))
    }

    /// A step on the reduction, if there is one that is still of use.
    fn reduced_step(&mut self, cx: &mut Context) -> Option<Step> {
        let (reduction, ice) = self.reduced.as_mut()?;
        let lifted = match ice.step(cx) {
            Step::Searching => return Some(Step::Searching),
            Step::Candidate(found) => {
                reduction.solution(cx, &found.bodies).map(|it| Step::candidate(it, found.polish))
            }
            Step::Witness(Witness::Trace(trace)) => reduction.trace(cx, &trace).map(Step::Witness),
            Step::Witness(_) | Step::Waiting(_) | Step::Ended(_) => None,
        };
        self.reduced = None;
        lifted
    }
}

impl Strategy for Reducing {
    fn step(&mut self, cx: &mut Context) -> Step {
        if let Some((system, _)) =
            self.due.take_if(|(_, due)| cx.spent() >= *due || self.plain.is_past_opening())
            && let Some((reduction, reduced)) = Reduction::new(cx, &system)
        {
            self.reduced = Some((reduction, Ice::new(cx, reduced, self.tasks)));
        }
        self.reduced_step(cx).unwrap_or_else(|| self.plain.step(cx))
    }

    fn near_miss(&self, cx: &mut Context) -> Option<Vec<alchemist_term::Term>> {
        Some(cx.board.lemmas(&mut cx.pool, &cx.spec))
    }
}
