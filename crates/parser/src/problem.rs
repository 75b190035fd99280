//! A synthesis problem, as it stands at one `check-synth`.

use alchemist_term::{Fun, Pool, Term};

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
    pub(crate) scope: Scope,
}

/// The arithmetic of a logic. An absent or unknown logic has all of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Logic {
    /// Whether it has the sort `Int`. Where it has only reals, numerals are real.
    pub integers: bool,
    /// Whether it has the sort `Real`.
    pub reals: bool,
    /// Whether products and quotients need a constant side.
    pub linear: bool,
}

impl Default for Logic {
    fn default() -> Logic {
        Logic { integers: true, reals: true, linear: false }
    }
}

impl Logic {
    /// The arithmetic in a name such as `LIA`, `QF_UFNRA` or `Inv_LIA`.
    pub(crate) fn named(name: &str) -> Logic {
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        let integers = has(&["LIA", "NIA", "IDL", "LIRA", "NIRA"]);
        let reals = has(&["LRA", "NRA", "RDL", "LIRA", "NIRA"]);
        let linear = !has(&["NIA", "NRA", "NIRA"]);
        if integers || reals { Logic { integers, reals, linear } } else { Logic::default() }
    }
}

/// A function to synthesise.
#[derive(Debug, Clone)]
pub struct Unknown {
    /// Its signature. It has no body.
    pub function: Fun,
    /// The terms that its body may be; `None` leaves that to the logic.
    pub grammar: Option<Grammar>,
}

/// A grammar over an unknown's parameters.
#[derive(Debug, Clone)]
pub struct Grammar {
    /// The non-terminals. The first is the start.
    pub symbols: Vec<NonTerminal>,
}

/// A non-terminal with its rules.
#[derive(Debug, Clone)]
pub struct NonTerminal {
    /// The variable that stands for it in rules. Each occurrence is a hole of its own.
    pub variable: Term,
    /// Its productions. `(Variable S)` has become the parameters of that sort, and a `Constant` or
    /// `Variable` inside a larger rule has become a non-terminal of its own.
    pub rules: Vec<Term>,
    /// Whether it has the rule `(Constant S)`.
    pub any_constant: bool,
}
