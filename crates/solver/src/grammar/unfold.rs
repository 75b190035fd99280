//! All derivations of a grammar up to a height, as one term with holes.

use alchemist_term::{Args, Op, Pool, Sort, Term};
use rustc_hash::FxHashMap;

use super::indexed::{IndexedGrammar, START};
use super::rule::Rule;

/// No user's name has a bar in it.
const CHOICE: &str = "|choice";
/// Z3 is not going to fill more holes than these.
const MOST_HOLES: usize = 20_000;

/// A term that, by the values of its holes, is any derivation within the height.
pub(crate) struct Unfolding {
    pub term: Term,
    /// The conditions that choose among rules, and the values of `Constant`s.
    pub holes: Vec<Term>,
}

impl Unfolding {
    /// `None` if nothing is derived within `height`, or too much.
    pub fn new(pool: &mut Pool, grammar: &IndexedGrammar, height: usize) -> Option<Unfolding> {
        let mut unfolder = Unfolder { pool, grammar, holes: Vec::new(), visits: 0 };
        let term = unfolder.symbol(START, height)?;
        (unfolder.visits <= MOST_HOLES).then_some(Unfolding { term, holes: unfolder.holes })
    }

    pub fn is_choice(pool: &Pool, term: Term) -> bool {
        pool.name(term) == Some(CHOICE)
    }
}

struct Unfolder<'a> {
    pool: &'a mut Pool,
    grammar: &'a IndexedGrammar,
    holes: Vec<Term>,
    visits: usize,
}

/// Only one rule is chosen, so the rules of a symbol share their first child of each symbol, their
/// second, and so on.
type SharedChildren = FxHashMap<(usize, usize), Option<Term>>;

impl Unfolder<'_> {
    fn symbol(&mut self, position: usize, height: usize) -> Option<Term> {
        let below = height.checked_sub(1)?;
        let symbol = &self.grammar.symbols[position];
        self.visits += symbol.rules.len() + 1;
        if self.visits > MOST_HOLES {
            return None;
        }
        let mut options = Vec::new();
        if symbol.any_constant {
            options.push(self.hole("constant", symbol.sort));
        }
        let mut children = SharedChildren::default();
        for (_, rule) in self.grammar.rules_of(position) {
            options.extend(self.rule(rule, below, &mut children));
        }
        // Z3 tries false first, which then leads to the shortest rule.
        options.sort_by_key(|&option| self.pool.args(option).len());
        options.into_iter().reduce(|rest, option| {
            let choice = self.hole(CHOICE, Sort::Bool);
            self.pool.app(Op::Ite, &[choice, option, rest])
        })
    }

    fn rule(&mut self, rule: &Rule, below: usize, children: &mut SharedChildren) -> Option<Term> {
        let mut operands = Args::new();
        for (hole, &symbol) in rule.holes.iter().enumerate() {
            let earlier = rule.holes[..hole].iter().filter(|&&other| other == symbol).count();
            operands
                .push((*children.entry((symbol, earlier)).or_insert_with(|| self.symbol(symbol, below)))?);
        }
        Some(rule.filled(self.pool, operands))
    }

    fn hole(&mut self, name: &str, sort: Sort) -> Term {
        let hole = self.pool.variable(name, sort);
        self.holes.push(hole);
        hole
    }
}
