//! The functions to synthesise, and their grammars as they are written.

use alchemist_term::{Fun, Op, Pool, Term};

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

impl NonTerminal {
    /// Whether `(Constant S)` stands for `term`.
    pub fn is_constant(pool: &Pool, term: Term) -> bool {
        pool.literal(term).is_some()
            || matches!(pool.op(term), Op::Construct(_))
                && pool.args(term).iter().all(|&arg| NonTerminal::is_constant(pool, arg))
    }
}
