//! When a recursive call is made, and whether its arguments have come closer to an end.

use rustc_hash::FxHashMap;

use crate::{BvRelation, Number, Op, Pool, SeqOp, SetOp, Sort, StrOp, Term};

impl Pool {
    /// Whether `root` calls a recursive function.
    pub fn is_recursive(&self, root: Term) -> bool {
        self.subterms(&[root]).into_iter().any(|term| matches!(self.op(term), Op::Recur(_)))
    }

    /// Each call of a recursive function in `root`, with the condition under which lazy evaluation from
    /// left to right makes it. Calls under binders are left out.
    pub fn reached_calls(&mut self, root: Term) -> Vec<(Term, Term)> {
        let calling = self.containing(&[root], |term| matches!(self.op(term), Op::Recur(_)));
        let is_open = |pool: &Pool, term| calling.contains(&term) && !pool.op(term).is_binder();
        let mut ways = FxHashMap::from_iter([(root, vec![self.bool(true)])]);
        let mut calls = Vec::new();
        for term in self.walk(&[root], |term| is_open(self, term)).into_iter().rev() {
            if !is_open(self, term) {
                continue;
            }
            let mut condition = self.or(ways.remove(&term).unwrap_or_default());
            let (op, args) = self.parts(term);
            if let Op::Recur(_) = op {
                calls.push((term, condition));
            }
            for (position, &arg) in args.iter().enumerate() {
                let test = match (op, position) {
                    (Op::Ite, 1) => args[0],
                    (Op::Ite, 2) => self.not(args[0]),
                    _ => self.bool(true),
                };
                ways.entry(arg).or_default().push(self.and([condition, test]));
                if matches!(op, Op::And | Op::Or | Op::Implies) {
                    let goes_on = self.signed(arg, op != Op::Or);
                    condition = self.and([condition, goes_on]);
                }
            }
        }
        calls
    }

    /// A condition under which `new` lies below `old` in an order that has no endless descent: that of
    /// integers from `floor` up, of words, of sizes, or of the parts of a datatype's value.
    pub fn is_below(&mut self, new: Term, old: Term, floor: &Number) -> Term {
        match self.sort(old) {
            Sort::Int => {
                let floor = self.number(floor.clone(), Sort::Int);
                // The first follows from the others, but has a value even where `new` has none.
                let bounds = [
                    self.app(Op::Lt, &[floor, old]),
                    self.app(Op::Le, &[floor, new]),
                    self.app(Op::Lt, &[new, old]),
                ];
                self.and(bounds)
            }
            Sort::BitVec(_) => self.app(Op::BvCompare(BvRelation::Ult), &[new, old]),
            Sort::String => self.is_smaller(Op::Str(StrOp::Len), new, old),
            Sort::Seq(_) => self.is_smaller(Op::Seq(SeqOp::Len), new, old),
            Sort::Set(_) => self.is_smaller(Op::Set(SetOp::Card), new, old),
            _ => self.is_part(new, old),
        }
    }

    fn is_smaller(&mut self, size: Op, new: Term, old: Term) -> Term {
        let sizes = [new, old].map(|whole| self.app(size, &[whole]));
        self.app(Op::Lt, &sizes)
    }

    /// That `part` is reached from `whole` by one or more selectors, each on its own constructor.
    fn is_part(&mut self, mut part: Term, whole: Term) -> Term {
        let mut tests = Vec::new();
        while let (Op::Field(id, _), &[subject]) = (self.op(part), self.args(part)) {
            tests.push(self.app(Op::Is(id), &[subject]));
            if subject == whole {
                return self.and(tests);
            }
            part = subject;
        }
        self.bool(false)
    }
}
