//! Terms for the steps of a loop.

use crate::{Args, Linear, Op, Pool, Term};

impl Pool {
    /// `term` with an offset added to some numeric variables.
    pub fn shifted(&mut self, term: Term, offsets: impl Iterator<Item = (Term, Linear<Term>)>) -> Term {
        let mut sums = Vec::new();
        for (variable, offset) in offsets {
            sums.push((variable, self.sum(&(&Linear::variable(variable) + &offset), self.sort(variable))));
        }
        self.substitute(term, sums)
    }

    /// That two calls of one function have equal arguments.
    pub fn same_arguments(&mut self, first: Term, second: Term) -> Term {
        let pairs = self.parts(first).1.into_iter().zip(self.parts(second).1);
        let equations: Args = pairs.map(|(left, right)| self.app(Op::Eq, &[left, right])).collect();
        self.and(equations)
    }
}
