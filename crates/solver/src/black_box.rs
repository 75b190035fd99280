//! The paper's protocol: the learner sees nothing but points.
//!
//! The teacher asks the specification only which outputs are right at a point. It chooses those
//! points from the hypothesis, from earlier points and from the verifier's counterexamples.

use alchemist_learner::{Decision, Hypothesis, Learner, NoHints, Outputs, Plane, Prober, Sample};
use alchemist_term::Number;

use crate::Count;
use crate::pointwise::{Lesson, Oracle, Pointwise, Round};
use crate::remainder::Remainder;
use crate::stats::Phase;
use crate::strategy::Strategy;
use crate::workspace::Workspace;

/// The learner's multiplications to one unit of fuel.
const WORK_PER_FUEL: usize = 50;

pub(crate) fn start(work: &mut Workspace) -> Result<Box<dyn Strategy>, String> {
    Ok(Box::new(Pointwise::new(Remainder::new(work), BlackBoxLesson::start)))
}

struct BlackBoxLesson {
    learner: Learner,
    prober: Prober,
    hypothesis: Hypothesis,
}

impl BlackBoxLesson {
    fn start(work: &mut Workspace, oracle: &mut Oracle) -> Box<dyn Lesson> {
        let arity = oracle.region.arity;
        let flags = (0..arity).filter(|&input| !oracle.admits(input, &Number::from(2)));
        let mut lesson = BlackBoxLesson {
            learner: Learner::new(oracle.space(arity)),
            prober: Prober::new(oracle.space(arity)).with_flags(flags).with_seed(work.rng.u64(..)),
            hypothesis: Decision::Leaf(Plane::constant(Number::ZERO)),
        };
        lesson.learner.cancel_on(work.budget.ended.clone());
        // Examples are points already.
        let points: Vec<_> = oracle.relation.pinned.keys().cloned().collect();
        let examples = points
            .into_iter()
            .filter_map(|point| Some(Sample { outputs: outputs(work, oracle, &point)?, point }));
        let examples = examples.collect();
        lesson.teach(work, examples);
        Box::new(lesson)
    }

    fn teach(&mut self, work: &Workspace, samples: Vec<Sample>) {
        work.stats.add(Count::Samples, samples.len());
        self.learner.extend(samples);
    }

    fn learn(&mut self, work: &mut Workspace) {
        let (_timer, planes, before) =
            (work.stats.time(Phase::Learn), self.learner.plane_count(), self.learner.work());
        self.hypothesis = self.learner.hypothesis(&NoHints);
        work.stats.add(Count::Rounds, 1);
        work.stats.add(Count::Planes, self.learner.plane_count().saturating_sub(planes));
        work.charge((self.learner.work() - before) / WORK_PER_FUEL);
    }
}

impl Lesson for BlackBoxLesson {
    fn round(&mut self, work: &mut Workspace, oracle: &mut Oracle) -> Round {
        self.learn(work);
        let _timer = work.stats.time(Phase::Teach);
        let samples = self.prober.probe(&self.hypothesis, &mut |point| outputs(work, oracle, point));
        if samples.is_empty() && oracle.impossible.is_none() && !work.budget.is_spent() {
            return Round::Body(oracle.region.body(&mut work.problem.pool, &self.hypothesis));
        }
        self.teach(work, samples);
        Round::Going
    }

    fn suspect(&mut self, work: &mut Workspace, oracle: &mut Oracle, inputs: &[Number]) -> bool {
        let _timer = work.stats.time(Phase::Teach);
        let Some(found) = outputs(work, oracle, inputs) else { return oracle.impossible.is_some() };
        let sample = Sample { point: inputs.to_vec(), outputs: found };
        let is_news = !self.learner.space().accepts(&self.hypothesis, &sample);
        if is_news {
            let samples =
                self.prober.explain(&self.hypothesis, sample, &mut |point| outputs(work, oracle, point));
            self.teach(work, samples);
        }
        is_news
    }
}

/// All that passes from the specification to the learner.
fn outputs(work: &mut Workspace, oracle: &mut Oracle, point: &[Number]) -> Option<Outputs> {
    if work.budget.is_spent() || oracle.impossible.is_some() {
        return None;
    }
    oracle.sample(work, point).map(|(sample, _)| sample.outputs)
}
