//! Asks Z3 about a body one leaf at a time. Each question is far easier than the whole, and a round
//! brings a counterexample for every leaf that has one.

use alchemist_smt::{Engine, Outcome, Solver};
use alchemist_term::{Number, Op, Pool, Term};
use rustc_hash::FxHashSet;

use crate::context::{Context, Phase};
use crate::relation::{QUESTION_WORK, Relation, coordinates};

#[derive(Default)]
pub(super) struct Sweep {
    solver: Option<Solver>,
    /// Each path and leaf that Z3 has found no fault with.
    clean: FxHashSet<(Term, Term)>,
}

impl Sweep {
    /// Inputs at which `body` breaks the relation's formula.
    pub fn faults(&mut self, cx: &mut Context, relation: &Relation, body: Term) -> Vec<Vec<Number>> {
        let _timer = cx.stats.time(Phase::Teach);
        let solver =
            self.solver.get_or_insert_with(|| cx.smt().solver(Engine::suited_to(&cx.pool, relation.formula)));
        solver.limit(QUESTION_WORK.z3());
        let pool = &mut cx.pool;
        let always = pool.bool(true);
        let mut walk = Walk { pool, relation, solver, clean: &mut self.clean, faults: Vec::new() };
        walk.visit(always, body);
        walk.faults
    }
}

struct Walk<'a> {
    pool: &'a mut Pool,
    relation: &'a Relation,
    solver: &'a mut Solver,
    clean: &'a mut FxHashSet<(Term, Term)>,
    faults: Vec<Vec<Number>>,
}

impl Walk<'_> {
    /// The solver holds `path`.
    fn visit(&mut self, path: Term, term: Term) {
        if let (Op::Ite, &[test, then, otherwise]) = (self.pool.op(term), self.pool.args(term)) {
            for (test, branch) in [(test, then), (self.pool.not(test), otherwise)] {
                let path = self.pool.and([path, test]);
                self.solver.push();
                self.solver.assert(self.pool, test);
                self.visit(path, branch);
                self.solver.pop();
            }
        } else if !self.clean.contains(&(path, term)) {
            let claim = self.pool.substitute(self.relation.formula, [(self.relation.output, term)]);
            let violation = self.pool.not(claim);
            match self.solver.check_with(self.pool, violation) {
                Outcome::Unsat => _ = self.clean.insert((path, term)),
                Outcome::Sat(model) => {
                    self.faults.extend(coordinates(&model.values(self.pool, &self.relation.params)));
                }
                Outcome::Unknown => {}
            }
        }
    }
}
