//! Rewriting to a short normal form, one node at a time and without context.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::{Args, Op, Pool, Program, Sort, Term, Value, apply};

impl Pool {
    /// A term that means the same as `root`, with constants folded, arithmetic in normal form,
    /// connectives flat and equal branches merged.
    pub fn simplify(&mut self, root: Term) -> Term {
        self.simplify_with(&[root], [])[0]
    }

    /// `roots` simplified, with each first term of `pairs` replaced by the second, all at once.
    pub fn simplify_with(
        &mut self,
        roots: &[Term],
        pairs: impl IntoIterator<Item = (Term, Term)>,
    ) -> Vec<Term> {
        let map: FxHashMap<Term, Term> = pairs.into_iter().collect();
        self.rewrite_all(roots, |pool, term, args| match (map.get(&term), args) {
            (Some(&new), _) => new,
            (None, []) => term,
            _ => pool.simple_app(pool.op(term), args),
        })
    }

    /// `op` applied to `args`, which are in normal form, in normal form.
    pub fn simple_app(&mut self, op: Op, args: &[Term]) -> Term {
        let term = self.app(op, args);
        let sort = self.sort(term);
        if let Some(values) = args.iter().map(|&arg| self.value(arg)).collect::<Option<Vec<_>>>()
            && let value = apply(op, values.into_iter())
            && value.is_specified()
        {
            return self.constant(value, sort);
        }
        match (op, args) {
            (Op::Add | Op::Sub | Op::Mul | Op::Divide | Op::ToReal | Op::Coerce, _) => {
                self.sum(&self.linear(term), sort)
            }
            (Op::Le | Op::Lt | Op::Ge | Op::Gt | Op::Eq, _) => {
                let links: Args = args.windows(2).map(|pair| self.link(op, pair[0], pair[1])).collect();
                self.flat_junction(Op::And, &links)
            }
            (Op::Distinct, _) => {
                let equal: Args =
                    args.iter().tuple_combinations().map(|(&a, &b)| self.link(Op::Eq, a, b)).collect();
                let unequal: Args = equal.into_iter().map(|equation| self.negate(equation)).collect();
                self.flat_junction(Op::And, &unequal)
            }
            (Op::Not, &[formula]) => self.negate(formula),
            (Op::And | Op::Or, _) => self.flat_junction(op, args),
            (Op::Implies, [premises @ .., conclusion]) => {
                let cases: Args =
                    premises.iter().map(|&premise| self.negate(premise)).chain([*conclusion]).collect();
                self.flat_junction(Op::Or, &cases)
            }
            (Op::Ite, &[condition, then, otherwise]) => self.ite(condition, then, otherwise),
            (Op::Recur(_), _) => self.folded_call(term, |program| program),
            (Op::Is(id), &[subject]) => match self.op(subject) {
                Op::Construct(found) => self.bool(found == id),
                _ => term,
            },
            (Op::Field(id, field), &[subject]) if self.op(subject) == Op::Construct(id) => {
                self.args(subject)[field as usize]
            }
            _ => term,
        }
    }

    /// The value of `call`, of a recursive function, if it is ground and a program that is so `prepared` can
    /// work it out. If not, the call itself.
    pub fn folded_call(&mut self, call: Term, prepared: fn(Program) -> Program) -> Term {
        if self.is_function(call) || !self.free_variables(&[call]).is_empty() {
            return call;
        }
        let value = prepared(Program::new(self, &[], &[call])).run([]).clone();
        if value.is_specified() { self.constant(value, self.sort(call)) } else { call }
    }

    /// The negation of `formula`, with an inequality turned round rather than put under `not`.
    pub fn negate(&mut self, formula: Term) -> Term {
        match self.as_comparison(formula).and_then(|comparison| comparison.negated()) {
            Some(opposite) => self.atom(&opposite),
            None => self.not(formula),
        }
    }

    /// `formula`, with the `not` before a conjunction or a disjunction moved in where that is shorter.
    pub fn without_negated_junction(&mut self, formula: Term) -> Term {
        match (self.op(formula), self.args(formula)) {
            (Op::Not, &[inner]) => {
                let moved = self.negate_each(inner);
                self.shorter(formula, moved)
            }
            _ => formula,
        }
    }

    /// `root`, which is in normal form, with an equation for each two conjuncts that bound a term from both sides by one value.
    pub fn with_equations(&mut self, root: Term) -> Term {
        self.rewrite(root, |pool, term, args| {
            if pool.op(term) != Op::And {
                return pool.with_args(term, args);
            }
            let mut conjuncts: IndexSet<Term> = args.iter().copied().collect();
            for &bound in args {
                let (op @ (Op::Le | Op::Ge), sides) = pool.parts(bound) else { continue };
                let opposite = pool.simple_app(if op == Op::Le { Op::Ge } else { Op::Le }, &sides);
                if opposite != bound && conjuncts.contains(&bound) && conjuncts.shift_remove(&opposite) {
                    conjuncts.shift_remove(&bound);
                    conjuncts.insert(pool.simple_app(Op::Eq, &sides));
                }
            }
            pool.and(conjuncts)
        })
    }

    /// The negation of `formula`, by De Morgan's laws where they apply.
    pub fn negate_each(&mut self, formula: Term) -> Term {
        let (op, args) = self.parts(formula);
        let dual = match op {
            Op::And => Op::Or,
            Op::Or => Op::And,
            _ => return self.negate(formula),
        };
        let negated: Args = args.into_iter().map(|arg| self.negate(arg)).collect();
        self.simple_app(dual, &negated)
    }

    fn truth(&self, formula: Term) -> Option<bool> {
        self.value(formula).and_then(Value::as_bool)
    }

    fn link(&mut self, op: Op, left: Term, right: Term) -> Term {
        match (self.compare(op, left, right), self.truth(left), self.truth(right)) {
            (Some(comparison), ..) => self.atom(&comparison),
            _ if left == right => self.bool(true),
            _ if [left, right].iter().all(|&side| matches!(self.op(side), Op::Construct(_))) => {
                if self.op(left) == self.op(right) {
                    self.same_arguments(left, right)
                } else {
                    self.bool(false)
                }
            }
            (_, Some(true), _) => right,
            (_, _, Some(true)) => left,
            (_, Some(false), _) => self.negate(right),
            (_, _, Some(false)) => self.negate(left),
            _ => self.app(op, &[left, right]),
        }
    }

    fn flat_junction(&mut self, op: Op, formulas: &[Term]) -> Term {
        let operands = self.flatten(op, formulas);
        if op == Op::And { self.and(operands) } else { self.or(operands) }
    }

    fn ite(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        if let Some(truth) = self.truth(condition) {
            return if truth { then } else { otherwise };
        }
        if then == otherwise {
            return then;
        }
        if let (Op::Not, &[opposite]) = (self.op(condition), self.args(condition)) {
            return self.ite(opposite, otherwise, then);
        }
        for (side, other, holds) in [(then, otherwise, true), (otherwise, then, false)] {
            let signed = |pool: &mut Pool, formula, sign| if sign { formula } else { pool.negate(formula) };
            if self.sort(side) == Sort::Bool
                && let Some(truth) = self.truth(side)
            {
                let parts = [signed(self, condition, holds == truth), other];
                return self.flat_junction(if truth { Op::Or } else { Op::And }, &parts);
            }
            // Where a branch tests again only to give what the other gives, one test will do.
            if let (Op::Ite, &[inner, first, second]) = (self.op(side), self.args(side))
                && (first == other || second == other)
            {
                let (rest, inner_holds) = if second == other { (first, true) } else { (second, false) };
                let parts = [signed(self, condition, holds == inner_holds), inner];
                let merged = self.flat_junction(if inner_holds { Op::And } else { Op::Or }, &parts);
                return if inner_holds {
                    self.ite(merged, rest, other)
                } else {
                    self.ite(merged, other, rest)
                };
            }
        }
        self.app(Op::Ite, &[condition, then, otherwise])
    }
}
