//! Carries a term between two clones of one pool, which number their later terms differently.

use rustc_hash::FxHashMap;

use crate::{Args, Op, Pool, Sort, Term, Value};

/// A term apart from its pool: its subterms in order, arguments first.
#[derive(Debug, Clone)]
pub struct Portable(Vec<Part>);

#[derive(Debug, Clone)]
enum Part {
    Variable(Term),
    Constant(Value, Sort),
    /// The arguments are the positions of earlier parts.
    Application(Op, Vec<usize>),
}

impl Pool {
    /// `root`, whose variables and functions must be older than the clone that will import it.
    pub fn export(&self, root: Term) -> Portable {
        let subterms = self.subterms(&[root]);
        let positions: FxHashMap<Term, usize> = subterms.iter().copied().zip(0..).collect();
        let part = |term| match self.value(term) {
            Some(value) => Part::Constant(value.clone(), self.sort(term)),
            None if self.is_variable(term) => Part::Variable(term),
            None => {
                Part::Application(self.op(term), self.args(term).iter().map(|arg| positions[arg]).collect())
            }
        };
        Portable(subterms.into_iter().map(part).collect())
    }

    /// The term that another clone has exported.
    pub fn import(&mut self, portable: &Portable) -> Term {
        let mut terms: Vec<Term> = Vec::new();
        for part in &portable.0 {
            terms.push(match part {
                Part::Variable(variable) => *variable,
                Part::Constant(value, sort) => self.constant(value.clone(), *sort),
                Part::Application(op, args) => {
                    self.app(*op, &args.iter().map(|&at| terms[at]).collect::<Args>())
                }
            });
        }
        terms[terms.len() - 1]
    }
}
