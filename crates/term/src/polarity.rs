//! Connectives as conjunctions and disjunctions, on either side of a negation.

use crate::{Op, Pool, Term};

/// What a connective, or its negation, says of its arguments.
#[derive(Debug, Clone)]
pub struct Junction {
    /// Whether all parts must be so, or just one. A `not` is a conjunction of one part.
    pub is_conjunction: bool,
    /// Each argument, with the truth that is asked of it.
    pub parts: Vec<(Term, bool)>,
}

impl Pool {
    /// What it takes for `formula` to have the value `truth`, if it is an `and`, `or`, `not` or `=>`.
    pub fn split(&self, formula: Term, truth: bool) -> Option<Junction> {
        let args = self.args(formula);
        let (negated, is_conjunction) = match self.op(formula) {
            Op::And => (0, truth),
            Op::Or => (0, !truth),
            Op::Not => (1, true),
            Op::Implies => (args.len() - 1, !truth),
            _ => return None,
        };
        let parts = args.iter().enumerate().map(|(position, &arg)| (arg, truth != (position < negated)));
        Some(Junction { is_conjunction, parts: parts.collect() })
    }

    /// That `formula` has the value `truth`.
    pub fn signed(&mut self, formula: Term, truth: bool) -> Term {
        if truth { formula } else { self.not(formula) }
    }
}
