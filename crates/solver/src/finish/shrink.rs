//! Drops the tests of a term that the tests around them already decide.

use alchemist_smt::{Engine, Outcome, Solver};
use alchemist_term::{Args, Op, Pool, Program, Sort, Term};
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::context::{Context, Phase, Work};
use crate::sample::Sampler;

/// A point on each side of a test saves asking Z3 about it, and all of these cost less than one question.
const POINTS: usize = 192;
/// Shrinking is only for the reader, so it must not slow an answer much.
const Z3_WORK: Work = Work::millis(30);

/// A term over `params` that means the same as `body`, which is in normal form.
pub(super) fn shrink(cx: &mut Context, params: &[Term], body: Term) -> Term {
    let _timer = cx.stats.time(Phase::Shrink);
    let tests = cx.pool.subterms(&[body]).into_iter().filter(|&term| is_test(&cx.pool, term)).collect_vec();
    if tests.is_empty() {
        return body;
    }
    let sampler = Sampler::new(&cx.pool, params, &[body]);
    let mut program = Program::new(&cx.pool, params, &tests);
    let mut sides =
        vec![[FixedBitSet::with_capacity(POINTS), FixedBitSet::with_capacity(POINTS)]; tests.len()];
    for point in 0..POINTS {
        program.run(sampler.draw(&mut cx.rng));
        for (sides, truth) in sides.iter_mut().zip(program.outputs()) {
            if let Some(truth) = truth.as_bool() {
                sides[usize::from(truth)].insert(point);
            }
        }
    }
    let end = cx.spent() + Z3_WORK;
    Pruner { cx, sides: tests.into_iter().zip(sides).collect(), path: Vec::new(), solver: None, end }
        .prune(body)
}

fn is_test(pool: &Pool, term: Term) -> bool {
    pool.sort(term) == Sort::Bool && !matches!(pool.op(term), Op::And | Op::Or | Op::Not | Op::Const(_))
}

struct Pruner<'a> {
    cx: &'a mut Context,
    /// The points where each test is known to be false, and to be true.
    sides: FxHashMap<Term, [FixedBitSet; 2]>,
    /// The formulas whose truth leads to the term at hand.
    path: Vec<(Term, bool)>,
    solver: Option<Solver>,
    end: Work,
}

impl Pruner<'_> {
    fn prune(&mut self, term: Term) -> Term {
        if is_test(&self.cx.pool, term)
            && let Some(truth) = [true, false].into_iter().find(|&truth| !self.is_possible(term, !truth))
        {
            return self.cx.pool.bool(truth);
        }
        let (op, mut args) = self.cx.pool.parts(term);
        let depth = self.path.len();
        for position in 0..args.len() {
            match op {
                Op::Ite if position > 0 => self.path.push((args[0], position == 1)),
                Op::And | Op::Or => {
                    let others = args.iter().enumerate().filter(|&(other, _)| other != position);
                    self.path.extend(others.map(|(_, &other)| (other, op == Op::And)));
                }
                _ => {}
            }
            let is_false = |&(test, truth): &(Term, bool)| self.cx.pool.value(test) == Some(&(!truth).into());
            if !self.path[depth..].iter().any(is_false) {
                args[position] = self.prune(args[position]);
            }
            self.path.truncate(depth);
        }
        if args[..] == *self.cx.pool.args(term) { term } else { self.cx.pool.simple_app(op, &args) }
    }

    /// Whether `test` may have the value `truth` on the current path.
    fn is_possible(&mut self, test: Term, truth: bool) -> bool {
        let mut points = self.points(test, truth);
        for &(formula, truth) in &self.path {
            points.intersect_with(&self.points(formula, truth));
        }
        if !points.is_clear() || self.cx.spent() >= self.end {
            return true;
        }
        let literals = self.path.iter().copied().chain([(test, truth)]);
        let conditions: Args = literals.map(|(formula, truth)| self.cx.pool.signed(formula, truth)).collect();
        let solver = self.solver.get_or_insert_with(|| self.cx.smt().solver(Engine::Incremental));
        solver.limit(Z3_WORK.z3());
        !matches!(solver.check(&self.cx.pool, &conditions), Outcome::Unsat)
    }

    /// Points where `formula` is known to have the value `truth`.
    fn points(&self, formula: Term, truth: bool) -> FixedBitSet {
        if let Some(sides) = self.sides.get(&formula) {
            return sides[usize::from(truth)].clone();
        }
        let mut points = FixedBitSet::with_capacity(POINTS);
        let Some(junction) = self.cx.pool.split(formula, truth) else {
            points.set_range(.., self.cx.pool.value(formula) == Some(&truth.into()));
            return points;
        };
        points.set_range(.., junction.is_conjunction);
        let join =
            if junction.is_conjunction { FixedBitSet::intersect_with } else { FixedBitSet::union_with };
        for (part, truth) in junction.parts {
            join(&mut points, &self.points(part, truth));
        }
        points
    }
}
