//! The paper's learner and a teacher, at work on one function. [`Learner::round`] is their loop.

use alchemist_learner::{Decision, Guard, Hints, Hypothesis, Learner, Plane, Sample, Space, Teacher};
use alchemist_term::{Number, Pool, Term};
use rustc_hash::FxHashSet;

use super::cases::Cases;
use super::sweep::Sweep;
use crate::context::{Context, Count, End, Phase, Polish, Timer, price};
use crate::relation::{Oracle, Relation};

/// How a teacher chooses the points that it asks the oracle about. A probe costs a hundredth of a question to Z3.
pub(super) trait Probes {
    /// The kind of function to learn.
    fn space(&self, oracle: &Oracle) -> Space;

    /// What there is to teach before any hypothesis.
    fn first_samples(&mut self, cx: &mut Context, oracle: &mut Oracle) -> Vec<Sample>;

    /// Samples among which are some that `hypothesis` gets wrong; or none, if every probe bears it out.
    fn probe(&mut self, cx: &mut Context, oracle: &mut Oracle, hypothesis: &Hypothesis) -> Vec<Sample>;

    /// `wrong`, which was found by other means, with the samples around it that show why it is wrong.
    fn explain(
        &mut self,
        cx: &mut Context,
        oracle: &mut Oracle,
        hypothesis: &Hypothesis,
        wrong: Sample,
    ) -> Vec<Sample>;

    /// The leaves that the specification has suggested.
    fn leaves(&self) -> &[Plane] {
        &[]
    }

    /// The specification's comparisons on which it depends whether `leaf` is right.
    fn guards(&self, _oracle: &Oracle, _leaf: &Plane) -> Vec<Guard> {
        Vec::new()
    }
}

pub(super) type NewProbes = fn(&mut Context, &Oracle) -> Box<dyn Probes>;

pub(super) struct Lesson {
    pub oracle: Oracle,
    learner: Learner,
    probes: Box<dyn Probes>,
    hypothesis: Hypothesis,
    /// Until the first round, the hypothesis only holds its place.
    pub has_learnt: bool,
    /// They take over from the learner once its guards have outgrown the specification's own.
    cases: Option<Cases>,
    sweep: Sweep,
    examined: FxHashSet<Vec<Number>>,
}

/// The teacher, for one round.
struct Teaching<'a> {
    cx: &'a mut Context,
    oracle: &'a mut Oracle,
    probes: &'a mut dyn Probes,
    last: &'a mut Hypothesis,
    /// It runs until the learner has its hypothesis.
    learning: Option<Timer>,
}

impl Teacher for Teaching<'_> {
    fn counterexamples(&mut self, hypothesis: &Hypothesis) -> Vec<Sample> {
        self.learning = None;
        let _timer = self.cx.stats.time(Phase::Teach);
        self.last.clone_from(hypothesis);
        self.probes.probe(self.cx, self.oracle, hypothesis)
    }

    fn hints(&self) -> &dyn Hints {
        self
    }
}

impl Hints for Teaching<'_> {
    fn leaves(&self) -> &[Plane] {
        self.probes.leaves()
    }

    fn guards(&self, leaf: &Plane) -> Vec<Guard> {
        self.probes.guards(self.oracle, leaf)
    }
}

impl Lesson {
    pub fn new(cx: &mut Context, relation: Relation, new_probes: NewProbes) -> Result<Lesson, End> {
        let _timer = cx.stats.time(Phase::Teach);
        let mut oracle = Oracle::new(cx, relation)?;
        let mut probes = new_probes(cx, &oracle);
        let mut learner = Learner::new(probes.space(&oracle));
        learner.extend(probes.first_samples(cx, &mut oracle));
        cx.stats.add(Count::Samples, learner.samples().len());
        let hypothesis = Decision::Leaf(Plane::constant(Number::ZERO));
        let (cases, sweep, examined) = Default::default();
        Ok(Lesson { oracle, learner, probes, hypothesis, has_learnt: false, cases, sweep, examined })
    }

    /// One round of the loop. Gives a body that the teacher finds no fault with, and what it still needs.
    pub fn round(&mut self, cx: &mut Context) -> Option<(Term, Polish)> {
        if let Some(cases) = &self.cases {
            return Some((cases.body(&mut cx.pool, &self.oracle), Polish::ShrinkAndSpell));
        }
        self.has_learnt = true;
        let Lesson { oracle, learner, probes, hypothesis, .. } = self;
        let [samples, planes, products] = [learner.samples().len(), learner.plane_count(), learner.work()];
        let learning = Some(cx.stats.time(Phase::Learn));
        let accepted =
            learner.round(&mut Teaching { cx, oracle, probes: &mut **probes, last: hypothesis, learning });
        cx.stats.add(Count::Rounds, 1);
        cx.stats.add(Count::Samples, learner.samples().len() - samples);
        cx.stats.add(Count::Planes, learner.plane_count().saturating_sub(planes));
        cx.charge(price::PRODUCT * (learner.work() - products));
        cx.charge(price::SAMPLE_AT_NODE * samples * hypothesis.size(&|_| 1, &|_| 1));

        let body = self.body(&mut cx.pool);
        self.cases = Cases::if_smaller(&cx.pool, &self.oracle, &self.hypothesis, self.probes.leaves(), body);
        if accepted.is_none() || self.cases.is_some() || self.oracle.impossible.is_some() {
            return None;
        }
        // Each learnt guard has a sample that needs it, but a feature comes as it was written.
        let has_features = self.learner.space().integer_inputs.len() > self.oracle.compiled.arity;
        Some((body, if has_features { Polish::ShrinkAndSpell } else { Polish::Spell }))
    }

    /// The learner's last hypothesis as a term.
    pub fn body(&self, pool: &mut Pool) -> Term {
        self.oracle.compiled.body(pool, &self.hypothesis)
    }

    /// Whether Z3 finds `body` wrong in a way that can be learnt from.
    pub fn finds_fault(&mut self, cx: &mut Context, body: Term) -> bool {
        let faults = self.sweep.faults(cx, &self.oracle.relation, body);
        self.examine_all(cx, &faults)
    }

    /// Z3 suspects the last body at `points`. Says whether that gives the learner something new.
    pub fn examine_all(&mut self, cx: &mut Context, points: &[Vec<Number>]) -> bool {
        let _timer = cx.stats.time(Phase::Teach);
        let mut is_news = false;
        for inputs in points {
            is_news |= self.examine(cx, inputs);
        }
        is_news
    }

    fn examine(&mut self, cx: &mut Context, inputs: &[Number]) -> bool {
        let Some((sample, leaves)) = self.oracle.sample(cx, inputs) else {
            return self.oracle.impossible.is_some();
        };
        if let Some(cases) = &mut self.cases {
            return cases.cover(self.learner.space(), &sample, leaves);
        }
        if self.learner.space().accepts(&self.hypothesis, &sample) || !self.examined.insert(inputs.to_vec()) {
            return false;
        }
        let samples = self.probes.explain(cx, &mut self.oracle, &self.hypothesis, sample);
        cx.stats.add(Count::Samples, samples.len());
        self.learner.extend(samples);
        true
    }
}
