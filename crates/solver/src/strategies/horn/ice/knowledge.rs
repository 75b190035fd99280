//! What all of ICE's tasks know.

use alchemist_smt::Outcome;
use alchemist_term::{Pool, Term};

use super::super::samples::Samples;
use super::super::system::{Solvers, System};
use super::vocabulary::Vocabulary;
use crate::context::{Context, Phase};

pub(super) struct Knowledge {
    /// The problem's clauses, then the accelerated ones.
    pub system: System,
    pub solvers: Solvers,
    pub samples: Samples,
    pub vocabularies: Vec<Vocabulary>,
    /// For each predicate, an invariant that has been proved.
    pub lemmas: Vec<Term>,
}

impl Knowledge {
    pub fn with_lemmas(&self, pool: &mut Pool, bodies: &[Term]) -> Vec<Term> {
        self.lemmas.iter().zip(bodies).map(|(&lemma, &body)| pool.and([lemma, body])).collect()
    }

    /// Whether `guess` and the lemmas satisfy every clause, unless Z3 cannot tell us. Each clause that
    /// they break adds a sample.
    pub fn holds(&mut self, cx: &mut Context, guess: &[Term]) -> Option<bool> {
        let _timer = cx.stats.time(Phase::Teach);
        let premises = self.with_lemmas(&mut cx.pool, guess);
        let mut holds = true;
        for (position, clause) in self.system.clauses.iter().enumerate() {
            let violation = clause.violation(&mut cx.pool, &premises, guess);
            match self.solvers.check(cx, &self.system, position, violation) {
                Outcome::Sat(model) => {
                    self.samples.add(&cx.pool, clause, position, &model)?;
                    holds = false;
                }
                Outcome::Unsat => {}
                Outcome::Unknown => return None,
            }
        }
        Some(holds)
    }
}
