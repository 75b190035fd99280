//! For calls that are tied together, as in `f(x, y) = f(y, x)` or `f(f(x))`, no point is determined.
//! Z3 solves for the coefficients of a small template instead: affine, then one guard, then two.

use alchemist_term::{Args, Number, Op, Pool, Sort, Term};
use rustc_hash::FxHashMap;

use super::{Family, Sketch};
use crate::random::largest_constant;
use crate::remainder::Remainder;
use crate::strategy::Strategy;
use crate::workspace::Workspace;

/// The number of guards and the bound on coefficients, cheapest first. `None` is the scale of the
/// specification's constants.
const SHAPES: [(usize, Option<i64>); 8] =
    [(0, Some(1)), (0, None), (1, Some(1)), (1, Some(4)), (2, Some(1)), (1, None), (2, Some(4)), (2, None)];
/// Under a nested call a coefficient multiplies an unknown, so its values are listed, up to this.
const MOST_CASES: i64 = 16;

struct Templates {
    remainder: Remainder,
    /// What bounds the constants.
    scale: Number,
    has_nested_calls: bool,
}

pub(crate) fn start(work: &mut Workspace) -> Result<Box<dyn Strategy>, String> {
    let remainder = Remainder::after_definitions(work);
    let (pool, spec) = (&mut work.problem.pool, &work.spec);
    let formula = pool.and(remainder.conjuncts.iter().copied());
    let signatures = remainder.open.iter().map(|&function| pool.function(function));
    let sorts: Vec<Sort> = signatures
        .flat_map(|function| function.params.iter().map(|&param| pool.sort(param)).chain([function.sort]))
        .collect();
    if !sorts.iter().any(|sort| sort.is_numeric())
        || !sorts.iter().all(|&sort| sort == Sort::Bool || sort.is_numeric())
    {
        return Err("templates need an arithmetic unknown that is not defined outright".to_owned());
    }
    let has_nested_calls = spec.calls(pool, formula).into_iter().any(|call| spec.calls(pool, call).len() > 1);
    let scale = largest_constant(pool, &[formula]) * Number::from(4);
    Ok(super::start(work, Templates { remainder, scale, has_nested_calls }))
}

impl Family for Templates {
    fn sketch(&self, work: &mut Workspace, level: usize) -> Option<Sketch> {
        let (guards, bound) = *SHAPES.get(level)?;
        let free =
            if self.has_nested_calls { MOST_CASES.into() } else { self.scale.clone().max(MOST_CASES.into()) };
        let slope = bound.map_or(free, Number::from);
        let mut builder = Builder {
            pool: &mut work.problem.pool,
            sketch: Sketch::default(),
            offset: &slope * &self.scale,
            slope,
        };
        for &function in &self.remainder.open {
            let signature = builder.pool.function(function).clone();
            let body = builder.decision_list(&signature.params, signature.sort, guards);
            builder.sketch.bodies.push((function, body));
        }
        Some(builder.sketch)
    }

    fn formula(&self, work: &mut Workspace) -> Term {
        work.problem.pool.and(self.remainder.conjuncts.iter().copied())
    }

    fn prepare(&self, pool: &mut Pool, level: usize, sketch: &Sketch, instance: Term) -> Term {
        let (bound, mut demands) = (SHAPES[level].1.unwrap_or(MOST_CASES), Vec::new());
        let instance = pool.rewrite(instance, |pool, term, args| match (pool.op(term), args) {
            (Op::Mul, &[factor, input])
                if self.has_nested_calls && sketch.holes.contains(&factor) && pool.value(input).is_none() =>
            {
                by_cases(pool, factor, input, bound, &mut demands)
            }
            _ => pool.with_args(term, args),
        });
        pool.and(demands.into_iter().chain([instance]))
    }

    fn fill(
        &self,
        work: &mut Workspace,
        sketch: &Sketch,
        values: &FxHashMap<Term, Term>,
    ) -> Option<Vec<Term>> {
        let mut bodies = sketch.bodies.clone();
        for (_, body) in &mut bodies {
            let filled = work.problem.pool.substitute(*body, values.clone());
            *body = work.problem.pool.simplify(filled);
        }
        self.remainder.candidate(work, &bodies).ok()
    }
}

struct Builder<'a> {
    pool: &'a mut Pool,
    sketch: Sketch,
    /// The bounds on coefficients and on constants.
    slope: Number,
    offset: Number,
}

impl Builder<'_> {
    fn decision_list(&mut self, params: &[Term], sort: Sort, guards: usize) -> Term {
        let has_reals = sort == Sort::Real || params.iter().any(|&param| self.pool.sort(param) == Sort::Real);
        let guard_sort = if has_reals { Sort::Real } else { Sort::Int };
        // A predicate with no guard would be constant.
        let guards = if params.is_empty() { 0 } else { guards + usize::from(sort == Sort::Bool) };
        (0..guards).fold(self.affine(params, sort), |rest, _| {
            let sides = [self.affine(params, guard_sort), self.pool.number(Number::ZERO, guard_sort)];
            let kinds =
                [self.affine(&[], Sort::Bool), self.pool.app(Op::Eq, &sides), self.pool.app(Op::Le, &sides)];
            let parts = [self.pool.app(Op::Ite, &kinds), self.affine(params, sort), rest];
            self.pool.app(Op::Ite, &parts)
        })
    }

    /// A sum of multiples of `params` and a constant; for `Bool`, just the constant.
    fn affine(&mut self, params: &[Term], sort: Sort) -> Term {
        let mut summands: Args = [self.coefficient(sort, self.offset.clone())].into_iter().collect();
        for &param in params {
            let input = match (self.pool.sort(param), sort) {
                (_, Sort::Bool) | (Sort::Real, Sort::Int) => continue,
                (Sort::Bool, _) => self.pool.indicator(param, sort),
                (Sort::Int, Sort::Real) => self.pool.app(Op::ToReal, &[param]),
                _ => param,
            };
            let factor = self.coefficient(sort, self.slope.clone());
            summands.push(self.pool.app(Op::Mul, &[factor, input]));
        }
        if let [only] = summands[..] { only } else { self.pool.app(Op::Add, &summands) }
    }

    fn coefficient(&mut self, sort: Sort, bound: Number) -> Term {
        let hole = self.pool.variable("coefficient", sort);
        self.sketch.holes.push(hole);
        if sort != Sort::Bool {
            let [low, zero, high] =
                [-&bound, Number::ZERO, bound].map(|number| self.pool.number(number, sort));
            self.sketch.demands.push(self.pool.app(Op::Le, &[low, hole, high]));
            self.sketch.wishes.push(self.pool.app(Op::Eq, &[hole, zero]));
        }
        hole
    }
}

/// `factor` times `input` as a linear term, given the `demands` that make `factor` a small integer.
fn by_cases(pool: &mut Pool, factor: Term, input: Term, bound: i64, demands: &mut Vec<Term>) -> Term {
    let (sort, mut tests) = (pool.sort(factor), Vec::new());
    let product = (-bound..=bound).fold(input, |rest, value| {
        let value = pool.number(value.into(), sort);
        let parts = [pool.app(Op::Eq, &[factor, value]), pool.app(Op::Mul, &[value, input]), rest];
        tests.push(parts[0]);
        pool.app(Op::Ite, &parts)
    });
    demands.push(pool.or(tests));
    product
}
