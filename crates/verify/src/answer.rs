//! What may be printed as a solution or as `infeasible`.

use std::fmt;
use std::hash::{BuildHasher, RandomState};

use serde::{Deserialize, Serialize};

/// A proved solution, or a proof that there is none.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Answer(pub(crate) Option<Solution>);

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Solution {
    pub definitions: Vec<String>,
    pub symbols: usize,
    pub values: Option<Vec<String>>,
}

impl Answer {
    /// One `define-fun` for each unknown, in declaration order; `None` if the problem is infeasible.
    pub fn definitions(&self) -> Option<&[String]> {
        Some(&self.0.as_ref()?.definitions)
    }

    /// The value of each objective, if it answers an `optimize-synth`.
    pub fn values(&self) -> Option<&[String]> {
        self.0.as_ref()?.values.as_deref()
    }

    /// How many symbols its bodies have.
    pub fn symbols(&self) -> usize {
        self.0.as_ref().map_or(0, |solution| solution.symbols)
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Some(definitions) = self.definitions() else { return out.write_str("infeasible") };
        out.write_str("(\n")?;
        self.values().iter().try_for_each(|values| writeln!(out, "({})", values.join(" ")))?;
        definitions.iter().try_for_each(|definition| writeln!(out, "{definition}"))?;
        out.write_str(")")
    }
}

/// A secret key by which an answer can leave a forked process, without a way to make one from text.
#[derive(Debug, Clone, Default)]
pub struct Seal(RandomState);

/// An answer on its way between two processes.
#[derive(Debug, Serialize, Deserialize)]
pub struct Sealed {
    content: Option<Solution>,
    tag: u64,
}

impl Seal {
    /// `answer` in a form that can be sent.
    pub fn close(&self, answer: Answer) -> Sealed {
        Sealed { tag: self.0.hash_one(&answer.0), content: answer.0 }
    }

    /// The answer inside, if this seal has closed it and it has not been changed.
    pub fn open(&self, sealed: Sealed) -> Option<Answer> {
        (self.0.hash_one(&sealed.content) == sealed.tag).then_some(Answer(sealed.content))
    }
}
