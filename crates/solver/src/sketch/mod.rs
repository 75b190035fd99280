//! Search by Z3: a *sketch* is a body with holes, and Z3 fills them so that it is right on the
//! counterexamples so far. Larger sketches join in as the smaller ones use up their work.

pub(crate) mod symbolic;
pub(crate) mod template;

use alchemist_smt::{Engine, Outcome, Solver};
use alchemist_term::{Fun, Pool, Term, Value};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Count;
use crate::random::Points;
use crate::spec::Valuation;
use crate::stats::Phase;
use crate::strategy::{Step, Strategy};
use crate::workspace::{Fuel, Workspace};

/// How much work each level does before the next joins in.
const HEAD_START: Fuel = 1_000_000;
const RANDOM_VALUATIONS: usize = 48;

#[derive(Default)]
pub(crate) struct Sketch {
    /// Each unknown's body, over its parameters and the holes.
    pub bodies: Vec<(Fun, Term)>,
    pub holes: Vec<Term>,
    /// What the holes must satisfy.
    pub demands: Vec<Term>,
    /// What they should satisfy where they can, to keep the answer short.
    pub wishes: Vec<Term>,
}

/// Sketches of growing size.
trait Family {
    /// The sketch at `level`, counted from 0, if there is one.
    fn sketch(&self, work: &mut Workspace, level: usize) -> Option<Sketch>;

    /// What the sketches must satisfy.
    fn formula(&self, work: &mut Workspace) -> Term;

    /// A form of `instance` that is easier on Z3.
    fn prepare(&self, _pool: &mut Pool, _level: usize, _sketch: &Sketch, instance: Term) -> Term {
        instance
    }

    /// The candidate that `sketch` is with these `values` in its holes.
    fn fill(
        &self,
        work: &mut Workspace,
        sketch: &Sketch,
        values: &FxHashMap<Term, Term>,
    ) -> Option<Vec<Term>>;

    /// What follows from `level` having no filling that is right at `valuations`.
    fn exhausted(&self, _work: &mut Workspace, _level: usize, _valuations: &[Valuation]) -> Step {
        Step::Searching
    }
}

struct Sketching<F> {
    family: F,
    levels: Vec<Level>,
    /// The next level to open, unless there is none.
    next: Option<usize>,
    /// The position of the level that made the last candidate.
    last: usize,
}

struct Level {
    number: usize,
    sketch: Sketch,
    solver: Solver,
    valuations: Vec<Valuation>,
    required: FxHashSet<Term>,
    spent: Fuel,
    limit: Fuel,
}

fn start(work: &mut Workspace, family: impl Family + 'static) -> Box<dyn Strategy> {
    let points = Points::new(&work.problem.pool, &work.spec.variables, &[work.spec.formula]);
    let random = (0..RANDOM_VALUATIONS).map(|_| points.draw(&mut work.rng));
    work.counterexamples
        .extend(random.filter(|valuation| valuation.iter().all(Value::is_specified)).unique());
    Box::new(Sketching { family, levels: Vec::new(), next: Some(0), last: 0 })
}

impl<F: Family> Sketching<F> {
    fn open_level(&mut self, work: &mut Workspace, number: usize) {
        self.next = self.family.sketch(work, number).map(|sketch| {
            let mut solver = work.smt().solver(Engine::Incremental);
            sketch.demands.iter().for_each(|&demand| solver.assert(&work.problem.pool, demand));
            let (valuations, required, spent) =
                (Vec::new(), FxHashSet::default(), number as Fuel * HEAD_START);
            self.levels.push(Level {
                number,
                sketch,
                solver,
                valuations,
                required,
                spent,
                limit: HEAD_START,
            });
            number + 1
        });
    }
}

impl<F: Family> Strategy for Sketching<F> {
    fn step(&mut self, work: &mut Workspace) -> Step {
        let _timer = work.stats.time(Phase::Sketch);
        let is_due = |next: &usize| self.levels.iter().all(|level| level.spent > *next as Fuel * HEAD_START);
        if let Some(next) = self.next.filter(is_due) {
            self.open_level(work, next);
        }
        let Some(position) = self.levels.iter().position_min_by_key(|level| level.spent) else {
            return Step::GaveUp("no sketch within reach fits".to_owned());
        };
        let (before, level) = (work.spent(), &mut self.levels[position]);
        work.stats.add(Count::Rounds, 1);
        level.solver.limit(level.limit);
        let outcome = level.solver.check_wishing(&work.problem.pool, &level.sketch.wishes);
        let spent = work.spent() - before;
        level.spent += spent + HEAD_START / 200;
        let step = match outcome {
            Outcome::Sat(model) => {
                let pool = &mut work.problem.pool;
                let value = |&hole: &Term| {
                    let value = Some(model.value(pool, hole)).filter(Value::is_specified)?;
                    Some((hole, pool.constant(value, pool.sort(hole))))
                };
                let values: Option<_> = level.sketch.holes.iter().map(value).collect();
                if let Some(bodies) = values.and_then(|values| self.family.fill(work, &level.sketch, &values))
                {
                    self.last = position;
                    return Step::Candidate(bodies);
                }
                Step::Searching
            }
            Outcome::Unknown if spent >= level.limit => {
                level.limit *= 2;
                return Step::Searching;
            }
            Outcome::Unknown => Step::Searching,
            Outcome::Unsat => self.family.exhausted(work, level.number, &level.valuations),
        };
        self.levels.remove(position);
        step
    }

    fn refuted(&mut self, work: &mut Workspace, valuation: &Valuation) {
        let _timer = work.stats.time(Phase::Sketch);
        let (formula, level) = (self.family.formula(work), &mut self.levels[self.last]);
        let pool = &mut work.problem.pool;
        let bindings = work.spec.bindings(pool, valuation);
        let instance = pool.substitute(formula, bindings);
        let instance = pool.simplify(instance);
        let instance = pool.inline_all(&[instance], &level.sketch.bodies)[0];
        let instance = self.family.prepare(pool, level.number, &level.sketch, instance);
        level.solver.assert(pool, instance);
        level.valuations.push(valuation.clone());
        // The same valuation comes back where the fault lies in a value that it does not fix.
        if !level.required.insert(instance) {
            self.levels.remove(self.last);
        }
    }
}
