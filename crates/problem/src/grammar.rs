//! The functions to synthesise, and their grammars as they are written.

use alchemist_term::{Fun, Op, Pool, Sort, Term};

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

impl Unknown {
    /// The rules of all symbols of its grammar.
    pub fn rules(&self) -> impl Iterator<Item = Term> {
        self.grammar.iter().flat_map(|grammar| &grammar.symbols).flat_map(|symbol| &symbol.rules).copied()
    }

    /// Whether its grammar lets it call itself.
    pub fn is_recursive(&self, pool: &Pool) -> bool {
        pool.calls(&self.rules().collect::<Vec<_>>(), self.function)
    }
}

impl NonTerminal {
    /// Whether `(Constant S)` stands for `term`: a literal, or a value that is built from literals.
    pub fn is_constant(pool: &Pool, term: Term) -> bool {
        let builds = |term| {
            pool.sort(term) == Sort::RegLan && matches!(pool.op(term), Op::Re(_) | Op::ReLoop(..))
                || matches!(pool.op(term), Op::Construct(_) | Op::ConstArray(_) | Op::Store)
        };
        if !builds(term) {
            return pool.literal(term).is_some();
        }
        pool.walk(&[term], builds).into_iter().all(|part| builds(part) || pool.literal(part).is_some())
    }
}
