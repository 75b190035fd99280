//! The strategy `ice`: on the system as it is written and, unless that is quick, on its reduction.

use super::ice::{ALONE, Ice, Tasks, WITH_SPACER};
use super::reduce::Reduction;
use super::system::System;
use crate::context::End;
use crate::context::{Context, Work};
use crate::context::{Step, Strategy};
use alchemist_verify::Witness;

/// Most systems are decided within this work, which is less than looking for a reduction takes.
const PATIENCE: Work = Work::millis(10);

struct Staged {
    tasks: Tasks,
    plain: Ice,
    /// The system, and when to try to reduce it, until that has been done.
    due: Option<(System, Work)>,
    reduced: Option<(Reduction, Ice)>,
}

pub(crate) fn start(cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
    Staged::start(cx, ALONE)
}

/// The same, with its lemmas and accelerated loops handed to Z3's engine too.
pub(crate) fn start_with_spacer(cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
    Staged::start(cx, WITH_SPACER)
}

impl Staged {
    fn start(cx: &mut Context, tasks: Tasks) -> Result<Box<dyn Strategy>, End> {
        let system = System::new(cx)?;
        let due = Some((system.clone(), cx.spent() + PATIENCE));
        Ok(Box::new(Staged { tasks, plain: Ice::new(cx, system, tasks), due, reduced: None }))
    }

    /// A step on the reduction, if there is one that is still of use.
    fn reduced_step(&mut self, cx: &mut Context) -> Option<Step> {
        let (reduction, ice) = self.reduced.as_mut()?;
        let lifted = match ice.step(cx) {
            Step::Searching => return Some(Step::Searching),
            Step::Candidate(found) => {
                reduction.solution(cx, &found.bodies).map(|bodies| Step::candidate(bodies, found.polish))
            }
            Step::Witness(Witness::Trace(trace)) => reduction.trace(cx, &trace).map(Step::Witness),
            Step::Witness(_) | Step::Waiting(_) | Step::Ended(_) => None,
        };
        self.reduced = None;
        lifted
    }
}

impl Strategy for Staged {
    fn step(&mut self, cx: &mut Context) -> Step {
        if let Some((system, _)) =
            self.due.take_if(|(_, due)| cx.spent() >= *due || self.plain.is_past_opening())
        {
            self.reduced = Reduction::new(cx, &system)
                .map(|(reduction, system)| (reduction, Ice::new(cx, system, self.tasks)));
        }
        self.reduced_step(cx).unwrap_or_else(|| self.plain.step(cx))
    }
}
