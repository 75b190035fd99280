//! What the schedule asks of a strategy.

use std::fmt;

use alchemist_problem::Valuation;
use alchemist_term::Term;
use alchemist_verify::Witness;
use serde::{Deserialize, Serialize};

use super::Context;

/// The synthesiser's half of counterexample-guided inductive synthesis (CEGIS). It goes on in short
/// steps, each of which charges its work to the context.
pub(crate) trait Strategy {
    fn step(&mut self, cx: &mut Context) -> Step;

    /// The last candidate is wrong at `valuation`, which is on the board.
    fn refuted(&mut self, _cx: &mut Context, _valuation: &Valuation) {}

    /// The last candidate is not wanted, though nothing refutes it. Says whether the search can go past it.
    fn pass_over(&mut self, _cx: &mut Context) -> bool {
        false
    }

    /// Its best bodies so far, if it has some that are not yet candidates. They only serve to explain a `fail`.
    fn near_miss(&self, _cx: &mut Context) -> Option<Vec<Term>> {
        None
    }
}

/// Starts a strategy on a problem, or says why it cannot.
pub(crate) type Start = fn(&mut Context) -> Result<Box<dyn Strategy>, End>;

pub(crate) enum Step {
    /// There is more to do.
    Searching,
    /// There is nothing to do until the board has more counterexamples than this.
    Waiting(usize),
    Candidate(Candidate),
    /// A reason to think that there is no solution. If it does not convince, the search goes on.
    Witness(Witness),
    Ended(End),
}

/// A body for each unknown, and what is still to be done to them.
pub(crate) struct Candidate {
    pub bodies: Vec<Term>,
    pub polish: Polish,
}

/// How far bodies are from what is printed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Polish {
    /// They are wanted for the way that they are written.
    Verbatim,
    /// They are derivations, as small as the search could make them.
    None,
    /// They mean the right thing, but are not in their grammars' words.
    Spell,
    /// They may also test what other tests have decided.
    ShrinkAndSpell,
}

/// Why a strategy can do no more. Each text is for the problem's author.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum End {
    /// It does not handle this, as in "the sort String".
    Unsuited(String),
    /// It has tried all that it can, as this sentence says.
    Exhausted(String),
    /// Z3 could not decide one of its candidates. The text, if any, names what is likely to blame.
    Unproved(String),
    /// One of its candidates would need a longer proof by induction than the verifier tries.
    Inconclusive,
    OutOfMemory,
    /// It crashed, or Z3 did, or Z3 could not be stopped.
    Crashed,
}

impl Step {
    pub fn candidate(bodies: Vec<Term>, polish: Polish) -> Step {
        Step::Candidate(Candidate { bodies, polish })
    }

    pub fn exhausted(reason: &str) -> Step {
        Step::Ended(End::Exhausted(reason.to_owned()))
    }
}

impl End {
    pub fn unsuited(construct: &str) -> End {
        End::Unsuited(construct.to_owned())
    }
}

impl fmt::Display for End {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            End::Unsuited(construct) => write!(out, "it does not handle {construct}"),
            End::Exhausted(reason) => out.write_str(reason),
            End::Unproved(obstacle) if obstacle.is_empty() => {
                out.write_str("Z3 could not decide a candidate")
            }
            End::Unproved(obstacle) => write!(out, "Z3 could not decide a candidate, given {obstacle}"),
            End::Inconclusive => {
                out.write_str("a candidate passed every test, but a short induction did not prove it")
            }
            End::OutOfMemory => out.write_str("the memory limit was reached"),
            End::Crashed => out.write_str("it crashed, or Z3 did, or Z3 would not stop"),
        }
    }
}
