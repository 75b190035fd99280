//! The recursive calls that a grammar offers, and that lead towards an end.

use alchemist_problem::{Grammar, constants};
use alchemist_term::{Number, Pool, Program, Term, Value};
use fastrand::Rng;
use indexmap::IndexMap;
use itertools::Itertools;

use crate::grammar::IndexedGrammar;
use crate::sample::Sampler;

/// A call may have so many symbols more than the shortest of its rule, as `(f (tail l) (+ a (head l)))` has.
const EXTRA_SYMBOLS: usize = 4;
/// `(Constant S)` is given the likeliest few, and no symbol more terms than pairs of them are quick to try.
const MOST_CONSTANTS: usize = 4;
const MOST_TERMS: usize = 200;
/// So many points tell short terms apart. A descent must be one at some part of them.
const POINTS: usize = 48;
const LEAST_POINTS: usize = 8;

/// A recursive call.
#[derive(Clone, Copy)]
pub(super) struct Descent {
    /// The position of the symbol that derives it.
    pub symbol: usize,
    /// In the grammar's words.
    pub call: Term,
    /// Where one of its arguments is lower than the parameter.
    pub is_lower: Term,
}

/// The descents that the last `count` symbols of `grammar` derive, likeliest first. The one rule of each is
/// a call on the `params`, and no other rule has one.
pub(super) fn descents(
    pool: &mut Pool,
    grammar: &Grammar,
    count: usize,
    params: &[Term],
    formula: Term,
) -> Vec<Descent> {
    let sampler = Sampler::new(pool, params, &[formula]).with_tokens();
    let mut rng = Rng::with_seed(0);
    // Recursion on integers runs down to about 0.
    let magnitude = |value: Value| value.as_number().map(|number| number.abs().into()).unwrap_or(value);
    let points = (0..POINTS).map(|_| sampler.draw(&mut rng).into_iter().map(magnitude).collect()).collect();
    let indexed = IndexedGrammar::new(pool, grammar);
    let first_call = indexed.symbols.len() - count;
    let mut terms = Terms { params, points, by_symbol: vec![IndexMap::new(); indexed.symbols.len()] };
    for (position, symbol) in indexed.symbols.iter().enumerate().filter(|(_, symbol)| symbol.any_constant) {
        for value in constants(pool, formula, symbol.sort).into_iter().take(MOST_CONSTANTS) {
            let constant = pool.constant(value, symbol.sort);
            terms.add(pool, position, constant, &[constant]);
        }
    }
    for size in 1..=1 + EXTRA_SYMBOLS {
        for symbol in 0..first_call {
            for term in terms.of_size(pool, &indexed, symbol, size) {
                terms.add(pool, symbol, term, &[term]);
            }
        }
    }

    let mut descents = Vec::new();
    let mut seen = Terms { params, points: terms.points.clone(), by_symbol: terms.by_symbol.clone() };
    let calls = (first_call..indexed.symbols.len()).flat_map(|symbol| indexed.rules_of(symbol));
    let shortest = calls.map(|(_, rule)| rule.size + rule.holes.len()).max().unwrap_or(0);
    for size in 1..=shortest + EXTRA_SYMBOLS {
        for symbol in first_call..indexed.symbols.len() {
            for call in terms.of_size(pool, &indexed, symbol, size) {
                if let Some(is_lower) = terms.lowering(pool, call)
                    && seen.add(pool, symbol, call, &pool.parts(call).1)
                {
                    descents.push(Descent { symbol, call, is_lower });
                }
            }
        }
    }
    descents.sort_by_key(|descent| descent.rank(pool, params));
    descents
}

impl Descent {
    /// Lower for a likelier call: one that changes few arguments, and is short.
    pub fn rank(&self, pool: &Pool, params: &[Term]) -> usize {
        let changed = pool.args(self.call).iter().zip(params).filter(|(arg, param)| arg != param).count();
        pool.size(self.call) + changed
    }
}

/// The short terms of each symbol, one for each behaviour, with their sizes.
struct Terms<'a> {
    params: &'a [Term],
    points: Vec<Vec<Value>>,
    by_symbol: Vec<IndexMap<Vec<Value>, (Term, usize)>>,
}

impl Terms<'_> {
    fn behaviour(&self, pool: &mut Pool, terms: &[Term]) -> Vec<Value> {
        let meanings = pool.inline_all(terms, &[]);
        let mut program = Program::new(pool, self.params, &meanings);
        let mut values = Vec::new();
        for point in &self.points {
            program.run(point.iter().cloned());
            values.extend(program.outputs().cloned());
        }
        values
    }

    /// Adds `term` unless another's `observed` parts have the same values, and says whether it did.
    fn add(&mut self, pool: &mut Pool, symbol: usize, term: Term, observed: &[Term]) -> bool {
        let behaviour = self.behaviour(pool, observed);
        let terms = &mut self.by_symbol[symbol];
        let is_new = terms.len() < MOST_TERMS && !terms.contains_key(&behaviour);
        if is_new {
            terms.insert(behaviour, (term, pool.size(term)));
        }
        is_new
    }

    /// What one rule of `symbol` makes of the terms so far, with no more than `size` symbols.
    fn of_size(&self, pool: &mut Pool, grammar: &IndexedGrammar, symbol: usize, size: usize) -> Vec<Term> {
        let mut terms = Vec::new();
        for (_, rule) in grammar.rules_of(symbol).filter(|(_, rule)| rule.size <= size) {
            let mut fillings = vec![(Vec::new(), rule.size)];
            for &hole in &rule.holes {
                let extended = fillings.iter().cartesian_product(self.by_symbol[hole].values());
                let fitting = extended
                    .filter(|((_, used), (_, more))| used + more <= size)
                    .take(MOST_TERMS * MOST_TERMS);
                fillings = fitting
                    .map(|((operands, used), &(term, more))| ([&operands[..], &[term]].concat(), used + more))
                    .collect();
            }
            // A rule that only forwards is a round late.
            let is_new = |(_, used): &(Vec<Term>, usize)| *used == size || rule.size == 0;
            terms.extend(
                fillings
                    .into_iter()
                    .filter(is_new)
                    .take(MOST_TERMS * MOST_CONSTANTS)
                    .map(|(operands, _)| rule.filled(pool, operands)),
            );
        }
        terms
    }

    /// The condition under which `call` lowers the first parameter that it often does.
    fn lowering(&self, pool: &mut Pool, call: Term) -> Option<Term> {
        let args = pool.inline_all(&pool.parts(call).1, &[]);
        for (arg, &param) in args.into_iter().zip(self.params) {
            let is_lower = pool.is_below(arg, param, &Number::ZERO);
            let count =
                self.behaviour(pool, &[is_lower]).into_iter().filter(|truth| *truth == true.into()).count();
            let is_varied = !self.behaviour(pool, &[arg]).into_iter().filter(Value::is_specified).all_equal();
            if count >= LEAST_POINTS && is_varied && pool.mentions(arg, param) {
                return Some(is_lower);
            }
        }
        None
    }
}
