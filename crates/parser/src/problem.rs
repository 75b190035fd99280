//! A synthesis problem, as it stands at one `check-synth`.

use std::sync::Arc;

use alchemist_problem::{Conditions, Logic, Origin, Spec, Statement, Unknown};
use alchemist_term::{Op, Pool, Term};

use crate::scope::{Meaning, Scope};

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
    /// The universal variables and the background constants, in declaration order.
    pub variables: Vec<Term>,
    /// The premises.
    pub assumptions: Vec<Term>,
    /// The conclusions.
    pub constraints: Vec<Term>,
    /// Where each of the constraints comes from.
    pub origins: Vec<Origin>,
    /// What else is asked of a solution.
    pub conditions: Conditions,
    /// How the response is to be worded.
    pub wording: Wording,
    /// Where two solutions must differ to count as different, if not just anywhere.
    pub(crate) domain: Option<Term>,
    pub(crate) scope: Scope,
}

/// The form of a response, which depends on the command that asks for it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Wording {
    /// Definitions, `infeasible` or `fail`.
    #[default]
    Synthesis,
    /// A lone `define-fun`, as for an abduct or an interpolant.
    Formula,
    /// `sat` if Horn clauses have a solution, as for `check-sat`.
    Satisfiability,
    /// `unsat` if they have one, as then the goal of a `query` cannot be derived.
    Reachability {
        /// Whether the solution is to follow that word.
        with_model: bool,
    },
}

impl Wording {
    /// The word that says whether Horn clauses have a solution, if the response is such a word.
    pub fn verdict(self, is_solved: bool) -> Option<&'static str> {
        match (self, is_solved) {
            (Wording::Synthesis | Wording::Formula, _) => None,
            (Wording::Satisfiability, true) | (Wording::Reachability { .. }, false) => Some("sat"),
            (Wording::Satisfiability, false) | (Wording::Reachability { .. }, true) => Some("unsat"),
        }
    }

    /// The word for no answer.
    pub fn failure(self) -> &'static str {
        match self {
            Wording::Synthesis | Wording::Formula => "fail",
            Wording::Satisfiability | Wording::Reachability { .. } => "unknown",
        }
    }
}

impl Problem {
    /// What it asks, with its macros expanded. That adds terms to the pool, and makes macros of the
    /// background functions and of the unknowns that read background symbols, so ask only once.
    pub fn specify(&mut self) -> Arc<Spec> {
        let Problem { pool, logic, unknowns, variables, assumptions, constraints, scope, .. } = self;
        let mut constants = Vec::new();
        let mut functions = Vec::new();
        for name in &scope.uninterpreted {
            match scope.background(name) {
                Some(Meaning::Universal(constant)) => constants.push(constant),
                Some(Meaning::Operator(Op::Call(function))) => functions.push(function),
                _ => {}
            }
        }
        let is_taken = |name| matches!(scope.get(name, usize::MAX), Some(Meaning::Operator(_)));
        let hidden = Op::named().filter(|&(_, name)| is_taken(name)).map(|(op, _)| op).collect();
        let mut conditions = self.conditions.clone();
        conditions.weights.extend(scope.weight_symbols.values().cloned());
        let statement = Statement {
            logic: *logic,
            hidden,
            unknowns,
            variables,
            constants,
            functions,
            recursive: &scope.recursive,
            assumptions,
            constraints,
            conditions,
        };
        Spec::new(pool, statement)
    }
}
