//! Slicing: which of a predicate's parameters matter.

use alchemist_term::{Pool, Term};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::super::system::{Clause, System};

/// The positions of each predicate's parameters that matter: some constraint reads them, directly or
/// after they are passed on, and they are not inputs that every step sets anew.
pub(super) fn slice(pool: &Pool, system: &System) -> Vec<Vec<usize>> {
    let read = read(pool, system);
    let kept = |predicate: usize| {
        let is_step = |clause: &&Clause| !clause.body.is_empty() && clause.target() == Some(predicate);
        let steps = system.clauses.iter().filter(is_step).collect_vec();
        let is_input = |at| !steps.is_empty() && steps.iter().all(|clause| is_free(pool, clause, at));
        (0..system.params(pool, predicate).len())
            .filter(|&at| read.contains(&(predicate, at)) && !is_input(at))
            .collect()
    };
    (0..system.predicates.len()).map(kept).collect()
}

/// Each predicate with the position of a parameter that is read.
fn read(pool: &Pool, system: &System) -> FxHashSet<(usize, usize)> {
    let mut read = FxHashSet::default();
    loop {
        let before = read.len();
        for clause in &system.clauses {
            let mut roots = vec![clause.constraint];
            if let Some(head) = clause.head {
                let args = pool.args(head.term);
                roots.extend(
                    (0..args.len()).filter(|&at| read.contains(&(head.predicate, at))).map(|at| args[at]),
                );
            }
            let used: FxHashSet<Term> = pool.subterms(&roots).into_iter().collect();
            // To pass one variable twice is to compare two parameters.
            let counts = clause.body.iter().flat_map(|call| pool.args(call.term)).counts();
            let matters = |arg: &Term| !pool.is_variable(*arg) || used.contains(arg) || counts[arg] > 1;
            for call in &clause.body {
                read.extend(pool.args(call.term).iter().positions(matters).map(|at| (call.predicate, at)));
            }
        }
        if read.len() == before {
            return read;
        }
    }
}

/// Whether the head's argument `at` this position is a variable that stands nowhere else in `clause`.
fn is_free(pool: &Pool, clause: &Clause, at: usize) -> bool {
    let mut others = clause.head.map(|head| pool.args(head.term).to_vec()).unwrap_or_default();
    let arg = others.remove(at);
    others.extend(clause.body.iter().map(|call| call.term).chain([clause.constraint]));
    pool.is_variable(arg) && !pool.subterms(&others).contains(&arg)
}
