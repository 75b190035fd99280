//! All derivations of a grammar up to a height, as one term with holes.

use alchemist_term::{Args, Op, Pool, Sort, Term};
use rustc_hash::FxHashMap;

use super::indexed::{IndexedGrammar, START};
use super::rule::Rule;
use super::weights::Scales;

/// No user's name has a bar in it.
const CHOICE: &str = "|choice";
/// Z3 is not going to fill more holes than these.
const MOST_HOLES: usize = 20_000;

/// A term that, by the values of its holes, is any derivation within the height.
pub(crate) struct Unfolding {
    pub term: Term,
    /// Each weight of that derivation.
    pub weights: Vec<Term>,
    /// The conditions that choose among rules, and the values of `Constant`s.
    pub holes: Vec<Term>,
}

impl Unfolding {
    /// `None` if nothing is derived within `height`, or too much.
    pub fn new(
        pool: &mut Pool,
        grammar: &IndexedGrammar,
        scales: &Scales,
        height: usize,
    ) -> Option<Unfolding> {
        let mut unfolder = Unfolder { pool, grammar, scales, holes: Vec::new(), visits: 0 };
        let (term, weights) = unfolder.symbol(START, height)?;
        (unfolder.visits <= MOST_HOLES).then_some(Unfolding { term, weights, holes: unfolder.holes })
    }

    pub fn is_choice(pool: &Pool, term: Term) -> bool {
        pool.name(term) == Some(CHOICE)
    }
}

struct Unfolder<'a> {
    pool: &'a mut Pool,
    grammar: &'a IndexedGrammar,
    scales: &'a Scales,
    holes: Vec<Term>,
    visits: usize,
}

/// A term with its weights.
type Weighed = (Term, Vec<Term>);

/// Only one rule is chosen, so the rules of a symbol share their first child of each symbol, their
/// second, and so on.
type SharedChildren = FxHashMap<(usize, usize), Option<Weighed>>;

impl Unfolder<'_> {
    fn symbol(&mut self, position: usize, height: usize) -> Option<Weighed> {
        let below = height.checked_sub(1)?;
        let symbol = &self.grammar.symbols[position];
        self.visits += symbol.rules.len() + 1;
        if self.visits > MOST_HOLES {
            return None;
        }
        let mut options = Vec::new();
        if symbol.any_constant {
            for weights in self.scales.of_constants(position) {
                let weights = weights.into_iter().map(|weight| self.pool.int(weight)).collect();
                options.push((self.hole("constant", symbol.sort), weights));
            }
        }
        let mut children = SharedChildren::default();
        for (index, (_, rule)) in self.grammar.rules_of(position).enumerate() {
            options.extend(self.rule(rule, &self.scales.of_rule(position, index), below, &mut children));
        }
        // Z3 tries false first, which then leads to the shortest rule.
        options.sort_by_key(|option| self.pool.args(option.0).len());
        options.into_iter().reduce(|rest, option| {
            let choice = self.hole(CHOICE, Sort::Bool);
            let mut choose =
                |(&then, &otherwise): (&Term, &Term)| self.pool.app(Op::Ite, &[choice, then, otherwise]);
            (choose((&option.0, &rest.0)), option.1.iter().zip(&rest.1).map(choose).collect())
        })
    }

    fn rule(
        &mut self,
        rule: &Rule,
        own: &[i64],
        below: usize,
        children: &mut SharedChildren,
    ) -> Option<Weighed> {
        let mut weights: Vec<Term> = own.iter().map(|&weight| self.pool.int(weight)).collect();
        let mut operands = Args::new();
        for (hole, &symbol) in rule.holes.iter().enumerate() {
            let earlier = rule.holes[..hole].iter().filter(|&&other| other == symbol).count();
            let child = children.entry((symbol, earlier)).or_insert_with(|| self.symbol(symbol, below));
            let (operand, parts) = child.as_ref()?;
            operands.push(*operand);
            for (sum, &part) in weights.iter_mut().zip(parts) {
                *sum = self.pool.app(Op::Add, &[*sum, part]);
            }
        }
        Some((rule.filled(self.pool, operands), weights))
    }

    fn hole(&mut self, name: &str, sort: Sort) -> Term {
        let hole = self.pool.variable(name, sort);
        self.holes.push(hole);
        hole
    }
}
