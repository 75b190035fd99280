//! The board: what all threads of a search have learnt. It only grows.

use std::sync::{Condvar, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use alchemist_problem::{Spec, Valuation};
use alchemist_term::{Pool, Portable, Term};
use fastrand::Rng;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::sample;

#[derive(Default)]
pub(crate) struct Board {
    posts: Mutex<Posts>,
    has_grown: Condvar,
    tests: OnceLock<Vec<Valuation>>,
}

#[derive(Default)]
struct Posts {
    counterexamples: IndexSet<Valuation, FxBuildHasher>,
    /// Each has a formula for every unknown.
    lemmas: Vec<Vec<Portable>>,
}

impl Board {
    fn posts(&self) -> MutexGuard<'_, Posts> {
        self.posts.lock().expect("a panic ends the process")
    }

    /// Valuations to try before any counterexample is known. The first strategy to ask draws them for all.
    /// They may have [tokens](sample::Sampler::with_tokens), and so must not reach Z3.
    pub fn tests(&self, pool: &mut Pool, spec: &Spec, rng: &mut Rng) -> &[Valuation] {
        self.tests.get_or_init(|| sample::tests(pool, spec, rng))
    }

    /// Adds a valuation that is worth trying on any candidate before Z3 is asked.
    pub fn post_counterexample(&self, valuation: Valuation) {
        if self.posts().counterexamples.insert(valuation) {
            self.has_grown.notify_all();
        }
    }

    /// How many counterexamples there are.
    pub fn size(&self) -> usize {
        self.posts().counterexamples.len()
    }

    /// The last `count` counterexamples, newest first.
    pub fn newest(&self, count: usize) -> Vec<Valuation> {
        self.posts().counterexamples.iter().rev().take(count).cloned().collect()
    }

    /// Sleeps until there are more than `size` counterexamples, but no longer than `patience`. Says whether there are.
    pub fn wait(&self, size: usize, patience: Duration) -> bool {
        let is_old = |posts: &mut Posts| posts.counterexamples.len() <= size;
        self.has_grown
            .wait_timeout_while(self.posts(), patience, is_old)
            .is_ok_and(|(_, wait)| !wait.timed_out())
    }

    /// Adds a formula over the parameters of each unknown. With the earlier lemmas, they are an inductive invariant.
    pub fn post_lemmas(&self, pool: &Pool, lemmas: &[Term]) {
        self.posts().lemmas.push(lemmas.iter().map(|&lemma| pool.export(lemma)).collect());
    }

    /// The strongest invariant that has been proved of each unknown.
    pub fn lemmas(&self, pool: &mut Pool, spec: &Spec) -> Vec<Term> {
        let posts = self.posts();
        let invariant = |unknown: usize| {
            let lemmas: IndexSet<Term> =
                posts.lemmas.iter().map(|lemmas| pool.import(&lemmas[unknown])).collect();
            pool.and(lemmas)
        };
        (0..spec.unknowns.len()).map(invariant).collect()
    }
}
