//! The loop around a problem with oracles: search, examine the answer, and search again with what that has brought.

use std::time::Duration;

use alchemist_parser::Body;
use alchemist_process::Limits;
use alchemist_verify::{Answer, Verdict};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::pursuit::{GLANCE, Means};
use super::{Search, Solver};
use crate::oracles::{Examined, Meanings, Oracles, Outlook};
use crate::run::{Aim, Demand, Failure, Stop};

/// The work for writing what the learner has found in the grammar's words.
const SPELLING: Duration = Duration::from_secs(1);
/// A claim about an oracle's function is proved one point at a time, so one about more than these is given up.
const MOST_POINTS: usize = 1024;
/// So many times are oracles asked for further assumptions, where those so far leave no solution.
const MOST_PLEAS: usize = 16;

/// What has come of holding a candidate to the oracles.
pub(super) enum Finding {
    Proved,
    Refuted,
    Undecided(String),
}

/// What the verifier says of the strict problem.
#[derive(Serialize, Deserialize)]
enum Report {
    Proved,
    /// At these values of the variables, each by its position.
    Refuted(Vec<(usize, String)>),
    Undecided,
}

impl Search<'_> {
    /// The answer for `aim` that the `oracles` bear out. Each search is given up after about `effort`.
    pub(super) fn consult(
        &mut self,
        oracles: &mut Oracles,
        (aim, demand): (Aim, Demand),
        effort: Option<Duration>,
        means: &mut Means,
    ) -> Result<Answer, Failure> {
        let mut refuted = Vec::new();
        let mut pleas = 0;
        loop {
            let is_first = aim == Aim::Any && demand == Demand::Another;
            let guess = if is_first { oracles.guess(&means.limits)? } else { None };
            let mut outcome = Err(Stop::Exhausted.into());
            if !refuted.is_empty() && oracles.explore(&means.limits)? {
                self.supervisor.pose(oracles.relaxed(guess, Outlook::Wary, &means.limits)?);
                outcome = self.candidate((aim.clone(), demand), Some(GLANCE), means);
            }
            if !outcome.as_ref().is_ok_and(|it| it.definitions().is_some() && !refuted.contains(it)) {
                self.supervisor.pose(oracles.relaxed(guess, Outlook::Hopeful, &means.limits)?);
                outcome = self.candidate((aim.clone(), demand), guess.map(|_| SPELLING).or(effort), means);
            }
            let answer = match outcome {
                Ok(answer) if answer.definitions().is_some() => answer,
                _ if guess.is_some() && !means.limits.are_reached() => {
                    oracles.end_lesson();
                    continue;
                }
                Ok(infeasible) if oracles.is_relaxation_final() => return Ok(infeasible),
                Ok(_) if pleas < MOST_PLEAS && self.plead(oracles, means)? => {
                    pleas += 1;
                    continue;
                }
                Ok(_) => return Err(exhausted("no solution agrees with what the oracles have said so far")),
                Err(failure) => return Err(failure),
            };
            let definitions = answer.definitions().expect("it is a solution");
            let bodies = oracles.problem.read_definitions(definitions).expect("our own answers can be read");
            match self.solver.hold_to(oracles, &bodies, &means.limits)? {
                Finding::Proved => {
                    self.remark = oracles.caveat();
                    self.supervisor.given().push(answer.clone());
                    return Ok(answer);
                }
                Finding::Undecided(reason) => return Err(exhausted(&reason)),
                Finding::Refuted if refuted.contains(&answer) && guess.is_some() => oracles.end_lesson(),
                Finding::Refuted if refuted.contains(&answer) => {
                    return Err(exhausted("the oracles' replies do not show why a candidate is wrong"));
                }
                Finding::Refuted => {
                    oracles.reject(definitions);
                    refuted.push(answer);
                }
            }
        }
    }

    /// An answer to the problem that has been posed, which does not yet count as given.
    fn candidate(
        &mut self,
        goal: (Aim, Demand),
        effort: Option<Duration>,
        means: &mut Means,
    ) -> Result<Answer, Failure> {
        let answer = self.search_once(goal, effort, means)?;
        self.supervisor.given().pop_if(|last| *last == answer);
        self.end();
        Ok(answer)
    }

    /// Asks the oracles about any candidate at all, as there is no solution to ask about. Says whether they had news.
    fn plead(&mut self, oracles: &mut Oracles, means: &mut Means) -> Result<bool, Failure> {
        self.supervisor.pose(oracles.unconstrained());
        let answer = self.candidate((Aim::Any, Demand::Another), None, means)?;
        let Some(definitions) = answer.definitions() else { return Ok(false) };
        let bodies = oracles.problem.read_definitions(definitions).expect("our own answers can be read");
        let meanings = Meanings::new(&mut oracles.problem, &bodies);
        let before = oracles.assumption_count();
        oracles.examine(&meanings, &means.limits)?;
        Ok(oracles.assumption_count() > before)
    }
}

impl Solver {
    /// Tests `bodies` against the `oracles`, and then proves them, with as many more calls as that takes.
    pub(super) fn hold_to(
        &mut self,
        oracles: &mut Oracles,
        bodies: &[Body],
        limits: &Limits,
    ) -> Result<Finding, Failure> {
        let meanings = Meanings::new(&mut oracles.problem, bodies);
        if oracles.examine(&meanings, limits)? == Examined::Refuted {
            return Ok(Finding::Refuted);
        }
        let written = bodies.iter().map(|body| body.written.unwrap_or(body.shared)).collect_vec();
        for _ in 0..MOST_POINTS {
            let problem = oracles.strict(&meanings);
            let variables = problem.variables.clone();
            let written = written.clone();
            let report = self.with_verifier(problem, limits, move |verifier, pool, spec| {
                match verifier.solution(pool, &written, &[], u64::MAX) {
                    Verdict::Proved(_) => Report::Proved,
                    Verdict::Refuted(valuation) => {
                        let bindings = spec.bindings(pool, &valuation).into_iter();
                        let position = |variable| {
                            let constant = spec.background.constants.iter().find(|it| it.1 == variable);
                            variables.iter().position(|&it| it == constant.map_or(variable, |it| it.0))
                        };
                        Report::Refuted(
                            bindings
                                .filter_map(|it| Some((position(it.0)?, pool.show(it.1).to_string())))
                                .collect(),
                        )
                    }
                    _ => Report::Undecided,
                }
            });
            let values = match report? {
                Report::Proved => return Ok(Finding::Proved),
                Report::Refuted(values) => values,
                Report::Undecided => {
                    return Ok(Finding::Undecided(
                        "Z3 could not decide a candidate, given the oracles' replies".to_owned(),
                    ));
                }
            };
            let mut bindings = Vec::new();
            for (position, text) in values {
                let variable = oracles.problem.variables[position];
                bindings.extend(
                    oracles
                        .problem
                        .read_values(&text, &[variable])
                        .into_iter()
                        .flatten()
                        .map(|value| (variable, value)),
                );
            }
            let before = oracles.value_count();
            if oracles.holds_at(&meanings, bindings, limits)? == Some(false)
                || oracles.value_count() == before
            {
                return Ok(Finding::Refuted);
            }
        }
        Ok(Finding::Undecided(format!(
            "a candidate is right at {MOST_POINTS} calls of an oracle's function, but no number of them may prove it; \
             bound the variables, or use `oracle-constraint-io`"
        )))
    }
}

fn exhausted(reason: &str) -> Failure {
    Failure { stop: Stop::Exhausted, reason: reason.to_owned() }
}
