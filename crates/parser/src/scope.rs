//! The names that a script has declared.

use alchemist_problem::Weight;
use alchemist_term::{Fun, Op, Sort, Term};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::expansion::Expansion;
use crate::oracle::Oracle;
use crate::version::Version;
use crate::weight::Listing;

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
    /// Whether its name was declared between bars.
    pub is_quoted: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Scope {
    /// In the order of their declarations, like the next two.
    symbols: IndexMap<Box<str>, Meaning, FxBuildHasher>,
    pub sorts: IndexMap<Box<str>, Alias, FxBuildHasher>,
    /// Each keyword with its default.
    pub weights: IndexMap<Box<str>, i64, FxBuildHasher>,
    /// By their keywords and the positions of their unknowns.
    pub weight_symbols: IndexMap<(Box<str>, usize), Weight, FxBuildHasher>,
    /// The rules of each declared non-terminal.
    pub listings: FxHashMap<Term, Vec<Listing>>,
    /// The names from `declare-const` and `declare-fun`.
    pub uninterpreted: IndexSet<Box<str>, FxBuildHasher>,
    /// The recursive functions, each with its body. Until they are specified, the pool has them as undefined.
    pub recursive: Vec<(Fun, Term)>,
    pub oracles: Vec<Oracle>,
    /// Whether the script has had a function as a value.
    pub is_higher_order: bool,
    /// Whether it has spelt a tuple as cvc4 does.
    pub has_cvc4_tuples: bool,
    /// One for each unknown.
    pub views: Vec<View>,
    /// Macros share their parameters by name and sort.
    pub macro_params: FxHashMap<(Box<str>, Sort), Term>,
    pub expansion: Expansion,
    pub version: Version,
}

/// How much of each thing a [`Scope`] has.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Extent {
    symbols: usize,
    sorts: usize,
    weights: usize,
    weight_symbols: usize,
    uninterpreted: usize,
    recursive: usize,
    oracles: usize,
    views: usize,
    estimate: usize,
    made: usize,
    version: Version,
}

impl Scope {
    /// How many symbols there are.
    pub fn horizon(&self) -> usize {
        self.symbols.len()
    }

    /// The meaning of `name`, if it is among the first `horizon` symbols.
    pub fn get(&self, name: &str, horizon: usize) -> Option<Meaning> {
        self.symbols.get_full(name).filter(|entry| entry.0 < horizon).map(|entry| *entry.2)
    }

    /// The first `horizon` symbols.
    pub fn names(&self, horizon: usize) -> impl Iterator<Item = &str> {
        self.symbols.keys().take(horizon).map(|name| &**name)
    }

    /// The meaning of `name`, if it is a background symbol: one that an answer may use without knowing its value.
    pub fn background(&self, name: &str) -> Option<Meaning> {
        let is_background = self.version != Version::One && self.uninterpreted.contains(name);
        if is_background { self.symbols.get(name).copied() } else { None }
    }

    /// Adds a symbol, unless its name is taken.
    pub fn declare(&mut self, name: &str, meaning: Meaning) -> bool {
        let position = self.horizon();
        self.symbols.entry(name.into()).or_insert(meaning);
        self.horizon() > position
    }

    pub fn extent(&self) -> Extent {
        Extent {
            symbols: self.symbols.len(),
            sorts: self.sorts.len(),
            weights: self.weights.len(),
            weight_symbols: self.weight_symbols.len(),
            uninterpreted: self.uninterpreted.len(),
            recursive: self.recursive.len(),
            oracles: self.oracles.len(),
            views: self.views.len(),
            estimate: self.expansion.estimate,
            made: self.expansion.made,
            version: self.version,
        }
    }

    /// Forgets all that has come since the scope had `extent`.
    pub fn truncate(&mut self, extent: Extent) {
        self.symbols.truncate(extent.symbols);
        self.sorts.truncate(extent.sorts);
        self.weights.truncate(extent.weights);
        self.weight_symbols.truncate(extent.weight_symbols);
        self.uninterpreted.truncate(extent.uninterpreted);
        self.recursive.truncate(extent.recursive);
        self.oracles.truncate(extent.oracles);
        self.views.truncate(extent.views);
        self.expansion.estimate = extent.estimate;
        self.expansion.made = extent.made;
        self.version = extent.version;
    }
}
