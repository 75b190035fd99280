//! For calls that are tied together, as in `f(x, y) = f(y, x)` or `f(f(x))`, no point is determined.
//! Z3 solves for the coefficients of a small template instead: affine, then one guard, then two.

use alchemist_term::{Args, Number, Op, Pool, Sort, Term};

use super::{Family, Filling, Sketch};
use crate::context::{Context, End, Polish, Step, Strategy};
use crate::residual::Residual;
use crate::sample::largest_constant;

/// The number of guards and the bound on coefficients, cheapest first. `None` is the scale of the
/// specification's constants.
const SHAPES: [(usize, Option<i64>); 8] =
    [(0, Some(1)), (0, None), (1, Some(1)), (1, Some(4)), (2, Some(1)), (1, None), (2, Some(4)), (2, None)];
/// Under a nested call a coefficient multiplies an unknown, so its values are listed, up to this.
const MOST_CASES: i64 = 16;

/// A constant is often a small sum of the specification's own, so it may be this many times the largest.
const SCALE: i64 = 4;

struct Templates {
    residual: Residual,
    /// What bounds the constants.
    scale: Number,
    has_nested_calls: bool,
}

pub(crate) fn start(cx: &mut Context) -> Result<Box<dyn Strategy>, End> {
    let residual = Residual::after_definitions(cx);
    let pool = &mut cx.pool;
    let mut sorts = Vec::new();
    for function in residual.open.iter().map(|&function| pool.function(function)) {
        sorts.extend(function.params.iter().map(|&param| pool.sort(param)).chain([function.sort]));
    }
    sorts.retain(|&sort| sort != Sort::Bool);
    if sorts.is_empty() || !sorts.iter().all(|sort| sort.is_numeric()) {
        return Err(End::unsuited("functions that are not arithmetic, or that are defined outright"));
    }
    let formula = pool.and(residual.conjuncts.iter().copied());
    let scale = largest_constant(pool, &[formula]) * Number::from(SCALE);
    let has_nested_calls = cx.spec.shape.has_nested_calls;
    Ok(super::start(cx, Templates { residual, scale, has_nested_calls }, formula))
}

impl Family for Templates {
    fn sketch(&self, cx: &mut Context, level: usize) -> Option<Sketch> {
        let (guards, bound) = *SHAPES.get(level)?;
        let slope = match bound {
            Some(bound) => bound.into(),
            None if self.has_nested_calls => MOST_CASES.into(),
            None => self.scale.clone().max(MOST_CASES.into()),
        };
        let mut builder =
            Builder { pool: &mut cx.pool, sketch: Sketch::default(), offset: &slope * &self.scale, slope };
        for &function in &self.residual.open {
            let signature = builder.pool.function(function).clone();
            let body = builder.decision_list(&signature.params, signature.sort, guards);
            builder.sketch.bodies.push((function, body));
        }
        Some(builder.sketch)
    }

    fn prepare(&self, pool: &mut Pool, level: usize, sketch: &Sketch, instance: Term) -> Term {
        let bound = SHAPES[level].1.unwrap_or(MOST_CASES);
        let mut demands = Vec::new();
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

    fn candidate(&self, cx: &mut Context, sketch: &Sketch, filling: &Filling) -> Step {
        let mut bodies = sketch.bodies.clone();
        for (_, body) in &mut bodies {
            *body = cx.pool.simplify_with(&[*body], filling.clone())[0];
        }
        self.residual.candidate(cx, &bodies, Polish::Spell)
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
    let sort = pool.sort(factor);
    let mut tests = Vec::new();
    let product = (-bound..=bound).fold(input, |rest, value| {
        let value = pool.number(value.into(), sort);
        let parts = [pool.app(Op::Eq, &[factor, value]), pool.app(Op::Mul, &[value, input]), rest];
        tests.push(parts[0]);
        pool.app(Op::Ite, &parts)
    });
    demands.push(pool.or(tests));
    product
}
