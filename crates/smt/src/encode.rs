//! The means to say what Z3 has no operator for: a formula over those that it has, or else a *stand-in*.
//!
//! A stand-in is an uninterpreted function, with some true lemmas. The operator is one of its meanings, so
//! `unsat` holds as it is. A model counts only once [`refine`](crate::refine) has found it true to the operator.

use std::ffi::CString;

use alchemist_term::{Op, Term};
use rustc_hash::{FxHashMap, FxHashSet};
use z3_sys::{Z3_ast, Z3_func_decl, Z3_sort};

use crate::write::Writer;

/// What encoding has handed to Z3 so far.
#[derive(Default)]
pub(crate) struct Encodings {
    /// Each pattern that has been parsed for arguments of some sorts, and its placeholders.
    patterns: FxHashMap<(String, Vec<Z3_sort>), (Z3_ast, Vec<Z3_ast>)>,
    functions: FxHashMap<(Op, Vec<Z3_sort>), Z3_func_decl>,
    /// The terms that a model may give a value which they cannot have.
    pub loose: FxHashSet<Term>,
    /// Whether there has been a set. Z3's models of those are checked in any case.
    pub has_sets: bool,
    /// What must be asserted with a term.
    pub lemmas: FxHashMap<Term, Vec<Z3_ast>>,
}

impl Encodings {
    /// Whether each term so far means to Z3 just what it does to us.
    pub fn are_exact(&self) -> bool {
        self.loose.is_empty() && self.lemmas.is_empty() && !self.has_sets
    }
}

impl Writer<'_> {
    /// `pattern`, which is a term in Z3's own syntax, with `args` for its `a0`, `a1` and so on.
    pub fn fill(&mut self, pattern: &str, args: &[Z3_ast]) -> Option<Z3_ast> {
        let c = self.c;
        let key = (pattern.to_owned(), self.sorts_of(args)?);
        if !self.known.encodings.patterns.contains_key(&key) {
            let mut script = String::new();
            let mut sorts = Vec::new();
            let mut placeholders = Vec::new();
            for (position, &sort) in key.1.iter().enumerate() {
                script += &format!("(declare-const a{position} S{position})");
                sorts.push((format!("S{position}"), sort));
                let name = CString::new(format!("a{position}")).ok()?;
                placeholders.push(z3!(Z3_mk_const(c, z3!(Z3_mk_string_symbol(c, name.as_ptr()))?, sort))?);
            }
            let parsed =
                *self.parse(&format!("{script}(assert (= {pattern} {pattern}))"), &sorts)?.first()?;
            self.known.encodings.patterns.insert(key.clone(), (parsed, placeholders));
        }
        let (parsed, placeholders) = &self.known.encodings.patterns[&key];
        z3!(Z3_substitute(c, *parsed, args.len() as u32, placeholders.as_ptr(), args.as_ptr()))
    }

    /// The uninterpreted function that stands for `op`, on `args`.
    pub fn uninterpreted(&mut self, op: Op, args: &[Z3_ast], range: Z3_sort) -> Option<Z3_ast> {
        let (c, count) = (self.c, args.len() as u32);
        let key = (op, self.sorts_of(args)?);
        if !self.known.encodings.functions.contains_key(&key) {
            let name = self.name()?;
            let function = z3!(Z3_mk_func_decl(c, name, count, key.1.as_ptr(), range))?;
            self.known.encodings.functions.insert(key.clone(), function);
        }
        z3!(Z3_mk_app(c, self.known.encodings.functions[&key], count, args.as_ptr()))
    }

    /// The value of `term` if it has one, and else what `stand_in` makes, which may be looser than `term`.
    pub fn loosely(
        &mut self,
        term: Term,
        stand_in: impl FnOnce(&mut Self) -> Option<Z3_ast>,
    ) -> Option<Z3_ast> {
        let value = self.pool.evaluate(term);
        if let Some(constant) = self.constant(&value, self.pool.sort(term)) {
            return Some(constant);
        }
        self.known.encodings.loose.insert(term);
        stand_in(self)
    }

    /// The plain stand-in for `term`, with a `lemma` in which `a0` is the result and the rest are its arguments.
    pub fn stand_in(&mut self, term: Term, args: &[Z3_ast], lemma: &str) -> Option<Z3_ast> {
        self.loosely(term, |writer| {
            let range = writer.sort(writer.pool.sort(term))?;
            let result = writer.uninterpreted(writer.pool.op(term), args, range)?;
            writer.lemma(term, lemma, &[&[result], args].concat()).and(Some(result))
        })
    }

    /// Notes that `pattern` holds of `args`, for each check that has `term`.
    pub fn lemma(&mut self, term: Term, pattern: &str, args: &[Z3_ast]) -> Option<()> {
        let lemma = self.fill(pattern, args)?;
        self.known.encodings.lemmas.entry(term).or_default().push(lemma);
        Some(())
    }

    /// The conjunction of any number of formulas.
    pub fn all_of(&self, formulas: &[Z3_ast]) -> Option<Z3_ast> {
        match formulas {
            [] => z3!(Z3_mk_true(self.c)),
            _ => z3!(Z3_mk_and(self.c, formulas.len() as u32, formulas.as_ptr())),
        }
    }

    fn sorts_of(&self, args: &[Z3_ast]) -> Option<Vec<Z3_sort>> {
        args.iter().map(|&arg| z3!(Z3_get_sort(self.c, arg))).collect()
    }
}
