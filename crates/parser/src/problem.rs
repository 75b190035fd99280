//! A synthesis problem, as it stands at one `check-synth`.

use std::sync::Arc;

use alchemist_problem::{Logic, Origin, Spec, Statement, Unknown};
use alchemist_term::{Pool, Term};

use crate::scope::Scope;

/// Find bodies for the unknowns so that, for all values of the variables (and all meanings of the
/// uninterpreted functions), the assumptions imply the constraints.
///
/// Macros are still calls. `let` is sharing, except in version 1 grammar rules. `inv-constraint`
/// and `chc-constraint` have become constraints under `forall`.
#[derive(Debug, Clone, Default)]
pub struct Problem {
    /// Owns every term below.
    pub pool: Pool,
    /// What an answer without a grammar may use.
    pub logic: Logic,
    /// The functions to synthesise, in declaration order.
    pub unknowns: Vec<Unknown>,
    /// The universal variables, in declaration order.
    pub variables: Vec<Term>,
    /// The premises.
    pub assumptions: Vec<Term>,
    /// The conclusions.
    pub constraints: Vec<Term>,
    /// Where each of the constraints comes from.
    pub origins: Vec<Origin>,
    pub(crate) scope: Scope,
}

impl Problem {
    /// What it asks, with its macros expanded. That adds terms to the pool.
    pub fn specify(&mut self) -> Arc<Spec> {
        let Problem { pool, logic, unknowns, variables, assumptions, constraints, .. } = self;
        Spec::new(pool, Statement { logic: *logic, unknowns, variables, assumptions, constraints })
    }
}
