//! The teacher that reads the specification: it suggests leaves and guards, and probes across those
//! guards, where a point tells the learner most. A probe costs a hundredth of a question to Z3.

use alchemist_learner::{Guard, Hints, Hypothesis, Plane, Sample};
use alchemist_term::{Number, Relation};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::pointwise::{Oracle, Region, coordinates};
use crate::random::Points;
use crate::stats::Phase;
use crate::workspace::Workspace;

const RANDOM_POINTS: usize = 12;
/// A guard is crossed by moving each of this many of its inputs.
const MOVED_INPUTS: usize = 3;
/// How many of a round's counterexamples the next round probes around.
const FOLLOWED: usize = 8;

/// Z3's points are often packed so tightly that no integer fits between two inputs.
const SPREAD: i64 = 8;

#[derive(Default)]
pub(super) struct GuidedTeacher {
    /// The leaves that have been suggested.
    pub leaves: Vec<Plane>,
    known_leaves: FxHashSet<Plane>,
    /// The leaves whose guards have been crossed.
    crossed: FxHashSet<Plane>,
    /// The inputs of the samples that have been given out.
    tried: FxHashSet<Vec<Number>>,
    /// Recent counterexamples.
    frontier: Vec<Vec<Number>>,
}

/// The teacher's hints, as the learner sees them.
pub(super) struct Guide<'a> {
    pub teacher: &'a GuidedTeacher,
    pub region: &'a Region,
}

impl Hints for Guide<'_> {
    fn leaves(&self) -> &[Plane] {
        &self.teacher.leaves
    }

    fn guards(&self, leaf: &Plane) -> Vec<Guard> {
        self.region.guards(leaf)
    }
}

impl GuidedTeacher {
    /// The examples, and what can be reached from some random points.
    pub fn first_samples(&mut self, work: &mut Workspace, oracle: &mut Oracle) -> Vec<Sample> {
        let relation = &oracle.relation;
        let points = Points::new(&work.problem.pool, &relation.params, &[relation.formula]);
        let random = (0..RANDOM_POINTS).filter_map(|_| coordinates(&points.draw(&mut work.rng)));
        let probes = random.chain(relation.pinned.keys().cloned()).collect();
        let samples = self.explore(work, oracle, probes, None);
        // 0 is the shortest leaf where there is a choice, but tells nothing about examples.
        if oracle.relation.pinned.is_empty() {
            self.suggest(Plane::constant(Number::ZERO));
        }
        samples
    }

    /// Samples that `hypothesis` gets wrong, found near the last ones that were.
    pub fn counterexamples(
        &mut self,
        work: &mut Workspace,
        oracle: &mut Oracle,
        hypothesis: &Hypothesis,
    ) -> Vec<Sample> {
        let mut bases = std::mem::take(&mut self.frontier);
        work.rng.shuffle(&mut bases);
        let cross =
            |point: &Vec<Number>| crossings(work, oracle, point, hypothesis.leaf(|guard| guard.holds(point)));
        let probes = bases.iter().take(FOLLOWED).flat_map(cross).collect();
        self.explore(work, oracle, probes, Some(hypothesis))
    }

    /// The sample at `inputs`, which `hypothesis` gets wrong, and what can be reached from it.
    pub fn around(
        &mut self,
        work: &mut Workspace,
        oracle: &mut Oracle,
        hypothesis: &Hypothesis,
        inputs: &[Number],
    ) -> Vec<Sample> {
        let probes = vec![spread(oracle, inputs), inputs.to_vec()];
        self.tried.remove(inputs);
        self.explore(work, oracle, probes, Some(hypothesis))
    }

    /// Samples `probes`, and crosses the guards of each new leaf that turns up. Unless there is a
    /// new leaf, only what `hypothesis` gets wrong is worth the learner's time.
    fn explore(
        &mut self,
        work: &mut Workspace,
        oracle: &mut Oracle,
        mut probes: Vec<Vec<Number>>,
        hypothesis: Option<&Hypothesis>,
    ) -> Vec<Sample> {
        let _timer = work.stats.time(Phase::Teach);
        let space = oracle.space(oracle.region.coordinates.len());
        let (given, mut next, mut samples) = (probes.len(), 0, Vec::new());
        while next < probes.len() && oracle.impossible.is_none() && !work.budget.is_spent() {
            let inputs = std::mem::take(&mut probes[next]);
            next += 1;
            let found = (!self.tried.contains(&inputs)).then(|| oracle.sample(work, &inputs)).flatten();
            let Some((sample, leaves)) = found else { continue };
            let is_wrong = hypothesis.is_some_and(|guess| !space.accepts(guess, &sample));
            if is_wrong {
                self.frontier.push(sample.point.clone());
            }
            // Where two leaves tie, a crossing does not tell which of their guards is needed.
            if let [leaf] = &leaves[..]
                && self.crossed.insert(leaf.clone())
            {
                probes.extend(crossings(work, oracle, &sample.point, leaf));
            }
            leaves.into_iter().for_each(|leaf| self.suggest(leaf));
            if is_wrong || hypothesis.is_none() || next > given {
                self.tried.insert(inputs);
                samples.push(sample);
            }
        }
        samples
    }

    fn suggest(&mut self, leaf: Plane) {
        if !self.known_leaves.contains(&leaf) {
            self.known_leaves.insert(leaf.clone());
            self.leaves.push(leaf);
        }
    }
}

/// `inputs`, farther from the origin.
fn spread(oracle: &Oracle, inputs: &[Number]) -> Vec<Number> {
    let scale = |(position, input): (usize, &Number)| {
        Some(input * Number::from(SPREAD)).filter(|far| oracle.admits(position, far)).unwrap_or(input.clone())
    };
    inputs.iter().enumerate().map(scale).collect()
}

/// For each guard of `leaf`, the nearest inputs to `point` that change its truth, one input at a time.
fn crossings(work: &mut Workspace, oracle: &Oracle, point: &[Number], leaf: &Plane) -> Vec<Vec<Number>> {
    let (arity, mut probes) = (oracle.region.arity, Vec::new());
    for guard in oracle.region.guards(leaf) {
        let (excess, holds) = (guard.form.at(point), guard.holds(point));
        let mut movable = guard.form.terms().iter().filter(|(input, _)| *input < arity).collect_vec();
        work.rng.shuffle(&mut movable);
        for (input, factor) in movable.into_iter().take(MOVED_INPUTS) {
            let tight = &point[*input] - &excess / factor;
            // Whole numbers keep the arithmetic fast, for real inputs too.
            let rising = factor.is_positive() == holds;
            let is_past = tight.is_integer() && guard.relation.admits(std::cmp::Ordering::Equal) != holds;
            let moved = match rising {
                _ if is_past || guard.relation == Relation::Eq && !holds => tight,
                true => tight.floor() + Number::ONE,
                false => tight.ceil() - Number::ONE,
            };
            if oracle.admits(*input, &moved) {
                probes.push(point[..arity].to_vec());
                probes.last_mut().expect("it was just pushed")[*input] = moved;
            }
        }
    }
    work.charge(oracle.region.cost() + probes.len());
    probes
}
