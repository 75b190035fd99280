//! For calls that are tied together, as in `f(x, y) = f(y, x)` or `f(f(x))`, no point is determined.
//! Z3 solves for the coefficients of a small template instead: affine, then one guard, then two.

use alchemist_smt::{Engine, Model, Outcome, Solver};
use alchemist_term::{Args, Fun, Number, Op, Pool, Sort, Term, Value};
use itertools::Itertools;

use super::Remainder;
use crate::Count;
use crate::random::{Points, largest_constant};
use crate::spec::Valuation;
use crate::stats::Phase;
use crate::strategy::{Step, Strategy};
use crate::workspace::{Fuel, Workspace};

/// The number of guards and the bound on coefficients, cheapest first. `None` is the scale of the
/// specification's constants.
const SHAPES: [(usize, Option<i64>); 8] =
    [(0, Some(1)), (0, None), (1, Some(1)), (1, Some(4)), (2, Some(1)), (1, None), (2, Some(4)), (2, None)];
/// How much work each shape does before the next joins in.
const HEAD_START: Fuel = 1_000_000;
/// A coefficient times an argument that is not constant is written case by case, up to this.
const MOST_CASES: i64 = 16;
const RANDOM_VALUATIONS: usize = 48;

struct Templates {
    remainder: Remainder,
    levels: Vec<Level>,
    /// The level that made the last candidate.
    last: usize,
}

struct Level {
    shape: (usize, Option<i64>),
    spent: Fuel,
    limit: Fuel,
    search: Option<Search>,
}

struct Search {
    solver: Solver,
    /// The template of each open unknown, over its parameters and the coefficients.
    bodies: Vec<(Fun, Term)>,
    coefficients: Vec<Term>,
    /// That each coefficient is 0, which makes for a short answer.
    wishes: Vec<Term>,
    cases: i64,
}

pub(crate) fn start(work: &mut Workspace) -> Result<Box<dyn Strategy>, String> {
    let remainder = Remainder::after_definitions(work);
    let pool = &work.problem.pool;
    let signatures = remainder.open.iter().map(|&function| pool.function(function));
    let mut sorts = signatures
        .flat_map(|function| function.params.iter().map(|&param| pool.sort(param)).chain([function.sort]));
    if remainder.open.is_empty() || !sorts.all(|sort| sort == Sort::Bool || sort.is_numeric()) {
        return Err("templates need an arithmetic unknown that is not defined outright".to_owned());
    }
    let points = Points::new(pool, &work.spec.variables, &[work.spec.formula]);
    let random = (0..RANDOM_VALUATIONS).map(|_| points.draw(&mut work.rng));
    work.counterexamples.extend(random.unique());
    let level = |(shape, rank)| Level { shape, spent: rank * HEAD_START, limit: HEAD_START, search: None };
    Ok(Box::new(Templates { remainder, levels: SHAPES.into_iter().zip(0..).map(level).collect(), last: 0 }))
}

impl Strategy for Templates {
    fn step(&mut self, work: &mut Workspace) -> Step {
        let Some(next) = self.levels.iter().position_min_by_key(|level| level.spent) else {
            return Step::GaveUp("no template of up to two guards fits".to_owned());
        };
        let (timer, before, level) = (work.stats.time(Phase::Template), work.spent(), &mut self.levels[next]);
        work.stats.add(Count::Rounds, 1);
        let search = level.search.get_or_insert_with(|| Search::new(work, &self.remainder, level.shape));
        search.solver.limit(level.limit);
        let outcome = search.solver.check_wishing(&work.problem.pool, &search.wishes);
        let spent = work.spent() - before;
        level.spent += spent + HEAD_START / 200;
        drop(timer);
        let candidate = match outcome {
            Outcome::Sat(model) => search.bodies(&mut work.problem.pool, &model),
            Outcome::Unknown if spent >= level.limit => {
                level.limit *= 2;
                return Step::Searching;
            }
            _ => None,
        };
        match candidate.and_then(|bodies| self.remainder.candidate(work, &bodies).ok()) {
            Some(bodies) => {
                self.last = next;
                Step::Candidate(bodies)
            }
            None => {
                self.levels.remove(next);
                Step::Searching
            }
        }
    }

    fn refuted(&mut self, work: &mut Workspace, valuation: &Valuation) {
        let _timer = work.stats.time(Phase::Template);
        let search = self.levels[self.last].search.as_mut().expect("it made the candidate");
        if !search.require(work, &self.remainder, valuation) {
            self.levels.remove(self.last);
        }
    }
}

impl Search {
    fn new(work: &mut Workspace, remainder: &Remainder, (guards, bound): (usize, Option<i64>)) -> Search {
        let (solver, pool) = (work.smt().solver(Engine::Incremental), &mut work.problem.pool);
        let scale = largest_constant(pool, &remainder.conjuncts) * Number::from(4);
        let is_nested = |&call: &Term| work.spec.calls(pool, call).len() > 1;
        let has_nesting =
            remainder.conjuncts.iter().any(|&conjunct| work.spec.calls(pool, conjunct).iter().any(is_nested));
        let slope = bound.map_or(scale.clone().max(MOST_CASES.into()), Number::from);
        let cases = if has_nesting { slope.to_i64().unwrap_or(MOST_CASES).min(MOST_CASES) } else { 0 };
        let slope = if has_nesting { cases.into() } else { slope };
        let mut search =
            Search { solver, bodies: Vec::new(), coefficients: Vec::new(), wishes: Vec::new(), cases };
        for &function in &remainder.open {
            let (params, sort) = (pool.function(function).params.clone(), pool.function(function).sort);
            let is_real = |sort| sort == Sort::Real;
            let guard_sort = if is_real(sort) || params.iter().any(|&param| is_real(pool.sort(param))) {
                Sort::Real
            } else {
                Sort::Int
            };
            let affine = |search: &mut Search, pool: &mut Pool, sort| {
                search.affine(pool, &params, sort, &slope, &(&slope * &scale))
            };
            let mut body = affine(&mut search, pool, sort);
            // A predicate with no guard would be constant.
            for _ in 0..if params.is_empty() { 0 } else { guards + usize::from(sort == Sort::Bool) } {
                let sides = [affine(&mut search, pool, guard_sort), pool.number(Number::ZERO, guard_sort)];
                let kinds = [
                    affine(&mut search, pool, Sort::Bool),
                    pool.app(Op::Eq, &sides),
                    pool.app(Op::Le, &sides),
                ];
                let parts = [pool.app(Op::Ite, &kinds), affine(&mut search, pool, sort), body];
                body = pool.app(Op::Ite, &parts);
            }
            search.bodies.push((function, body));
        }
        search
    }

    /// A sum of multiples of `params` and a constant; for `Bool`, just the constant.
    fn affine(
        &mut self,
        pool: &mut Pool,
        params: &[Term],
        sort: Sort,
        slope: &Number,
        offset: &Number,
    ) -> Term {
        let mut summands: Args = [self.coefficient(pool, sort, offset)].into_iter().collect();
        for &param in params {
            let input = match (pool.sort(param), sort) {
                (_, Sort::Bool) | (Sort::Real, Sort::Int) => continue,
                (Sort::Bool, _) => {
                    let parts = [param, pool.number(Number::ONE, sort), pool.number(Number::ZERO, sort)];
                    pool.app(Op::Ite, &parts)
                }
                (Sort::Int, Sort::Real) => pool.app(Op::ToReal, &[param]),
                _ => param,
            };
            let factor = self.coefficient(pool, sort, slope);
            summands.push(pool.app(Op::Mul, &[factor, input]));
        }
        if let [only] = summands[..] { only } else { pool.app(Op::Add, &summands) }
    }

    fn coefficient(&mut self, pool: &mut Pool, sort: Sort, bound: &Number) -> Term {
        let coefficient = pool.variable("coefficient", sort);
        self.coefficients.push(coefficient);
        if sort != Sort::Bool {
            let [low, zero, high] =
                [-bound, Number::ZERO, bound.clone()].map(|number| pool.number(number, sort));
            let (range, wish) =
                (pool.app(Op::Le, &[low, coefficient, high]), pool.app(Op::Eq, &[coefficient, zero]));
            self.solver.assert(pool, range);
            self.wishes.push(wish);
        }
        coefficient
    }

    /// Demands that the templates be right at `valuation`. Tells whether that says all that it should.
    fn require(&mut self, work: &mut Workspace, remainder: &Remainder, valuation: &Valuation) -> bool {
        let pool = &mut work.problem.pool;
        let (formula, bindings) =
            (pool.and(remainder.conjuncts.iter().copied()), work.spec.bindings(pool, valuation));
        let instance = pool.substitute(formula, bindings);
        let instance = pool.simplify(instance);
        let instance = pool.inline_all(&[instance], &self.bodies)[0];
        let mut demands = Vec::new();
        let instance = pool.rewrite(instance, |pool, term, args| match (pool.op(term), args) {
            (Op::Mul, &[factor, input])
                if self.cases > 0 && self.coefficients.contains(&factor) && pool.value(input).is_none() =>
            {
                by_cases(pool, factor, input, self.cases, &mut demands)
            }
            _ => pool.with_args(term, args),
        });
        let demand = pool.and(demands.into_iter().chain([instance]));
        self.solver.assert(pool, demand);
        valuation.iter().all(Value::is_specified) && pool.value(demand) != Some(&true.into())
    }

    fn bodies(&self, pool: &mut Pool, model: &Model) -> Option<Vec<(Fun, Term)>> {
        let mut values = Vec::new();
        for &coefficient in &self.coefficients {
            let value = Some(model.value(pool, coefficient)).filter(Value::is_specified)?;
            values.push((coefficient, pool.constant(value, pool.sort(coefficient))));
        }
        let fill = |&(function, template): &(Fun, Term)| {
            let body = pool.substitute(template, values.iter().copied());
            (function, pool.simplify(body))
        };
        Some(self.bodies.iter().map(fill).collect())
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
