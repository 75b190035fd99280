//! Where a constraint comes from, so that messages can speak of it as its author would.

use std::fmt;

/// The command behind a constraint.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Origin {
    /// The line that it starts on, from 1.
    pub line: usize,
    /// What `:named` calls it or, for a part of an `inv-constraint`, which part it is.
    pub name: Option<String>,
    /// The start of its text, on one line.
    pub text: String,
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.name {
            Some(name) => write!(out, "line {}, {name}: {}", self.line, self.text),
            None => write!(out, "line {}: {}", self.line, self.text),
        }
    }
}
