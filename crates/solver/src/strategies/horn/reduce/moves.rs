//! A linear clause as a guarded assignment.

use alchemist_term::{Op, Pool, Term};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::strategies::horn::system::Clause;

/// Where `guard` holds of the source's inputs and some `locals`, the target holds at `outputs`.
/// A fact has no source, and a query has no target.
#[derive(Clone)]
pub(super) struct Move {
    pub source: Option<usize>,
    pub target: Option<usize>,
    pub guard: Term,
    pub outputs: Vec<Term>,
    pub locals: Vec<Term>,
}

impl Move {
    /// `clause` over its body's `inputs`, unless it has several calls there.
    pub fn new(pool: &mut Pool, clause: &Clause, inputs: &[Vec<Term>]) -> Option<Move> {
        let call = clause.body.iter().at_most_one().ok()?;
        let args = call.map(|call| pool.args(call.term).to_vec()).unwrap_or_default();
        let links = call.iter().flat_map(|call| &inputs[call.predicate]).zip(args);
        let links = links.map(|(&input, arg)| pool.app(Op::Eq, &[input, arg])).collect_vec();
        let mut step = Move {
            source: call.map(|call| call.predicate),
            target: clause.head.as_ref().map(|head| head.predicate),
            guard: pool.and(links.into_iter().chain([clause.constraint])),
            outputs: clause.head.iter().flat_map(|head| pool.args(head.term)).copied().collect(),
            locals: clause.variables.clone(),
        };
        step.substitute(pool, &[]);
        step.solve(pool);
        Some(step)
    }

    /// Puts each second term of `pairs` in for the first, and simplifies.
    pub fn substitute(&mut self, pool: &mut Pool, pairs: &[(Term, Term)]) {
        self.outputs.push(self.guard);
        self.outputs = pool.simplify_with(&self.outputs, pairs.iter().copied());
        self.guard = self.outputs.pop().expect("it was pushed");
        let present: FxHashSet<Term> =
            pool.subterms(&[&self.outputs[..], &[self.guard]].concat()).into_iter().collect();
        self.locals.retain(|local| present.contains(local));
    }

    /// Takes out the locals that the guard defines, and the branches of it that its literals decide.
    pub fn solve(&mut self, pool: &mut Pool) {
        loop {
            let (before, conjuncts) = (self.guard, pool.flatten(Op::And, &[self.guard]));
            let (mut open, mut pairs) = (FxHashSet::from_iter(self.locals.iter().copied()), Vec::new());
            let mut solved = FxHashSet::default();
            for &conjunct in &conjuncts {
                let Some((local, meaning)) = pool.isolate(conjunct, |term| open.contains(&term)) else {
                    continue;
                };
                // All are put in at once, so none may read another.
                let read = pool.subterms(&[meaning]);
                if !read.iter().any(|term| *term == local || solved.contains(term)) {
                    read.iter().chain([&local]).for_each(|term| _ = open.remove(term));
                    solved.insert(local);
                    pairs.push((local, meaning));
                }
            }
            if pairs.is_empty() {
                let (choices, literals): (Vec<Term>, Vec<Term>) =
                    conjuncts.iter().partition(|&&conjunct| pool.op(conjunct) == Op::Or);
                let truths = literals.iter().flat_map(|&literal| {
                    [(literal, pool.bool(true)), (pool.negate(literal), pool.bool(false))]
                });
                let truths = truths.collect_vec();
                let choices = pool.simplify_with(&choices, truths);
                let parts = pool.flatten(Op::And, &[literals, choices].concat());
                self.guard = pool.and(parts);
                if self.guard == before {
                    return;
                }
            } else {
                self.substitute(pool, &pairs);
            }
        }
    }
}
