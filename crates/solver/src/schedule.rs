//! Which strategies run, and the counterexample loop that they take turns in.

use alchemist_term::Term;

use crate::strategy::{Start, Step, Strategy};
use crate::verify::{self, Verdict, Verifier};
use crate::workspace::{Fuel, Workspace};
use crate::{Answer, Response, guided, refute};

/// A choice of strategies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Plan {
    /// The Alchemist loop, with leaves and guards from the specification's own terms too.
    #[default]
    Guided,
}

/// About a millisecond of work.
const MS: Fuel = 10_000;

impl Plan {
    /// Each strategy's name, its start, and how much work the first may do before it joins in.
    fn strategies(self) -> Vec<(&'static str, Start, Fuel)> {
        match self {
            Plan::Guided => vec![
                ("guided", guided::start, 0),
                ("template", guided::template::start, 200_000 * MS),
                ("refutation", refute::start, 210_000 * MS),
            ],
        }
    }
}

/// One strategy's place in the schedule.
struct Turn {
    name: &'static str,
    start: Start,
    strategy: Option<Box<dyn Strategy>>,
    /// Its delay and its work so far. Whoever has least goes next.
    spent: Fuel,
    /// A candidate that Z3 has not decided within `proof_limit`, which doubles each time.
    pending: Option<Vec<Term>>,
    proof_limit: Fuel,
}

pub(crate) fn run(work: &mut Workspace, plan: Plan) -> Response {
    let new_turn = |(name, start, spent)| Turn {
        name,
        start,
        strategy: None,
        spent,
        pending: None,
        proof_limit: 5_000 * MS,
    };
    let mut turns: Vec<Turn> = plan.strategies().into_iter().map(new_turn).collect();
    let (mut verifier, mut first_reason) = (Verifier::default(), None);
    while let Some(next) =
        (0..turns.len()).min_by_key(|&at| turns[at].spent).filter(|_| !work.budget.is_spent())
    {
        let (turn, before) = (&mut turns[next], work.spent());
        match turn.take(work, &mut verifier) {
            Ok(Some(answer)) => {
                log::info!("answered by {}", turn.name);
                return Response::Answer(answer);
            }
            Ok(None) => turn.spent += 1 + work.spent() - before,
            Err(reason) => {
                log::info!("{} gave up: {reason}", turn.name);
                first_reason.get_or_insert(reason);
                turns.remove(next);
            }
        }
    }
    Response::Fail(first_reason.unwrap_or_default())
}

impl Turn {
    /// One step of the strategy, and the verifier's reply to it. An error ends the strategy.
    fn take(&mut self, work: &mut Workspace, verifier: &mut Verifier) -> Result<Option<Answer>, String> {
        let strategy = match &mut self.strategy {
            Some(strategy) => strategy,
            empty => empty.insert((self.start)(work)?),
        };
        let bodies = match self.pending.take().map_or_else(|| strategy.step(work), Step::Candidate) {
            Step::Searching => return Ok(None),
            Step::GaveUp(reason) => return Err(reason),
            Step::Witness(witness) => return Ok(verify::infeasible(work, &witness)),
            Step::Candidate(bodies) => bodies,
        };
        match verifier.solution(work, &bodies, self.proof_limit) {
            Verdict::Proved(answer) => return Ok(Some(answer)),
            Verdict::Refuted(valuation) => strategy.refuted(work, &valuation),
            Verdict::OutOfFuel => (self.pending, self.proof_limit) = (Some(bodies), 2 * self.proof_limit),
            Verdict::Rejected(reason) => return Err(reason),
        }
        Ok(None)
    }
}
