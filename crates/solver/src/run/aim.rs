//! What a search's process is to find, given the answers so far. It is put to the strategies as part of the problem.

use alchemist_parser::{Error, Problem};
use alchemist_term::Number;
use alchemist_verify::Answer;

/// The kind of solution that is sought. `infeasible` means that there is none of that kind.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) enum Aim {
    #[default]
    Any,
    /// One that differs from each earlier one at some point.
    NewBehaviour,
    /// One that is written differently from them.
    NewText,
    /// One whose objectives beat those of the last, by this margin unless it is 0.
    Better(Number),
}

impl Aim {
    pub(super) fn impose(&self, problem: &mut Problem, given: &[Answer]) -> Result<(), Error> {
        let recalled = match self {
            Aim::Any => &[],
            Aim::NewBehaviour | Aim::NewText => given,
            Aim::Better(_) => &given[given.len() - 1..],
        };
        for answer in recalled {
            problem.recall(answer.definitions().unwrap_or_default(), *self == Aim::NewBehaviour)?;
            if let Aim::Better(margin) = self {
                problem.outdo(answer.values().unwrap_or_default(), margin)?;
            }
        }
        Ok(())
    }
}
