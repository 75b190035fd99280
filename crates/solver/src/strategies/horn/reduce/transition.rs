//! A linear clause as a guarded assignment.

use alchemist_term::{Op, Pool, Term};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::super::system::Clause;

/// Where `guard` holds of the source's inputs and some `locals`, the target holds at `outputs`.
/// A fact has no source, and a query has no target.
#[derive(Clone)]
pub(super) struct Transition {
    pub source: Option<usize>,
    pub target: Option<usize>,
    pub guard: Term,
    pub outputs: Vec<Term>,
    pub locals: Vec<Term>,
}

impl Transition {
    /// `clause` over its body's `inputs`, unless it has several calls there.
    pub fn new(pool: &mut Pool, clause: &Clause, inputs: &[Vec<Term>]) -> Option<Transition> {
        let call = clause.body.iter().at_most_one().ok()?;
        let args = call.map(|call| pool.args(call.term).to_vec()).unwrap_or_default();
        let links = call.iter().flat_map(|call| &inputs[call.predicate]).zip(args);
        let links = links.map(|(&input, arg)| pool.app(Op::Eq, &[input, arg])).collect_vec();
        let mut step = Transition {
            source: call.map(|call| call.predicate),
            target: clause.target(),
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
            let before = self.guard;
            let definitions = self.definitions(pool);
            if !definitions.is_empty() {
                self.substitute(pool, &definitions);
                continue;
            }
            let conjuncts = pool.flatten(Op::And, &[before]).into_iter();
            let (choices, literals): (Vec<Term>, Vec<Term>) =
                conjuncts.partition(|&it| pool.op(it) == Op::Or);
            let mut truths = Vec::new();
            for &literal in &literals {
                truths.extend([(literal, pool.bool(true)), (pool.negate(literal), pool.bool(false))]);
            }
            let choices = pool.simplify_with(&choices, truths);
            self.guard = pool.and(pool.flatten(Op::And, &[literals, choices].concat()));
            if self.guard == before {
                return;
            }
        }
    }

    /// Some locals with what the guard says that they equal. All are put in at once, so none reads another.
    fn definitions(&self, pool: &mut Pool) -> Vec<(Term, Term)> {
        let mut open = FxHashSet::from_iter(self.locals.iter().copied());
        let mut solved = FxHashSet::default();
        let mut definitions = Vec::new();
        for conjunct in pool.flatten(Op::And, &[self.guard]) {
            let Some((local, meaning)) = pool.isolate(conjunct, |term| open.contains(&term)) else {
                continue;
            };
            let read = pool.subterms(&[meaning]);
            if !read.iter().any(|term| solved.contains(term)) {
                for term in read.iter().chain([&local]) {
                    open.remove(term);
                }
                solved.insert(local);
                definitions.push((local, meaning));
            }
        }
        definitions
    }
}
