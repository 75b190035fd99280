//! Solves an equation for one of its terms.

use itertools::Itertools;

use crate::{BvOp, Op, Pool, Sort, Term};

impl Pool {
    /// A `wanted` term of `formula`, and a term without it that it equals just where `formula` holds.
    /// The formula is an equation, or a wanted Boolean term with or without `not`.
    pub fn isolate(&mut self, formula: Term, wanted: impl Fn(Term) -> bool) -> Option<(Term, Term)> {
        let (left, right) = match (self.op(formula), self.args(formula)) {
            _ if self.sort(formula) != Sort::Bool => return None,
            _ if wanted(formula) => return Some((formula, self.bool(true))),
            (Op::Not, &[inner]) if wanted(inner) => return Some((inner, self.bool(false))),
            (Op::Eq, &[left, right]) => (left, right),
            _ => return None,
        };
        for (side, other) in [(left, right), (right, left)] {
            if wanted(side) && !self.mentions(other, side) {
                return Some((side, other));
            }
        }
        if self.sort(left).is_numeric() {
            return self.isolate_linear(left, right, wanted);
        }
        let mut targets = self.subterms(&[left, right]).into_iter().filter(|&term| wanted(term));
        targets.find_map(|target| Some((target, self.invert(left, right, target)?)))
    }

    /// Whether `part` is `term` or a subterm of it.
    pub fn mentions(&self, term: Term, part: Term) -> bool {
        // Arguments come before their parents, so a term that is older than `part` cannot hold it.
        term >= part && self.walk(&[term], |inner| inner > part).contains(&part)
    }

    fn isolate_linear(
        &mut self,
        left: Term,
        right: Term,
        wanted: impl Fn(Term) -> bool,
    ) -> Option<(Term, Term)> {
        let equation = &self.linear(left) - &self.linear(right);
        for &(target, _) in equation.terms().iter().rev().filter(|(term, _)| wanted(*term)) {
            let form = equation.solve_for(target)?;
            let sort = self.sort(target);
            if sort == Sort::Real || self.is_integral(&form) {
                let value = self.sum(&form, sort);
                if !self.mentions(value, target) {
                    return Some((target, value));
                }
            }
        }
        None
    }

    /// Undoes the operators above `target`, which must stand once in `left = right`.
    fn invert(&mut self, left: Term, right: Term, target: Term) -> Option<Term> {
        let above = self.containing(&[left, right], |term| term == target);
        let only_path = |args: &[Term]| args.iter().positions(|arg| above.contains(arg)).exactly_one().ok();
        let (mut inner, mut value) =
            if only_path(&[left, right])? == 0 { (left, right) } else { (right, left) };
        while inner != target {
            let (op, mut others) = self.parts(inner);
            let position = only_path(&others)?;
            inner = others.remove(position);
            let inverse = match (op, position) {
                (Op::Not | Op::BvNot | Op::BvNeg | Op::Xor | Op::Bv(BvOp::Xor), _) => op,
                (Op::Bv(BvOp::Add), _) => Op::Bv(BvOp::Sub),
                (Op::Bv(BvOp::Sub), 0) => Op::Bv(BvOp::Add),
                // `a - x - b = v` says `x = a - v - b`.
                (Op::Bv(BvOp::Sub), _) => {
                    std::mem::swap(&mut value, &mut others[0]);
                    op
                }
                _ => return None,
            };
            value = match others[..] {
                [] => self.app(inverse, &[value]),
                _ => others.iter().fold(value, |value, &other| self.app(inverse, &[value, other])),
            };
        }
        Some(value)
    }
}
