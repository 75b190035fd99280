//! Background symbols: constants and functions that an answer may use, and must be right for any value of.
//!
//! They are compiled away, so that no search and no proof need know of them. A function becomes a look-up in
//! an array, its *table*, which is one more constant. An unknown gets the constants that it can read as
//! further parameters, which each call passes and no answer prints.

use alchemist_term::{Fun, Function, Op, Pool, Sort, Term};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Unknown;

/// A problem's background symbols.
#[derive(Debug, Default)]
pub struct Background {
    /// Each constant as bodies read it, with the universal variable that it is in the specification.
    pub constants: Vec<(Term, Term)>,
    /// Each function, with the constant that is its table.
    pub tables: Vec<(Fun, Term)>,
}

impl Background {
    pub(crate) fn new(pool: &mut Pool, constants: &[Term], functions: &[Fun]) -> Background {
        let tables = functions.iter().map(|&function| (function, tabulate(pool, function))).collect_vec();
        let all = constants.iter().copied().chain(tables.iter().map(|&(_, table)| table));
        Background { constants: all.map(|constant| (constant, pool.twin(constant))).collect(), tables }
    }

    /// Gives `unknowns` their further parameters, and rewrites `formulas`, which have no macro, to pass them.
    pub(crate) fn pass(&self, pool: &mut Pool, unknowns: &mut [Unknown], formulas: Vec<Term>) -> Vec<Term> {
        if self.constants.is_empty() {
            return formulas;
        }
        let rules = unknowns.iter().flat_map(Unknown::rules).collect_vec();
        let rules = pool.inline_all(&rules, &[]);
        for unknown in unknowns {
            let mut function = pool.function(unknown.function).clone();
            function.params.extend(self.readable(pool, unknown, &formulas, &rules));
            let params = function.params.clone();
            let widened = pool.declare(function);
            // As a macro, the declared function serves the grammars and answers that call it too.
            let call = pool.app(Op::Call(widened), &params);
            pool.define(unknown.function, call);
            unknown.function = widened;
        }
        let formulas = pool.inline_all(&formulas, &[]);
        let variables = FxHashMap::from_iter(self.constants.iter().copied());
        pool.rewrite_all(&formulas, |pool, term, args| {
            variables.get(&term).copied().unwrap_or_else(|| pool.with_args(term, args))
        })
    }

    /// The constants that could help a body of `unknown`. Leaving out one that could would make a proof of
    /// `infeasible` wrong. `all_rules` are those of every grammar.
    fn readable(
        &self,
        pool: &mut Pool,
        unknown: &Unknown,
        formulas: &[Term],
        all_rules: &[Term],
    ) -> Vec<Term> {
        let mut constants = self.constants.iter().map(|&(constant, _)| constant).collect_vec();
        let calls = |pool: &Pool, roots| {
            let is_call = |&term: &Term| pool.op(term) == Op::Call(unknown.function);
            pool.subterms(roots).into_iter().filter(is_call).collect_vec()
        };
        if unknown.grammar.is_some() {
            let rules = pool.inline_all(&unknown.rules().collect_vec(), &[]);
            let offered = FxHashSet::from_iter(pool.subterms(&rules));
            constants.retain(|constant| offered.contains(constant));
        } else if calls(pool, all_rules).is_empty() {
            let calls = calls(pool, formulas);
            let params = &pool.function(unknown.function).params;
            let mentioned = FxHashSet::from_iter(pool.subterms(&[formulas, all_rules].concat()));
            let in_macros = FxHashSet::from_iter(pool.subterms(&pool.macro_bodies()));
            constants.retain(|constant| {
                let is_passed =
                    (0..params.len()).any(|at| calls.iter().all(|&call| pool.args(call)[at] == *constant));
                let is_hidden = params.iter().any(|&param| pool.name(param) == pool.name(*constant));
                // A declared sort may have no other term.
                let matters =
                    mentioned.contains(constant) || matches!(pool.sort(*constant), Sort::Declared(_));
                matters && !is_passed && (!is_hidden || in_macros.contains(constant))
            });
        }
        constants
    }

    /// `body` with each look-up in a table as the call that it stands for.
    pub fn with_calls(&self, pool: &mut Pool, mut body: Term) -> Term {
        for &(function, table) in &self.tables {
            body = pool.rewrite(body, |pool, term, args| {
                let term = pool.with_args(term, args);
                let mut array = term;
                let mut indices = Vec::new();
                while let (Op::Select, &[inner, index]) = (pool.op(array), pool.args(array)) {
                    indices.insert(0, index);
                    array = inner;
                }
                if array == table { pool.try_app(Op::Call(function), &indices).unwrap_or(term) } else { term }
            });
        }
        body
    }
}

/// Makes `function` a macro that looks its arguments up in a new variable, and gives that.
fn tabulate(pool: &mut Pool, function: Fun) -> Term {
    let Function { name, params, sort, .. } = pool.function(function).clone();
    let sort =
        params.iter().rfold(sort, |element, &param| Sort::Array(pool.array(pool.sort(param), element)));
    let table = pool.variable(&name, sort);
    let look_up = params.iter().fold(table, |array, &param| pool.app(Op::Select, &[array, param]));
    pool.define(function, look_up);
    table
}
