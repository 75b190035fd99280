//! All that a finite grammar derives, as one term whose free variables choose the rules and constants.

use alchemist_problem::Grammar;
use alchemist_term::{Op, Pool, Sort, Term};
use rustc_hash::FxHashMap;

use crate::rule::{Rule, rules};

/// Z3 seldom refutes a term that chooses among more rules than this.
const MOST_RULES: usize = 20_000;

/// A term that, by the values of its new variables, is any that `grammar` derives, unless those are too many.
pub(crate) fn unfold(pool: &mut Pool, grammar: &Grammar) -> Option<Term> {
    let rules = rules(pool, grammar)?;
    Unfolder { pool, grammar, rules: &rules, path: Vec::new(), rules_left: MOST_RULES }.symbol(0)
}

struct Unfolder<'a> {
    pool: &'a mut Pool,
    grammar: &'a Grammar,
    rules: &'a [Rule],
    /// The symbols above this one. To meet one again shows that the grammar has no end.
    path: Vec<usize>,
    rules_left: usize,
}

impl Unfolder<'_> {
    fn symbol(&mut self, symbol: usize) -> Option<Term> {
        if self.path.contains(&symbol) {
            return None;
        }
        self.path.push(symbol);
        let own = &self.grammar.symbols[symbol];
        let mut options = Vec::from_iter(own.any_constant.then(|| self.pool.twin(own.variable)));
        // Only one rule is chosen, so all can share their first child of each symbol, their second, and so on.
        let mut shared = FxHashMap::default();
        for rule in self.rules.iter().filter(|rule| rule.symbol == symbol) {
            self.rules_left = self.rules_left.checked_sub(1)?;
            let mut fillings = Vec::new();
            for (position, &child) in rule.children.iter().enumerate() {
                let key = (child, rule.children[..position].iter().filter(|&&other| other == child).count());
                let filling = shared.get(&key).copied().or_else(|| self.symbol(child))?;
                shared.insert(key, filling);
                fillings.push((rule.holes[position], filling));
            }
            options.push(self.pool.substitute(rule.meaning, fillings));
        }
        self.path.pop();
        options.into_iter().reduce(|rest, option| {
            let choice = self.pool.variable("choice", Sort::Bool);
            self.pool.app(Op::Ite, &[choice, option, rest])
        })
    }
}
