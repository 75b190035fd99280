//! What a predicate's invariant is likely to talk about.

use alchemist_learner::Plane;
use alchemist_smt::Outcome;
use alchemist_term::{Number, Op, Pool, Sort, Term, Value};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::words::Words;
use crate::context::{Context, Work};
use crate::strategies::horn::system::{Call, Clause, Solvers, System};

/// How many paths through a clause are looked at.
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
        self.numbers
            .iter()
            .map(|&position| values[position].as_number().cloned().unwrap_or_default())
            .collect()
    }

    /// The least threshold that is not below `value`.
    pub fn threshold_above(&self, value: &Number) -> Option<Number> {
        self.thresholds.get(self.thresholds.partition_point(|threshold| threshold < value)).cloned()
    }

    pub fn form(&self, plane: &Plane) -> alchemist_term::Linear<Term> {
        plane.rename(|input| self.params[self.numbers[input]])
    }

    fn new(
        pool: &mut Pool,
        params: Vec<Term>,
        kept: &[usize],
        mut guards: IndexSet<Term>,
        mut conjectures: IndexSet<Term>,
        constraints: Term,
        rich: bool,
    ) -> Vocabulary {
        let numbers =
            kept.iter().copied().filter(|&position| pool.sort(params[position]).is_numeric()).collect_vec();
        let safety = pool.and(conjectures.iter().copied());
        let words = Words::all(pool, &params, kept);
        for words in words.iter().filter(|words| rich && words.count() <= MOST_FOR_PAIRS) {
            guards.extend(words.comparisons(pool, constraints));
        }
        let mut directions: IndexSet<Plane> = (0..numbers.len()).map(Plane::variable).collect();
        let mut thresholds = vec![Number::ZERO];
        for form in guards.iter().filter_map(|&guard| Some(pool.as_comparison(guard)?.form)) {
            let input = |term| numbers.iter().position(|&position| params[position] == term);
            let terms: Option<Vec<_>> =
                form.terms().iter().map(|(term, factor)| Some((input(*term)?, factor.clone()))).collect();
            let turned = |plane: Plane| if plane.terms()[0].1.is_negative() { -&plane } else { plane };
            directions.extend(
                terms.filter(|terms| !terms.is_empty()).map(|terms| turned(Plane::new(terms, Number::ZERO))),
            );
            thresholds.extend([form.constant.clone(), -form.constant]);
        }
        for (a, b) in (0..numbers.len())
            .map(Plane::variable)
            .tuple_combinations()
            .filter(|_| rich && numbers.len() <= MOST_FOR_PAIRS)
        {
            directions.extend([&a - &b, &a + &b]);
        }
        let thresholds = thresholds
            .iter()
            .cartesian_product(-1..=1)
            .map(|(threshold, step)| threshold + Number::from(step));
        // Bounds already say what a comparison would.
        let flags =
            kept.iter().map(|&position| params[position]).filter(|&param| pool.sort(param) == Sort::Bool);
        for atom in guards
            .iter()
            .copied()
            .filter(|&guard| pool.as_comparison(guard).is_none())
            .chain(flags)
            .collect_vec()
        {
            conjectures.extend([atom, pool.not(atom)]);
        }
        Vocabulary {
            params,
            kept: kept.to_vec(),
            numbers,
            words,
            safety,
            guards,
            conjectures,
            directions,
            thresholds: thresholds.sorted().dedup().collect(),
        }
    }
}

/// Each predicate's vocabulary, from the clauses' paths as seen from its parameters. Unless it is
/// to be `rich`, only the queries are read, and no two parameters are related.
pub(super) fn mine(cx: &mut Context, system: &System, solvers: &mut Solvers, rich: bool) -> Vec<Vocabulary> {
    let (kept, end) = (slice(&cx.pool, system), cx.spent() + MINING_WORK);
    let mut guards = vec![IndexSet::new(); kept.len()];
    let mut conjectures = guards.clone();
    let clauses = system.clauses.iter().enumerate().filter(|(_, clause)| rich || clause.head.is_none());
    for (position, clause) in clauses.sorted_by_key(|(_, clause)| clause.body.is_empty()) {
        for call in clause.body.iter().chain(clause.head.iter().filter(|_| clause.body.is_empty())) {
            let params = system.params(&cx.pool, call.predicate);
            let count = if cx.spent() < end { PATHS } else { 1 };
            let solver = solvers.of(cx, system, position);
            let pool = &mut cx.pool;
            let args = pool.args(call.term).to_vec();
            let links = kept[call.predicate]
                .iter()
                .map(|&at| pool.app(Op::Eq, &[params[at], args[at]]))
                .collect_vec();
            let links = pool.and(links);
            let formula = pool.and([clause.constraint, links]);
            solver.push();
            solver.assert(pool, links);
            let mut seen = Vec::new();
            while seen.len() < count
                && let Outcome::Sat(model) = solver.check(pool, &[])
                && let Some(path) = model.project(pool, &clause.variables, formula)
            {
                let path = pool.simplify(path);
                let elsewhere = pool.not(path);
                solver.assert(pool, elsewhere);
                seen.push(path);
                conjectures[call.predicate].extend(clause.head.is_none().then_some(elsewhere));
            }
            solver.pop();
            let literals =
                pool.flatten(Op::And, &seen).into_iter().filter(|&literal| pool.value(literal).is_none());
            guards[call.predicate].extend(
                literals.map(
                    |literal| {
                        if pool.op(literal) == Op::Not { pool.args(literal)[0] } else { literal }
                    },
                ),
            );
        }
    }
    let pool = &mut cx.pool;
    let constraints = pool.and(system.clauses.iter().map(|clause| clause.constraint));
    let vocabulary = |(predicate, (guards, conjectures))| {
        Vocabulary::new(
            pool,
            system.params(pool, predicate),
            &kept[predicate],
            guards,
            conjectures,
            constraints,
            rich,
        )
    };
    guards.into_iter().zip(conjectures).enumerate().map(vocabulary).collect()
}

/// The positions of each predicate's parameters that matter: some constraint reads them, directly or
/// after they are passed on, and they are not inputs that every step sets anew.
fn slice(pool: &Pool, system: &System) -> Vec<Vec<usize>> {
    let variables = |roots: &[Term]| pool.subterms(roots).into_iter().filter(|&term| pool.is_variable(term));
    let is_free = |clause: &Clause, head: &Call, at: usize| {
        let args = pool.args(head.term);
        let others =
            clause.body.iter().map(|call| call.term).chain(args[..at].iter().chain(&args[at + 1..]).copied());
        pool.is_variable(args[at])
            && !variables(&others.chain([clause.constraint]).collect_vec()).contains(&args[at])
    };
    let mut read: FxHashSet<(usize, usize)> = FxHashSet::default();
    loop {
        let before = read.len();
        for clause in &system.clauses {
            let passed = clause.head.iter().flat_map(|head| {
                pool.args(head.term)
                    .iter()
                    .enumerate()
                    .filter(|(at, _)| read.contains(&(head.predicate, *at)))
                    .map(|(_, &arg)| arg)
            });
            let used: FxHashSet<Term> = variables(&passed.chain([clause.constraint]).collect_vec()).collect();
            let counts = clause.body.iter().flat_map(|call| pool.args(call.term)).counts();
            for call in &clause.body {
                let matters = |arg: &Term| !pool.is_variable(*arg) || used.contains(arg) || counts[arg] > 1;
                read.extend(pool.args(call.term).iter().positions(matters).map(|at| (call.predicate, at)));
            }
        }
        if read.len() == before {
            break;
        }
    }
    let kept = |predicate: usize| {
        let steps = system.clauses.iter().filter(|clause| !clause.body.is_empty());
        let steps = steps
            .filter_map(|clause| {
                Some((clause, clause.head.as_ref().filter(|head| head.predicate == predicate)?))
            })
            .collect_vec();
        let is_input = |at| !steps.is_empty() && steps.iter().all(|(clause, head)| is_free(clause, head, at));
        (0..system.params(pool, predicate).len())
            .filter(|&at| read.contains(&(predicate, at)) && !is_input(at))
            .collect()
    };
    (0..system.predicates.len()).map(kept).collect()
}
