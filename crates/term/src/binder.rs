//! Terms that bind variables: what is free in them, and how a `lambda` or a `match` is reduced.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Args, Fun, Op, Pool, Sort, Term};

impl Pool {
    /// The variables that the head of `term` binds.
    pub fn bound(&self, term: Term) -> Args {
        let args = self.args(term);
        match self.op(term) {
            Op::Forall | Op::Exists | Op::Lambda(_) => args[..args.len() - 1].into(),
            Op::Let => args.chunks_exact(2).map(|pair| pair[0]).collect(),
            Op::Match => {
                let patterns: Args = args[1..].iter().step_by(2).copied().collect();
                self.subterms(&patterns).into_iter().filter(|&part| self.is_variable(part)).collect()
            }
            _ => Args::new(),
        }
    }

    /// The variables that are free in `roots`, in the order in which they first stand there.
    pub fn free_variables(&self, roots: &[Term]) -> Vec<Term> {
        let mut of_binder: FxHashMap<Term, Vec<Term>> = FxHashMap::default();
        let collect = |roots: &[Term], of_binder: &FxHashMap<Term, Vec<Term>>| {
            let mut free = IndexSet::<Term, FxBuildHasher>::default();
            for term in self.walk(roots, |term| !self.op(term).is_binder()) {
                if self.is_variable(term) {
                    free.insert(term);
                }
                free.extend(of_binder.get(&term).into_iter().flatten());
            }
            Vec::from_iter(free)
        };
        for term in self.subterms(roots).into_iter().filter(|&term| self.op(term).is_binder()) {
            let bound = self.bound(term);
            let mut free = collect(self.args(term), &of_binder);
            free.retain(|variable| !bound.contains(variable));
            of_binder.insert(term, free);
        }
        collect(roots, &of_binder)
    }

    /// The function from `params` to `body`, or `body` alone if there are none.
    pub fn lambda(&mut self, params: &[Term], body: Term) -> Term {
        let sorts: Vec<Sort> = params.iter().map(|&param| self.sort(param)).collect();
        match self.function_sort(&sorts, self.sort(body)) {
            Sort::Function(id) if !params.is_empty() => self.app(Op::Lambda(id), &[params, &[body]].concat()),
            _ => body,
        }
    }

    /// The `lambda` that calls `function`, over new variables.
    pub fn as_value(&mut self, function: Fun) -> Term {
        let params = self.function(function).params.clone();
        let twins: Args = params.into_iter().map(|param| self.twin(param)).collect();
        let call = self.app(Op::Call(function), &twins);
        self.lambda(&twins, call)
    }

    /// Whether `term` has a function sort.
    pub fn is_function(&self, term: Term) -> bool {
        matches!(self.sort(term), Sort::Function(_))
    }

    /// `function` applied to `args`, with each `lambda` that gets all of its own reduced.
    pub fn reduce(&mut self, mut function: Term, mut args: &[Term]) -> Term {
        while !args.is_empty() {
            let (op, parts) = self.parts(function);
            match (op, &parts[..]) {
                (Op::Lambda(_), [params @ .., body]) if params.len() <= args.len() => {
                    let (given, rest) = args.split_at(params.len());
                    function = self.substitute_reducing(*body, params, given);
                    args = rest;
                }
                (Op::Apply, [inner, earlier @ ..]) => return self.reduce(*inner, &[earlier, args].concat()),
                _ => return self.app(Op::Apply, &[&[function], args].concat()),
            }
        }
        function
    }

    /// `body`, which has no `let` or `match`, with `args` put in for `params`. Nothing is captured, and a
    /// `lambda` that comes to stand before its arguments is reduced.
    pub fn substitute_reducing(&mut self, body: Term, params: &[Term], args: &[Term]) -> Term {
        let mut clashing = self.free_variables(args);
        clashing.extend(params);
        // Inner binders get their new variables first, so an outer one leaves alone those that they hide.
        let body = self.rewrite(body, |pool, term, args| {
            let term = pool.with_args(term, args);
            let mut renamed = pool.bound(term);
            renamed.retain(|variable| clashing.contains(variable));
            let twins: Vec<_> = renamed.into_iter().map(|old| (old, pool.twin(old))).collect();
            pool.substitute(term, twins)
        });
        let values: FxHashMap<Term, Term> = params.iter().copied().zip(args.iter().copied()).collect();
        self.rewrite(body, |pool, term, args| match values.get(&term) {
            Some(&value) => value,
            None if pool.op(term) == Op::Apply => pool.reduce(args[0], &args[1..]),
            None => pool.with_args(term, args),
        })
    }

    /// The `match` with these arguments, which hold no other, as a chain of `ite` over testers and selectors.
    pub(crate) fn without_match(&mut self, args: &[Term]) -> Term {
        let subject = args[0];
        let mut chain = None;
        for case in args[1..].chunks_exact(2).rev() {
            let (op, names) = self.parts(case[0]);
            let Op::Construct(id) = op else {
                chain = Some(self.substitute(case[1], [(case[0], subject)]));
                continue;
            };
            let fields: Args =
                (0..names.len() as u32).map(|at| self.app(Op::Field(id, at), &[subject])).collect();
            let body = self.substitute(case[1], names.into_iter().zip(fields));
            let test = self.app(Op::Is(id), &[subject]);
            chain = Some(chain.map_or(body, |otherwise| self.app(Op::Ite, &[test, body, otherwise])));
        }
        chain.expect("a match has a case")
    }
}
