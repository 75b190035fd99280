//! Search by Z3: a *sketch* is a body with holes, and Z3 fills them so that it is right on the
//! counterexamples so far. Larger sketches join in as the smaller ones use up their work.

pub(crate) mod symbolic;
pub(crate) mod template;

use alchemist_problem::Valuation;
use alchemist_smt::{Engine, Model, Outcome, Solver};
use alchemist_term::{Fun, Pool, Term, Value};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::context::{Context, Count, Phase, Shares, Step, Strategy, Work, price};
use crate::relaxation::optimum;
use crate::sample::Sampler;

/// How much work each level does before the next joins in. It is also Z3's first limit.
const HEAD_START: Work = Work::millis(100);
/// Z3's first fillings are wrong nearly everywhere, and a few random valuations refute them without it.
const RANDOM_VALUATIONS: usize = 48;
/// The optimiser counts no work, so it only gets sketches that it is quick on.
const MOST_OPTIMISED: usize = 64;

#[derive(Default)]
struct Sketch {
    /// Each unknown's body, over its parameters and the holes, and then any weights.
    bodies: Vec<(Fun, Term)>,
    holes: Vec<Term>,
    /// What the holes must satisfy.
    demands: Vec<Term>,
    /// What they should satisfy where they can, to keep the answer short.
    wishes: Vec<Term>,
}

/// A constant for each hole.
type Filling = FxHashMap<Term, Term>;

/// Sketches of growing size.
trait Family {
    /// The sketch at `level`, counted from 0, if there is one.
    fn sketch(&self, cx: &mut Context, level: usize) -> Option<Sketch>;

    /// A form of `instance` that is easier on Z3.
    fn prepare(&self, _pool: &mut Pool, _level: usize, _sketch: &Sketch, instance: Term) -> Term {
        instance
    }

    /// The candidate that `sketch` is with `filling`.
    fn candidate(&self, cx: &mut Context, sketch: &Sketch, filling: &Filling) -> Step;

    /// What follows from `level` having no filling that is right at `valuations`.
    fn exhausted(&self, _cx: &mut Context, _level: usize, _valuations: &[Valuation]) -> Step {
        Step::Searching
    }
}

struct Sketching<F> {
    family: F,
    /// What the sketches must satisfy.
    formula: Term,
    levels: Shares<Level>,
    /// The next level to open, unless there is none.
    next: Option<usize>,
    /// The position of the level that made the last candidate.
    last: usize,
}

struct Level {
    number: usize,
    sketch: Sketch,
    solver: Solver,
    /// What the solver has been told, each with the counterexample behind it.
    instances: IndexMap<Term, Valuation>,
    limit: Work,
}

fn start(cx: &mut Context, family: impl Family + 'static, formula: Term) -> Box<dyn Strategy> {
    let sampler = Sampler::new(&cx.pool, &cx.spec.variables, &[cx.spec.formula]);
    for _ in 0..RANDOM_VALUATIONS {
        let valuation = sampler.draw(&mut cx.rng);
        if valuation.iter().all(Value::is_specified) {
            cx.board.post_counterexample(valuation.into());
        }
    }
    Box::new(Sketching { family, formula, levels: Shares::new(), next: Some(0), last: 0 })
}

impl<F: Family> Sketching<F> {
    /// Opens the next level, if all others have had their head start on it.
    fn open_level(&mut self, cx: &mut Context) {
        let Some(number) = self.next else { return };
        let bill = HEAD_START * number;
        if self.levels.next(|_| true).is_some_and(|least| self.levels.bill(least) <= bill) {
            return;
        }
        self.next = None;
        let Some(sketch) = self.family.sketch(cx, number) else { return };
        let mut solver = cx.smt().solver(Engine::Incremental);
        sketch.demands.iter().for_each(|&demand| solver.assert(&cx.pool, demand));
        self.levels.add(
            Level { number, sketch, solver, instances: IndexMap::new(), limit: HEAD_START },
            1,
            bill,
        );
        self.next = Some(number + 1);
    }
}

impl Level {
    /// Makes `filling` the best by the objectives, if they are linear in the holes and have a bound so far.
    fn optimise(&self, cx: &mut Context, filling: &mut Filling) {
        let Some(objectives) = &cx.spec.conditions.objectives else { return };
        let pool = &mut cx.pool;
        let mut rules = self.sketch.demands.clone();
        rules.extend(self.instances.keys());
        if self.sketch.holes.len() > MOST_OPTIMISED || !rules.iter().all(|&rule| pool.is_linear(rule)) {
            return;
        }
        let mut best = filling.clone();
        for (term, direction) in objectives.directed() {
            let term = pool.inline_all(&[term], &self.sketch.bodies)[0];
            let Some(optimum) = optimum(pool, &rules, term, direction) else { break };
            best.extend(optimum);
            let value = pool.simplify_with(&[term], best.clone())[0];
            rules.push(direction.reaches(pool, term, value));
        }
        // The optimiser leaves out the rules that it cannot read.
        let all = pool.and(rules);
        let truth = pool.substitute(all, best.clone());
        if pool.evaluate(truth) == Value::Bool(true) {
            *filling = best;
        }
    }
}

/// The values of `holes` in `model`, if we can name them.
fn filling(pool: &mut Pool, model: &Model, holes: &[Term]) -> Option<Filling> {
    let fill = |&hole: &Term| {
        let value = model.value(pool, hole);
        value.is_specified().then(|| (hole, pool.constant(value, pool.sort(hole))))
    };
    holes.iter().map(fill).collect()
}

impl<F: Family> Strategy for Sketching<F> {
    fn step(&mut self, cx: &mut Context) -> Step {
        let _timer = cx.stats.time(Phase::Sketch);
        self.open_level(cx);
        let Some(position) = self.levels.next(|_| true) else {
            return Step::exhausted("no body of the shapes that Z3 can solve for is right");
        };
        cx.stats.add(Count::Rounds, 1);
        let before = cx.spent();
        let level = self.levels.task(position);
        level.solver.limit(level.limit.z3());
        let outcome = level.solver.check_wishing(&cx.pool, &level.sketch.wishes);
        let spent = cx.spent() - before;
        self.levels.charge(position, spent + price::SKETCH_ROUND);
        let level = self.levels.task(position);
        match outcome {
            Outcome::Sat(model) => {
                if let Some(mut filling) = filling(&mut cx.pool, &model, &level.sketch.holes) {
                    level.optimise(cx, &mut filling);
                    self.last = position;
                    return self.family.candidate(cx, &level.sketch, &filling);
                }
            }
            Outcome::Unknown if spent >= level.limit => {
                level.limit = level.limit * 2;
                return Step::Searching;
            }
            Outcome::Unknown => {}
            Outcome::Unsat => {
                let level = self.levels.remove(position);
                return self.family.exhausted(
                    cx,
                    level.number,
                    &Vec::from_iter(level.instances.into_values()),
                );
            }
        }
        self.levels.remove(position);
        Step::Searching
    }

    fn refuted(&mut self, cx: &mut Context, valuation: &Valuation) {
        let _timer = cx.stats.time(Phase::Sketch);
        let level = self.levels.task(self.last);
        let bindings = cx.spec.bindings(&mut cx.pool, valuation);
        let instance = cx.pool.substitute(self.formula, bindings);
        let instance = cx.pool.simplify(instance);
        let instance = cx.pool.inline_all(&[instance], &level.sketch.bodies)[0];
        let instance = self.family.prepare(&mut cx.pool, level.number, &level.sketch, instance);
        level.solver.assert(&cx.pool, instance);
        // The same instance comes back where the fault lies in a value that the valuation does not fix.
        if level.instances.insert(instance, valuation.clone()).is_some() {
            self.levels.remove(self.last);
        }
    }

    /// Many fillings of one sketch are the same body, so the search goes on with the larger ones.
    fn pass_over(&mut self, _: &mut Context) -> bool {
        self.levels.remove(self.last);
        true
    }
}
