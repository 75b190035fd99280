//! What a predicate's invariant is likely to talk about.

use alchemist_learner::Plane;
use alchemist_smt::{Outcome, Solver};
use alchemist_term::{Linear, Number, Op, Pool, Sort, Term, Value};
use indexmap::IndexSet;
use itertools::Itertools;

use super::super::system::{Clause, Solvers, System};
use super::slice::slice;
use super::words::Words;
use crate::context::{Context, Work};

/// How many paths through a clause are looked at. The first few have most of its conditions.
const PATHS: usize = 8;
/// The work after which only the first path through each clause is.
const MINING_WORK: Work = Work::millis(100);
/// With more numbers than this, sums and differences of two are too many.
const MOST_FOR_PAIRS: usize = 10;

pub(super) struct Vocabulary {
    pub params: Vec<Term>,
    /// The positions of the parameters that matter.
    pub kept: Vec<usize>,
    /// Those of them that are numeric. Planes are over these.
    pub numbers: Vec<usize>,
    /// Those of them that are bit-vectors, by width.
    pub words: Vec<Words>,
    /// The conditions on paths through the clauses, those of loops and queries first.
    pub guards: IndexSet<Term>,
    /// What the queries ask of it.
    pub safety: Term,
    /// Formulas that may be invariants as they are.
    pub conjectures: IndexSet<Term>,
    /// Planes, without a constant, that may be bounded.
    pub directions: IndexSet<Plane>,
    /// Likely bounds, in order.
    pub thresholds: Vec<Number>,
}

impl Vocabulary {
    /// The numbers that matter among a state's `values`.
    pub fn point(&self, values: &[Value]) -> Vec<Number> {
        self.numbers.iter().map(|&at| values[at].as_number().cloned().unwrap_or_default()).collect()
    }

    /// The least threshold that is not below `value`.
    pub fn threshold_above(&self, value: &Number) -> Option<Number> {
        self.thresholds.get(self.thresholds.partition_point(|threshold| threshold < value)).cloned()
    }

    pub fn form(&self, plane: &Plane) -> Linear<Term> {
        plane.rename(|input| self.params[self.numbers[input]])
    }

    /// The vocabulary with no guard or conjecture.
    fn new(pool: &mut Pool, params: Vec<Term>, kept: Vec<usize>) -> Vocabulary {
        let numbers = kept.iter().copied().filter(|&at| pool.sort(params[at]).is_numeric()).collect_vec();
        Vocabulary {
            words: Words::all(pool, &params, &kept),
            guards: IndexSet::new(),
            safety: pool.bool(true),
            conjectures: IndexSet::new(),
            directions: (0..numbers.len()).map(Plane::variable).collect(),
            thresholds: vec![Number::ZERO],
            params,
            kept,
            numbers,
        }
    }

    /// Takes in up to `count` paths through `clause`, whose constraint `solver` holds, as `args` see them.
    fn add_paths(
        &mut self,
        pool: &mut Pool,
        solver: &mut Solver,
        clause: &Clause,
        args: &[Term],
        count: usize,
    ) {
        let links = self.kept.iter().map(|&at| pool.app(Op::Eq, &[self.params[at], args[at]])).collect_vec();
        let links = pool.and(links);
        let formula = pool.and([clause.constraint, links]);
        solver.push();
        solver.assert(pool, links);
        let mut paths = Vec::new();
        while paths.len() < count
            && let Outcome::Sat(model) = solver.check(pool, &[])
            && let Some(path) = model.project(pool, &clause.variables, formula)
        {
            let path = pool.simplify(path);
            let elsewhere = pool.not(path);
            solver.assert(pool, elsewhere);
            paths.push(path);
            if clause.head.is_none() {
                self.conjectures.insert(elsewhere);
            }
        }
        solver.pop();
        for literal in pool.flatten(Op::And, &paths).into_iter().filter(|&it| pool.value(it).is_none()) {
            self.guards.insert(if pool.op(literal) == Op::Not { pool.args(literal)[0] } else { literal });
        }
    }

    /// Adds what relates two parameters, and the orders between words and the constants of `constraints`.
    fn add_pairs(&mut self, pool: &mut Pool, constraints: Term) {
        for words in self.words.iter().filter(|words| words.count() <= MOST_FOR_PAIRS) {
            self.guards.extend(words.comparisons(pool, constraints));
        }
        if self.numbers.len() <= MOST_FOR_PAIRS {
            for (a, b) in (0..self.numbers.len()).map(Plane::variable).tuple_combinations() {
                self.directions.extend([&a - &b, &a + &b]);
            }
        }
    }

    /// Takes a direction and thresholds from each guard that compares numbers.
    fn add_bounds(&mut self, pool: &Pool) {
        let input = |term| self.numbers.iter().position(|&at| self.params[at] == term);
        for form in self.guards.iter().filter_map(|&guard| Some(pool.as_comparison(guard)?.form)) {
            let terms: Option<Vec<_>> =
                form.terms().iter().map(|(term, factor)| Some((input(*term)?, factor.clone()))).collect();
            if let Some(terms) = terms.filter(|terms| !terms.is_empty()) {
                let plane = Plane::new(terms, Number::ZERO);
                self.directions.insert(if plane.terms()[0].1.is_negative() { -&plane } else { plane });
            }
            self.thresholds.extend([form.constant.clone(), -form.constant]);
        }
        // A loop often ends one step past its guard.
        let near =
            self.thresholds.iter().cartesian_product(-1..=1).map(|(bound, step)| bound + Number::from(step));
        self.thresholds = near.sorted().dedup().collect();
    }

    /// Conjectures each flag and each guard, either way. Bounds already say what a comparison would.
    fn add_conjectures(&mut self, pool: &mut Pool) {
        let flags =
            self.kept.iter().map(|&at| self.params[at]).filter(|&param| pool.sort(param) == Sort::Bool);
        let others = self.guards.iter().copied().filter(|&guard| pool.as_comparison(guard).is_none());
        for atom in others.chain(flags).collect_vec() {
            self.conjectures.extend([atom, pool.not(atom)]);
        }
    }
}

/// Each predicate's vocabulary, from the clauses' paths as seen from its parameters. Unless it is
/// to be rich, only the queries are read, and no two parameters are related.
pub(super) fn mine(
    cx: &mut Context,
    system: &System,
    solvers: &mut Solvers,
    is_rich: bool,
) -> Vec<Vocabulary> {
    let end = cx.spent() + MINING_WORK;
    let mut vocabularies = Vec::new();
    for (predicate, kept) in slice(&cx.pool, system).into_iter().enumerate() {
        let params = system.params(&cx.pool, predicate);
        vocabularies.push(Vocabulary::new(&mut cx.pool, params, kept));
    }
    let clauses = system.clauses.iter().enumerate().filter(|(_, clause)| is_rich || clause.head.is_none());
    for (position, clause) in clauses.sorted_by_key(|(_, clause)| clause.body.is_empty()) {
        for call in if clause.body.is_empty() { clause.head.as_slice() } else { &clause.body } {
            let count = if cx.spent() < end { PATHS } else { 1 };
            let (_, args) = cx.pool.parts(call.term);
            let solver = solvers.of(cx, system, position);
            vocabularies[call.predicate].add_paths(&mut cx.pool, solver, clause, &args, count);
        }
    }
    let pool = &mut cx.pool;
    let constraints = pool.and(system.clauses.iter().map(|clause| clause.constraint));
    for vocabulary in &mut vocabularies {
        vocabulary.safety = pool.and(vocabulary.conjectures.iter().copied());
        vocabulary.add_bounds(pool);
        if is_rich {
            vocabulary.add_pairs(pool, constraints);
        }
        vocabulary.add_conjectures(pool);
    }
    vocabularies
}
