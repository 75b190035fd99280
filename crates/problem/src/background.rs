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
#[derive(Debug, Clone, Default)]
pub struct Background {
    /// Each constant as bodies read it, with the universal variable that it is in the specification.
    pub constants: Vec<(Term, Term)>,
    /// Each function, with the constant that is its table.
    pub tables: Vec<(Fun, Term)>,
    /// Each unknown with its further parameters, and as it was declared.
    declared: FxHashMap<Fun, Fun>,
}

impl Background {
    pub(crate) fn new(pool: &mut Pool, constants: &[Term], functions: &[Fun]) -> Background {
        let tables = functions.iter().map(|&function| (function, tabulate(pool, function))).collect_vec();
        let all = constants.iter().copied().chain(tables.iter().map(|&(_, table)| table));
        let constants = all.map(|constant| (constant, pool.twin(constant))).collect();
        Background { constants, tables, declared: FxHashMap::default() }
    }

    /// Gives `unknowns` their further parameters, and rewrites `formulas`, which have no macro, to pass them.
    pub(crate) fn pass(
        &mut self,
        pool: &mut Pool,
        unknowns: &mut [Unknown],
        formulas: Vec<Term>,
    ) -> Vec<Term> {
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
            self.declared.insert(widened, unknown.function);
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

    /// The function whose table `variable` is, in a body or in the specification.
    pub fn tabulated(&self, variable: Term) -> Option<Fun> {
        let &(constant, _) = self.constants.iter().find(|it| it.0 == variable || it.1 == variable)?;
        self.tables.iter().find(|it| it.1 == constant).map(|it| it.0)
    }

    /// The function and the arguments of the call that `term` stands for, if it is a look-up in a table.
    pub fn look_up(&self, pool: &Pool, term: Term) -> Option<(Fun, Vec<Term>)> {
        let mut array = term;
        let mut indices = Vec::new();
        while let (Op::Select, &[inner, index]) = (pool.op(array), pool.args(array)) {
            indices.insert(0, index);
            array = inner;
        }
        let function = self.tabulated(array)?;
        (indices.len() == pool.function(function).params.len()).then_some((function, indices))
    }

    /// `function` without the further parameters that it may have been given.
    pub fn declared(&self, function: Fun) -> Fun {
        self.declared.get(&function).copied().unwrap_or(function)
    }

    /// `term` as the script would have it: look-ups in tables are calls, and no call has further arguments.
    pub fn as_declared(&self, pool: &mut Pool, term: Term) -> Term {
        if self.constants.is_empty() {
            return term;
        }
        pool.rewrite(term, |pool, term, args| {
            let term = pool.with_args(term, args);
            if let Some((function, args)) = self.look_up(pool, term) {
                pool.app(Op::Call(function), &args)
            } else if let Op::Call(function) = pool.op(term) {
                let function = self.declared(function);
                let arity = pool.function(function).params.len();
                pool.app(Op::Call(function), &args[..arity])
            } else {
                term
            }
        })
    }
}

/// Makes `function` a macro that looks its arguments up in a new variable, and gives that.
pub fn tabulate(pool: &mut Pool, function: Fun) -> Term {
    let Function { name, params, sort, .. } = pool.function(function).clone();
    let sort =
        params.iter().rfold(sort, |element, &param| Sort::Array(pool.array(pool.sort(param), element)));
    let table = pool.variable(&name, sort);
    let look_up = params.iter().fold(table, |array, &param| pool.app(Op::Select, &[array, param]));
    pool.define(function, look_up);
    table
}
