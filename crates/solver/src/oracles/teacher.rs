//! The paper's own setting: an outside program teaches an arithmetic function to the black-box learner.

use alchemist_learner::{Hypothesis, Learner, Outputs, Prober, Sample, Space, Teacher};
use alchemist_parser::{Oracle, Problem};
use alchemist_process::Limits;
use alchemist_term::{Number, Op, Sort, Term};
use itertools::Itertools;

use super::Oracles;
use super::calls::check;
use super::examine::example_call;
use crate::relation::{Compiled, coordinates, value};
use crate::run::Failure;

/// A function that needs more leaves or rounds than these is likelier not to be guarded affine at all.
const MOST_LEAVES: usize = 24;
const MOST_ROUNDS: usize = 200;
/// The learner's multiplications in some seconds.
const MOST_WORK: usize = 2_000_000_000;

pub(super) struct Lesson {
    /// The position of the oracle that gives examples, and the call that they are of.
    oracle: usize,
    call: Term,
    learner: Learner,
    prober: Prober,
    /// The points at which the last hypothesis has since been found wrong.
    counterexamples: Vec<Vec<Number>>,
    rounds: usize,
}

impl Lesson {
    /// The lesson from the first of `oracles` that gives examples of an arithmetic unknown.
    pub fn new(problem: &mut Problem, oracles: &[Oracle], seed: u64) -> Option<Lesson> {
        let pool = &problem.pool;
        let is_arithmetic = |&term: &Term| matches!(pool.sort(term), Sort::Bool | Sort::Int | Sort::Real);
        let is_unknown = |call| problem.unknowns.iter().any(|it| pool.op(call) == Op::Call(it.function));
        let (oracle, call) = oracles.iter().enumerate().find_map(|(position, oracle)| {
            let call = example_call(pool, oracle).filter(|&call| is_unknown(call))?;
            (is_arithmetic(&call) && oracle.inputs.iter().all(is_arithmetic)).then_some((position, call))
        })?;
        let inputs = pool.args(call).iter().map(|&input| pool.sort(input));
        let integer_inputs = inputs.clone().map(|sort| sort != Sort::Real).collect();
        let space = Space { integer_inputs, integer_output: pool.sort(call) != Sort::Real };
        let prober = Prober::new(space.clone()).with_flags(inputs.positions(|sort| sort == Sort::Bool));
        let mut learner = Learner::new(space);
        learner.limit_work(MOST_WORK);
        Some(Lesson {
            oracle,
            call,
            learner,
            prober: prober.frugal().with_seed(seed),
            counterexamples: Vec::new(),
            rounds: 0,
        })
    }
}

/// The teacher, for one round.
struct Teaching<'a> {
    oracles: &'a mut Oracles,
    limits: &'a Limits,
    oracle: usize,
    call: Term,
    prober: &'a mut Prober,
    counterexamples: &'a mut Vec<Vec<Number>>,
    failure: Option<Failure>,
    /// Whether the oracle's replies have turned out not to be examples, or the function not to be guarded affine.
    is_in_vain: bool,
}

impl Teacher for Teaching<'_> {
    fn counterexamples(&mut self, hypothesis: &Hypothesis) -> Vec<Sample> {
        self.is_in_vain |= hypothesis.leaves().len() > MOST_LEAVES;
        let Teaching { oracles, limits, failure, is_in_vain, .. } = self;
        let mut ask = |point: &[Number]| {
            if failure.is_some() || *is_in_vain {
                return None;
            }
            let fact = oracles
                .example(self.oracle, self.call, point, limits)
                .map_err(|it| *failure = Some(it))
                .ok()??;
            let outputs = oracles.output(fact, self.call);
            *is_in_vain = outputs.is_none();
            outputs
        };
        let mut samples = Vec::new();
        for point in self.counterexamples.drain(..) {
            if let Some(outputs) = ask(&point) {
                samples.extend(self.prober.explain(hypothesis, Sample { point, outputs }, &mut ask));
            }
        }
        if samples.is_empty() { self.prober.probe(hypothesis, &mut ask) } else { samples }
    }
}

impl Oracles {
    /// The constraint that the unknown which is being taught is what the learner now takes it for.
    pub fn guess(&mut self, limits: &Limits) -> Result<Option<Term>, Failure> {
        let Some(mut lesson) = self.lesson.take() else { return Ok(None) };
        lesson.learner.cancel_on(limits.is_cancelled.clone());
        while lesson.rounds < MOST_ROUNDS && !lesson.learner.is_out_of_work() {
            check(limits)?;
            lesson.rounds += 1;
            let Lesson { oracle, call, ref mut learner, ref mut prober, ref mut counterexamples, .. } =
                lesson;
            let mut teaching = Teaching {
                oracles: self,
                limits,
                oracle,
                call,
                prober,
                counterexamples,
                failure: None,
                is_in_vain: false,
            };
            let accepted = learner.round(&mut teaching);
            if let Some(failure) = teaching.failure {
                return Err(failure);
            } else if teaching.is_in_vain {
                break;
            } else if let Some(hypothesis) = accepted {
                log::info!(
                    "the learner has {} leaves after {} calls",
                    hypothesis.leaves().len(),
                    self.calls.count
                );
                self.lesson = Some(lesson);
                return Ok(Some(self.definition(call, &hypothesis)));
            }
        }
        log::info!("the learner gives up after {} calls", self.calls.count);
        Ok(None)
    }

    /// Has later rounds go by the oracles' replies alone.
    pub fn end_lesson(&mut self) {
        self.lesson = None;
    }

    /// Tells the lesson, if it is about `callee`, that a candidate is wrong at `point`.
    pub(super) fn note_counterexample(&mut self, callee: Op, point: &[Term]) {
        let pool = &self.problem.pool;
        if let Some(lesson) = self.lesson.as_mut().filter(|lesson| pool.op(lesson.call) == callee) {
            lesson
                .counterexamples
                .extend(coordinates(&point.iter().map(|&arg| pool.evaluate(arg)).collect_vec()));
        }
    }

    /// What the `oracle` of `call` says of `point`, if anything.
    fn example(
        &mut self,
        oracle: usize,
        call: Term,
        point: &[Number],
        limits: &Limits,
    ) -> Result<Option<Term>, Failure> {
        let pool = &mut self.problem.pool;
        let sorts = pool.args(call).iter().map(|&input| pool.sort(input)).collect_vec();
        let inputs = point
            .iter()
            .zip(sorts)
            .map(|(number, sort)| pool.constant(value(number, sort), sort))
            .collect_vec();
        Ok(self.consult(oracle, &inputs, limits)?.map(|(fact, _)| fact))
    }

    /// The one output that `fact` allows the function of `call`.
    fn output(&mut self, fact: Term, call: Term) -> Option<Outputs> {
        let pool = &mut self.problem.pool;
        let own = pool
            .subterms(&[fact])
            .into_iter()
            .filter(|&term| pool.op(term) == pool.op(call))
            .exactly_one()
            .ok()?;
        let (_, result) = pool.isolate(fact, |term| term == own)?;
        coordinates([&pool.evaluate(result)])?.pop().map(Outputs::exactly)
    }

    fn definition(&mut self, call: Term, hypothesis: &Hypothesis) -> Term {
        let pool = &mut self.problem.pool;
        let inputs = pool.args(call).to_vec();
        let output = pool.variable("output", pool.sort(call));
        let anything = pool.bool(true);
        let body = Compiled::new(pool, &inputs, output, anything).body(pool, hypothesis);
        let equation = pool.app(Op::Eq, &[call, body]);
        pool.quantify(Op::Forall, &inputs, equation)
    }
}
