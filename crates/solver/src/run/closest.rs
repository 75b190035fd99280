//! Keeps the wrong bodies that came closest, to explain a `fail` in the log. It does nothing unless that is read.

use alchemist_problem::Valuation;
use alchemist_term::{Program, Term, Value};
use alchemist_verify::Verifier;
use fastrand::Rng;

use super::team::{Report, Team};
use crate::context::{Context, Strategy, Work};
use crate::sample::Sampler;

/// Enough to tell a body that is nearly right from one that is not.
const TESTS: usize = 64;

#[derive(Default)]
pub(super) struct Closest {
    /// The work at which to ask a strategy for its best bodies. It grows by half each time.
    next_poll: Work,
}

impl Closest {
    pub fn ask(cx: &mut Context, strategy: &dyn Strategy) -> Option<Vec<Term>> {
        log::log_enabled!(log::Level::Info).then(|| strategy.near_miss(cx))?
    }

    /// Now and then, considers what `strategy` has so far.
    pub fn poll(&mut self, team: &Team, cx: &mut Context, verifier: &Verifier, strategy: &dyn Strategy) {
        if cx.spent() >= self.next_poll
            && let Some(bodies) = Closest::ask(cx, strategy)
        {
            self.next_poll = cx.spent() + cx.spent() / 2;
            self.consider(team, cx, verifier, &bodies, None);
        }
    }

    /// Tells the supervisor in how many tests `bodies` fail, if they do or there is a known `fault`.
    pub fn consider(
        &self,
        team: &Team,
        cx: &mut Context,
        verifier: &Verifier,
        bodies: &[Term],
        fault: Option<&Valuation>,
    ) {
        if !log::log_enabled!(log::Level::Info) {
            return;
        }
        let meanings: Vec<_> = cx.spec.functions().zip(bodies.iter().copied()).collect();
        let conjuncts = cx.pool.inline_all(&cx.spec.conjuncts, &meanings);
        let mut program = Program::new(&cx.pool, &cx.spec.variables, &conjuncts);
        // All threads draw the same tests, so that their counts can be compared.
        let sampler = Sampler::new(&cx.pool, &cx.spec.variables, &[cx.spec.formula]);
        let mut rng = Rng::with_seed(0);
        let mut fault = fault.cloned();
        let mut failures = 0;
        for _ in 0..if cx.spec.variables.is_empty() { 1 } else { TESTS } {
            let test = sampler.draw(&mut rng);
            program.run(test.iter().cloned());
            failures += program.outputs().filter(|&truth| *truth == Value::Bool(false)).count();
            if failures > 0 && fault.is_none() {
                fault = Some(test.into());
            }
        }
        if let Some(fault) = fault {
            let explanation = match &team.restatement {
                Some(restatement) => {
                    let bodies = restatement.stated_bodies(&mut cx.pool, bodies);
                    verifier.explain(&mut cx.pool, &bodies, &restatement.stated_valuations(&[fault])[0])
                }
                None => verifier.explain(&mut cx.pool, bodies, &fault),
            };
            team.parent.send(&Report::Closest(failures, explanation));
        }
    }
}
