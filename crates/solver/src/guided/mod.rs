//! The Alchemist loop, with leaves and guards from the specification's own terms too.

mod teacher;

use alchemist_learner::{Decision, Hypothesis, Learner, Plane, Sample};
use alchemist_term::{Number, Op, Term};
use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use teacher::{Guide, GuidedTeacher};

use crate::Count;
use crate::pointwise::{Lesson, Oracle, Pointwise, Round};
use crate::remainder::Remainder;
use crate::shrink::shrink;
use crate::stats::Phase;
use crate::strategy::Strategy;
use crate::workspace::Workspace;

pub(crate) fn start(work: &mut Workspace) -> Result<Box<dyn Strategy>, String> {
    Ok(Box::new(Pointwise::new(Remainder::after_definitions(work), GuidedLesson::start)))
}

struct GuidedLesson {
    learner: Learner,
    teacher: GuidedTeacher,
    hypothesis: Hypothesis,
    /// Once the learner's guards have outgrown the specification's own, the leaves to test with those.
    cases: Option<IndexSet<Plane>>,
    suspected: FxHashSet<Vec<Number>>,
}

impl GuidedLesson {
    fn start(work: &mut Workspace, oracle: &mut Oracle) -> Box<dyn Lesson> {
        let mut lesson = GuidedLesson {
            learner: Learner::new(oracle.space(oracle.region.coordinates.len())),
            teacher: GuidedTeacher::default(),
            hypothesis: Decision::Leaf(Plane::constant(Number::ZERO)),
            cases: None,
            suspected: FxHashSet::default(),
        };
        lesson.learner.cancel_on(work.budget.ended.clone());
        let samples = lesson.teacher.first_samples(work, oracle);
        lesson.teach(work, samples);
        Box::new(lesson)
    }

    fn teach(&mut self, work: &Workspace, samples: Vec<Sample>) {
        let _timer = work.stats.time(Phase::Learn);
        work.stats.add(Count::Samples, samples.len());
        self.learner.extend(samples);
    }

    fn learn(&mut self, work: &mut Workspace, oracle: &Oracle) {
        let (_timer, planes, effort) =
            (work.stats.time(Phase::Learn), self.learner.plane_count(), self.learner.work());
        self.hypothesis = self.learner.hypothesis(&Guide { teacher: &self.teacher, region: &oracle.region });
        work.stats.add(Count::Rounds, 1);
        work.stats.add(Count::Planes, self.learner.plane_count().saturating_sub(planes));
        work.charge((self.learner.work() - effort) / 50);
        work.charge(self.learner.samples().len() * self.hypothesis.size(&|_| 1, &|_| 1) / 8);
    }

    /// The leaves of the hypothesis, if testing each with the whole relation makes a smaller body.
    /// That is how a median, whose every tree is exponential, stays quadratic.
    fn outgrown(&self, work: &mut Workspace, oracle: &Oracle, body: Term) -> Option<IndexSet<Plane>> {
        let mut leaves = IndexSet::new();
        self.hypothesis.map(&mut |_| (), &mut |leaf| leaves.insert(leaf.clone()));
        leaves.retain(|leaf| self.teacher.leaves.contains(leaf));
        let pool = &work.problem.pool;
        // With a leaf put in, some of the relation folds away.
        let test = pool.size(oracle.relation.formula);
        let estimate = test.saturating_add((test / 4 * 3).saturating_mul(leaves.len().saturating_sub(2)));
        (oracle.relation.pinned.is_empty() && !leaves.is_empty() && pool.size(body) > estimate)
            .then_some(leaves)
    }
}

/// The body that takes the first of `leaves` that satisfies the relation.
fn case_split(work: &mut Workspace, oracle: &Oracle, leaves: &IndexSet<Plane>) -> Option<Term> {
    let (pool, relation) = (&mut work.problem.pool, &oracle.relation);
    let leaves: Vec<Term> = leaves.iter().map(|leaf| oracle.region.leaf(pool, leaf)).collect();
    let body = leaves.into_iter().rev().reduce(|rest, leaf| {
        let is_right = pool.substitute(relation.formula, [(relation.output, leaf)]);
        pool.app(Op::Ite, &[is_right, leaf, rest])
    })?;
    Some(shrink(work, &relation.params, body))
}

impl Lesson for GuidedLesson {
    fn round(&mut self, work: &mut Workspace, oracle: &mut Oracle) -> Round {
        if let Some(body) = self.cases.as_ref().and_then(|leaves| case_split(work, oracle, leaves)) {
            return Round::Body(body);
        }
        self.learn(work, oracle);
        let body = oracle.region.body(&mut work.problem.pool, &self.hypothesis);
        self.cases = self.outgrown(work, oracle, body);
        let samples = self.teacher.counterexamples(work, oracle, &self.hypothesis);
        if !samples.is_empty() || self.cases.is_some() {
            self.teach(work, samples);
            return Round::Going;
        }

        // Each learnt guard has a sample that needs it, but a feature comes as it was written.
        let has_features = oracle.region.coordinates.len() > oracle.region.arity;
        Round::Body(if has_features { shrink(work, &oracle.relation.params, body) } else { body })
    }

    fn suspect(&mut self, work: &mut Workspace, oracle: &mut Oracle, inputs: &[Number]) -> bool {
        let is_fresh = self.suspected.insert(inputs.to_vec());
        let Some((sample, leaves)) = oracle.sample(work, inputs) else { return oracle.impossible.is_some() };
        if let Some(cases) = &mut self.cases {
            let is_covered = cases
                .iter()
                .any(|leaf| sample.outputs.contains(&self.learner.space().output(leaf, &sample.point)));
            return !is_covered && leaves.into_iter().next().is_some_and(|leaf| cases.insert(leaf));
        }
        let is_news = is_fresh && !self.learner.space().accepts(&self.hypothesis, &sample);
        if is_news {
            let samples = self.teacher.around(work, oracle, &self.hypothesis, inputs);
            self.teach(work, samples);
        }
        is_news
    }
}
