//! Derivation trees, which share their parts.

use std::rc::Rc;

use alchemist_term::{Args, Pool, Sort, Term, Value};
use smallvec::SmallVec;

use super::indexed::IndexedGrammar;

/// A search may have each subtree carry a `V`, such as what it computes.
pub(crate) type Derivation<V = ()> = Rc<Root<V>>;
pub(crate) type Children<V> = SmallVec<[Derivation<V>; 3]>;

pub(crate) struct Root<V> {
    pub head: Head,
    /// One for each hole of the rule.
    pub children: Children<V>,
    /// The size of the term as printed.
    pub size: usize,
    pub value: V,
}

pub(crate) enum Head {
    Rule(usize),
    /// What a `(Constant S)` was solved for.
    Constant(Value, Sort),
}

impl IndexedGrammar {
    pub fn derive(&self, rule: usize, children: impl IntoIterator<Item = Derivation>) -> Derivation {
        self.derive_with(rule, children.into_iter().collect(), ())
    }

    pub fn derive_with<V>(&self, rule: usize, children: Children<V>, value: V) -> Derivation<V> {
        let sizes =
            children.iter().zip(&self.rules[rule].uses).map(|(child, &uses)| child.size.saturating_mul(uses));
        let size = sizes.fold(self.rules[rule].size, usize::saturating_add);
        Rc::new(Root { head: Head::Rule(rule), children, size, value })
    }

    /// `symbol` must have `(Constant S)`.
    pub fn derive_constant(&self, symbol: usize, value: Value) -> Derivation {
        let head = Head::Constant(value, self.symbols[symbol].sort);
        Rc::new(Root { head, children: Children::new(), size: 1, value: () })
    }

    /// The term as the grammar spells it.
    pub fn term<V>(&self, pool: &mut Pool, derivation: &Derivation<V>) -> Term {
        match &derivation.head {
            Head::Constant(value, sort) => pool.constant(value.clone(), *sort),
            Head::Rule(rule) => {
                let operands: Args = derivation.children.iter().map(|child| self.term(pool, child)).collect();
                self.rules[*rule].filled(pool, operands)
            }
        }
    }
}
