//! A grammar whose symbols and rules are known by their positions, and how far each symbol reaches.

use alchemist_problem::Grammar;
use alchemist_term::{Op, Pool, Sort, Term};

use super::rule::{Rule, separate_holes};

pub(crate) const START: usize = 0;

#[derive(Default)]
pub(crate) struct IndexedGrammar {
    pub symbols: Vec<Symbol>,
    /// Symbols may share a rule.
    pub rules: Vec<Rule>,
}

pub(crate) struct Symbol {
    pub sort: Sort,
    pub rules: Vec<usize>,
    /// Whether it has the rule `(Constant S)`.
    pub any_constant: bool,
}

/// The position of the symbol that `term` stands for, if it stands for one.
pub(super) fn symbol_named(grammar: &Grammar, term: Term) -> Option<usize> {
    grammar.symbols.iter().position(|symbol| symbol.variable == term)
}

impl IndexedGrammar {
    /// The symbols and rules of `grammar`, as they are written.
    pub fn new(pool: &mut Pool, grammar: &Grammar) -> IndexedGrammar {
        let mut indexed = IndexedGrammar::default();
        for declared in &grammar.symbols {
            let symbol = indexed.add_symbol(pool.sort(declared.variable), declared.any_constant);
            for &pattern in &declared.rules {
                let mut holes = Vec::new();
                let written =
                    separate_holes(pool, pattern, &mut holes, &mut |_, part| symbol_named(grammar, part));
                indexed.add_rule(Some(symbol), Rule::new(pool, written, &holes, &[]));
            }
        }
        indexed
    }

    pub fn add_symbol(&mut self, sort: Sort, any_constant: bool) -> usize {
        self.symbols.push(Symbol { sort, rules: Vec::new(), any_constant });
        self.symbols.len() - 1
    }

    /// A rule of no symbol is never searched, but derivations can be built with it.
    pub fn add_rule(&mut self, symbol: Option<usize>, rule: Rule) -> usize {
        if let Some(symbol) = symbol {
            self.symbols[symbol].rules.push(self.rules.len());
        }
        self.rules.push(rule);
        self.rules.len() - 1
    }

    /// The rules of `symbol`, with their positions.
    pub fn rules_of(&self, symbol: usize) -> impl Iterator<Item = (usize, &Rule)> + Clone {
        self.symbols[symbol].rules.iter().map(|&rule| (rule, &self.rules[rule]))
    }

    /// The rule by which `symbol` applies `op` to itself, `arity` times.
    pub fn closed_under(&self, symbol: usize, op: Op, arity: usize) -> Option<usize> {
        let is_it = |rule: &Rule| rule.op == Some(op) && rule.holes == vec![symbol; arity];
        self.rules_of(symbol).find(|(_, rule)| is_it(rule)).map(|(position, _)| position)
    }

    /// For each symbol, the height of its lowest derivation, if it has any. A leaf is 1 high.
    pub fn least_heights(&self) -> Vec<Option<usize>> {
        self.fixpoint(None, |symbol, heights| {
            let of_rules = self.rules_of(symbol).filter_map(|(_, rule)| rule.height(heights));
            of_rules.chain(self.symbols[symbol].any_constant.then_some(1)).min()
        })
    }

    /// The height of the highest derivation, unless they have no end.
    pub fn greatest_height(&self) -> Option<usize> {
        let least = self.least_heights();
        // A symbol on a circle waits for itself, and so never gets a height.
        let greatest = self.fixpoint(None, |symbol, heights| {
            let mut productive = self.rules_of(symbol).filter(|(_, rule)| rule.height(&least).is_some());
            productive.try_fold(1, |highest, (_, rule)| Some(highest.max(rule.height(heights)?)))
        });
        greatest[START]
    }

    /// About how many derivations there are without `Constant`s; infinity if they have no end.
    pub fn count(&self) -> f64 {
        let counts = self.fixpoint(0.0, |symbol, counts| {
            let of_rule = |rule: &Rule| rule.holes.iter().map(|&hole| counts[hole]).product::<f64>();
            self.rules_of(symbol).map(|(_, rule)| of_rule(rule)).sum()
        });
        if self.greatest_height().is_some() { counts[START] } else { f64::INFINITY }
    }

    /// A measure of each symbol, from those of its holes. Each round settles one more level of
    /// derivations, so as many as there are symbols settle all that do not go round in a circle.
    fn fixpoint<T: Clone + PartialEq>(&self, bottom: T, measure: impl Fn(usize, &[T]) -> T) -> Vec<T> {
        let mut measures = vec![bottom; self.symbols.len()];
        for _ in &self.symbols {
            let next: Vec<T> = (0..measures.len()).map(|symbol| measure(symbol, &measures)).collect();
            if next == measures {
                break;
            }
            measures = next;
        }
        measures
    }
}
