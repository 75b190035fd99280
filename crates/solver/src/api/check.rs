//! Judges another solver's output, within the same limits as a search.

use std::time::Duration;

use alchemist_parser::{Body, Claim, Error, Problem, Responses};
use alchemist_problem::Spec;
use alchemist_process::{Child, Event, Limits, stack_size};
use alchemist_smt::{Context, LazySmt};
use alchemist_term::Pool;
use alchemist_verify::{Judgement, Verifier};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Solver;
use super::consult::Finding;
use crate::oracles::{Meanings, Outlook};
use crate::run::{Failure, Stop};

impl Solver {
    /// Judges each response in `output` against its problem. Messages call the output `name`.
    /// A lone solution is taken to answer every problem.
    ///
    /// ```
    /// use alchemist_solver::{Judgement, Options, Solver};
    ///
    /// let text = "(synth-fun f ((n Int)) Int) (declare-var k Int) (constraint (> (f k) k)) (check-synth)";
    /// let (problems, output) = (alchemist_parser::parse(text)?, "(define-fun f ((m Int)) Int (+ m 5))");
    /// assert_eq!(Solver::new(Options::default()).check(problems, output, "answer"), [Judgement::Valid(3)]);
    /// # Ok::<(), alchemist_parser::Error>(())
    /// ```
    pub fn check(&mut self, problems: Vec<Problem>, output: &str, name: &str) -> Vec<Judgement> {
        let blame = |error: Error| Judgement::of_error(&error, name, output);
        let mut responses = match Responses::new(output) {
            Ok(responses) => responses,
            Err(error) => return vec![blame(error)],
        };
        let all = responses.clone();
        let mut is_lone = false;
        let mut judgements = Vec::new();
        for mut problem in problems {
            if is_lone {
                responses = all.clone();
            }
            let claim = responses.read(&mut problem);
            is_lone |=
                judgements.is_empty() && responses.is_empty() && matches!(claim, Ok(Claim::Solution(_)));
            judgements.push(match claim {
                Ok(Claim::Solution(bodies)) => {
                    self.judge(problem, bodies).unwrap_or_else(|failure| Judgement::Undecided(failure.reason))
                }
                Ok(Claim::Infeasible) => Judgement::Infeasible,
                Ok(Claim::NoModel) => Judgement::Undecided("no model follows the verdict".to_owned()),
                Ok(Claim::Fail(words)) => Judgement::Fail(words),
                Err(error) => blame(error),
            });
        }
        judgements.extend(responses.surplus().map(blame));
        judgements
    }

    fn judge(&mut self, problem: Problem, bodies: Vec<Body>) -> Result<Judgement, Failure> {
        let limits = self.options.limits();
        let Some(mut oracles) = self.oracles_of(&problem).transpose()? else {
            return self.judge_plain(problem, bodies, &limits);
        };
        let meanings = Meanings::new(&mut oracles.problem, &bodies);
        if let Finding::Proved = self.hold_to(&mut oracles, &bodies, &limits)? {
            return self.judge_plain(oracles.strict(&meanings), bodies, &limits);
        }
        // A fault counts only if it rests on nothing but what the oracles have said.
        Ok(
            match self.judge_plain(
                oracles.relaxed_for(Some(&meanings), Outlook::Hopeful, &limits)?,
                bodies,
                &limits,
            )? {
                wrong @ Judgement::Wrong(_) if oracles.is_relaxation_final() => wrong,
                _ => Judgement::Undecided("the oracles' replies do not settle it".to_owned()),
            },
        )
    }

    fn judge_plain(
        &mut self,
        problem: Problem,
        bodies: Vec<Body>,
        limits: &Limits,
    ) -> Result<Judgement, Failure> {
        Ok(self.with_verifier(problem, limits, move |verifier, pool, _| verifier.judge(pool, &bodies))?)
    }

    /// What `job` makes of the verifier of `problem`, in a process of its own.
    pub(super) fn with_verifier<T: Serialize + DeserializeOwned>(
        &mut self,
        mut problem: Problem,
        limits: &Limits,
        job: impl FnOnce(&mut Verifier, &mut Pool, &Spec) -> T + Send + 'static,
    ) -> Result<T, Stop> {
        self.rest();
        self.prepare();
        let child = Child::spawn(|parent| {
            let to_parent = parent.clone();
            let has_started = parent.spawn(stack_size(|| 1), move || {
                let spec = problem.specify();
                let (mut verifier, mut pool) =
                    Verifier::new(problem, spec.clone(), LazySmt::new(Context::new));
                to_parent.send(&job(&mut verifier, &mut pool, &spec));
            });
            // No message comes, but this sees if the parent has gone.
            while has_started && parent.receive::<()>(Duration::from_secs(1)).is_none() {}
        });
        match child.map_err(|_| Stop::Fault)?.wait(limits, &mut || {}) {
            Event::Message(message) => Ok(message),
            Event::TimeUp => Err(Stop::Time),
            Event::Cancelled => Err(Stop::Cancelled),
            Event::OutOfMemory(_) => Err(Stop::Memory),
            Event::Crashed(_) => Err(Stop::Fault),
        }
    }
}
