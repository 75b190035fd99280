//! Whether a grammar derives a term.

use alchemist_parser::Grammar;
use alchemist_term::{Op, Pool, Term};
use rustc_hash::FxHashMap;

/// Whether the start symbol derives `term`, symbol for symbol. Constants match by value.
pub(crate) fn derives(pool: &Pool, grammar: &Grammar, term: Term) -> bool {
    let symbols =
        grammar.symbols.iter().enumerate().map(|(position, symbol)| (symbol.variable, position)).collect();
    Derivation { pool, grammar, symbols, known: FxHashMap::default() }.derives(0, term)
}

struct Derivation<'a> {
    pool: &'a Pool,
    grammar: &'a Grammar,
    symbols: FxHashMap<Term, usize>,
    known: FxHashMap<(usize, Term), bool>,
}

impl Derivation<'_> {
    fn derives(&mut self, symbol: usize, term: Term) -> bool {
        if let Some(&known) = self.known.get(&(symbol, term)) {
            return known;
        }
        // Rules that only name another symbol may run in a circle, so they are followed here.
        let (mut reached, mut next, mut found) = (vec![symbol], 0, false);
        while let Some(&current) = reached.get(next).filter(|_| !found) {
            let current = &self.grammar.symbols[current];
            found = current.any_constant && is_constant(self.pool, term);
            for &rule in &current.rules {
                match self.symbols.get(&rule) {
                    Some(other) => reached.extend((!reached.contains(other)).then_some(other)),
                    None => found = found || self.matches(rule, term),
                }
            }
            next += 1;
        }
        self.known.insert((symbol, term), found);
        found
    }

    fn matches(&mut self, pattern: Term, term: Term) -> bool {
        let pool = self.pool;
        if pool.sort(pattern) != pool.sort(term) {
            return false;
        }
        if let Some(&symbol) = self.symbols.get(&pattern) {
            return self.derives(symbol, term);
        }
        if let Some(value) = pool.literal(pattern) {
            return pool.literal(term) == Some(value);
        }
        match (pool.op(pattern), pool.op(term)) {
            // Reading an answer back makes its `let` variables anew.
            (Op::Var(_), Op::Var(_)) => pool.name(pattern) == pool.name(term),
            // An integer constant among reals is read as a real one.
            (Op::Coerce, Op::Const(_)) => self.symbols.get(&pool.args(pattern)[0]).is_some_and(|&symbol| {
                let (symbol, value) = (&self.grammar.symbols[symbol], pool.literal(term));
                symbol.any_constant
                    && value.as_ref().and_then(|value| value.as_number()).is_some_and(|n| n.is_integer())
                    || symbol.rules.iter().any(|&rule| pool.literal(rule) == value)
            }),
            (expected, found) => {
                let (patterns, args) = (pool.args(pattern), pool.args(term));
                expected == found
                    && patterns.len() == args.len()
                    && patterns.iter().zip(args).all(|(&pattern, &arg)| self.matches(pattern, arg))
            }
        }
    }
}

/// Whether `(Constant S)` stands for `term`.
pub(super) fn is_constant(pool: &Pool, term: Term) -> bool {
    pool.literal(term).is_some()
        || matches!(pool.op(term), Op::Construct(_))
            && pool.args(term).iter().all(|&arg| is_constant(pool, arg))
}
