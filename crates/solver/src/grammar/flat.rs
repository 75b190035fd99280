//! A grammar as bottom-up search wants it: one operator to a rule, and no rule that only forwards.

use alchemist_problem::{Grammar, constants};
use alchemist_term::{Fun, Pool, Sort, Term};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::indexed::{IndexedGrammar, START, symbol_named};
use super::rule::{Rule, separate_holes};
use super::weights::{Scales, Weights};

/// Each constant that `(Constant S)` is given multiplies the number of terms.
const MOST_CONSTANTS: usize = 64;
/// So many of the likeliest cost what any leaf does. The cost then rises with the logarithm of the rank.
const CHEAP_CONSTANTS: usize = 4;

/// What rules can read.
pub(crate) struct Scope {
    pub params: Vec<Term>,
    /// The bodies of the unknowns that are settled.
    pub definitions: Vec<(Fun, Term)>,
    /// The weights to track, which most searches have none of.
    pub scales: Scales,
}

/// A symbol's own rules and those of the symbols that it forwards to. Symbols that agree in this are one.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Productions {
    sort: Sort,
    patterns: Vec<(Term, Weights)>,
    /// Those of each `(Constant S)`.
    constants: Vec<Weights>,
}

impl IndexedGrammar {
    /// The same language with nested rules split, and with constants of `formula` for `(Constant S)`.
    /// A rule that reads a `let` variable of another, or has a quantifier, is left out, as it has no value.
    pub fn flat(pool: &mut Pool, grammar: &Grammar, scope: &Scope, formula: Term) -> IndexedGrammar {
        let mut flat = IndexedGrammar::default();
        let mut found =
            IndexSet::from([Productions::of(pool, grammar, scope, grammar.symbols[START].variable)]);
        let mut positions: FxHashMap<(Term, Weights), usize> = FxHashMap::default();
        while let Some(Productions { sort, patterns, constants: offers }) =
            found.get_index(flat.symbols.len()).cloned()
        {
            let any_constant = !offers.is_empty();
            let symbol = flat.add_symbol(sort, any_constant);
            let values = if any_constant { constants(pool, formula, sort) } else { Vec::new() };
            let drawn =
                values.into_iter().take(MOST_CONSTANTS).map(|value| pool.constant(value, sort)).collect_vec();
            for key in patterns.into_iter().chain(drawn.iter().copied().cartesian_product(offers)).unique() {
                let pattern = key.0;
                if let Some(&shared) = positions.get(&key) {
                    flat.symbols[symbol].rules.push(shared);
                    continue;
                }
                let mut rule = outermost(pool, grammar, scope, pattern, &mut found);
                rule.weights = key.1.clone();
                let rank = drawn.iter().position(|&constant| constant == pattern).unwrap_or(0);
                rule.cost += (1 + rank / CHEAP_CONSTANTS).ilog2() as usize;
                let is_input = |term: &Term| rule.variables.contains(term) || scope.params.contains(term);
                let is_quantified =
                    pool.subterms(&[rule.meaning]).into_iter().any(|term| pool.op(term).is_quantifier());
                if !is_quantified && pool.free_variables(&[rule.meaning]).iter().all(is_input) {
                    positions.insert(key, flat.add_rule(Some(symbol), rule));
                }
            }
        }
        flat
    }
}

/// The rule for the outermost operator of `pattern`. Each operand becomes a symbol in `found`.
fn outermost(
    pool: &mut Pool,
    grammar: &Grammar,
    scope: &Scope,
    pattern: Term,
    found: &mut IndexSet<Productions>,
) -> Rule {
    let subterms = pool.subterms(&[pattern]);
    let is_symbol = |term| symbol_named(grammar, term).is_some();
    // What stands under a binder may read its variables, and so stays in the rule.
    let is_split = !is_symbol(pattern)
        && subterms.iter().any(|&term| is_symbol(term))
        && subterms.iter().all(|&term| !pool.op(term).is_binder());
    let mut holes = Vec::new();
    let written = separate_holes(pool, pattern, &mut holes, &mut |pool, part| {
        let is_hole = if is_split { part != pattern } else { is_symbol(part) };
        is_hole.then(|| found.insert_full(Productions::of(pool, grammar, scope, part)).0)
    });
    Rule::new(pool, written, &holes, &scope.definitions)
}

impl Productions {
    /// Those of a symbol that derives just what `pattern` does.
    fn of(pool: &Pool, grammar: &Grammar, scope: &Scope, pattern: Term) -> Productions {
        let mut productions =
            Productions { sort: pool.sort(pattern), patterns: Vec::new(), constants: Vec::new() };
        let mut reached = IndexSet::from([(pattern, scope.scales.zero())]);
        let mut next = 0;
        while let Some((current, weights)) = reached.get_index(next).cloned() {
            next += 1;
            match symbol_named(grammar, current) {
                // A rule that forwards at a price stays a rule.
                Some(symbol) if weights == scope.scales.zero() => {
                    let rules = grammar.symbols[symbol].rules.iter().enumerate();
                    reached.extend(rules.map(|(index, &rule)| (rule, scope.scales.of_rule(symbol, index))));
                    if grammar.symbols[symbol].any_constant {
                        productions.constants.extend(scope.scales.of_constants(symbol));
                    }
                }
                _ => productions.patterns.push((current, weights)),
            }
        }
        productions.constants = productions.constants.into_iter().unique().collect();
        productions
    }
}
