//! The names that a script has declared.

use alchemist_term::{Op, Sort, Term};
use rustc_hash::{FxHashMap, FxHashSet};

/// What a name stands for in a term.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Meaning {
    /// A parameter, a bound variable, a non-terminal or the value that a `let` gives.
    Local(Term),
    /// A universal variable.
    Universal(Term),
    /// A function of any kind.
    Operator(Op),
}

/// What a name stands for in a sort: `body`, with sorts put in for the placeholders `params`.
#[derive(Debug, Clone)]
pub(crate) struct Alias {
    pub params: Vec<Sort>,
    pub body: Sort,
}

/// The variables that a grammar's `let`s bind: one for each name and sort.
pub(crate) type LetVariables = FxHashMap<(Box<str>, Sort), Term>;

/// What the body of one unknown can see.
#[derive(Debug, Clone)]
pub(crate) struct View {
    /// How many symbols were declared before the unknown.
    pub horizon: usize,
    pub lets: LetVariables,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Scope {
    /// Each symbol, with the number that were declared before it.
    symbols: FxHashMap<Box<str>, (usize, Meaning)>,
    pub sorts: FxHashMap<Box<str>, Alias>,
    pub weights: FxHashSet<Box<str>>,
    /// One for each unknown.
    pub views: Vec<View>,
}

impl Scope {
    /// How many symbols there are.
    pub fn horizon(&self) -> usize {
        self.symbols.len()
    }

    /// The meaning of `name`, if it is among the first `horizon` symbols.
    pub fn get(&self, name: &str, horizon: usize) -> Option<Meaning> {
        self.symbols.get(name).filter(|(position, _)| *position < horizon).map(|&(_, meaning)| meaning)
    }

    /// The first `horizon` symbols, in no order.
    pub fn names(&self, horizon: usize) -> impl Iterator<Item = &str> {
        self.symbols.iter().filter(move |(_, (position, _))| *position < horizon).map(|(name, _)| &**name)
    }

    /// Adds a symbol, unless its name is taken.
    pub fn declare(&mut self, name: &str, meaning: Meaning) -> bool {
        let position = self.horizon();
        self.symbols.entry(name.into()).or_insert((position, meaning)).0 == position
    }
}
