//! The teacher that reads the specification: it suggests leaves and guards, and probes across those
//! guards, where a point tells the learner most. A probe costs a hundredth of a question to Z3.

use alchemist_learner::{Guard, Hints, Hypothesis, Plane, Sample};
use alchemist_term::{Number, Relation};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::pointwise::{Oracle, Region, coordinates};
use crate::random::Points;
use crate::stats::Phase;
use crate::workspace::Workspace;

const RANDOM_POINTS: usize = 12;
/// A guard is crossed by moving each of this many of its inputs.
const MOVED_INPUTS: usize = 3;
/// How many of a round's counterexamples the next round probes around.
const FOLLOWED: usize = 8;

const WALK_LENGTH: usize = 6;
/// The probes on random walks for each guard and leaf of the hypothesis, before and after one has paid.
const PROBES_A_NODE: [usize; 2] = [6, 32];
const MOST_PROBE_WORK: usize = 200_000;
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
    /// Whether a random walk has ever found a fault.
    walks_pay: bool,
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

    /// Samples that `hypothesis` gets wrong, found near the last ones that were or, failing that,
    /// on random walks.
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
        let mut samples = self.explore(work, oracle, probes, Some(hypothesis));
        if samples.is_empty() && oracle.relation.pinned.is_empty() {
            let probes = walks(work, oracle, hypothesis, PROBES_A_NODE[usize::from(self.walks_pay)]);
            samples = self.explore(work, oracle, probes, Some(hypothesis));
            self.walks_pay |= !samples.is_empty();
        }
        samples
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

/// Random points, each followed by a few crossings. Those end on edges and corners, where the
/// thin regions are.
fn walks(
    work: &mut Workspace,
    oracle: &mut Oracle,
    hypothesis: &Hypothesis,
    density: usize,
) -> Vec<Vec<Number>> {
    let (_timer, relation) = (work.stats.time(Phase::Teach), &oracle.relation);
    let points = Points::new(&work.problem.pool, &relation.params, &[relation.formula]);
    let count = (density * hypothesis.size(&|_| 1, &|_| 1)).min(MOST_PROBE_WORK / oracle.region.cost());
    let (mut probes, mut guards) = (Vec::new(), FxHashMap::default());
    for _ in 0..count / WALK_LENGTH {
        let mut next = coordinates(&points.draw(&mut work.rng));
        for _ in 0..WALK_LENGTH {
            let Some(inputs) = next else { break };
            let point = oracle.region.point(&inputs);
            let leaf = hypothesis.leaf(|guard| guard.holds(&point));
            let own: &Vec<Guard> = guards.entry(leaf).or_insert_with(|| oracle.region.guards(leaf));
            // The nearest of a few guards is likelier than any one to bound the region.
            let near = (0..own.len().min(3))
                .map(|_| &own[work.rng.usize(..own.len())])
                .min_by_key(|guard| guard.form.at(&point).abs());
            next =
                near.and_then(|guard| crossing(oracle, &point, guard, work.rng.choice(guard.form.terms())?));
            probes.push(inputs);
        }
    }
    probes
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
    let mut probes = Vec::new();
    for guard in oracle.region.guards(leaf) {
        let mut movable =
            guard.form.terms().iter().filter(|(input, _)| *input < oracle.region.arity).collect_vec();
        work.rng.shuffle(&mut movable);
        probes.extend(
            movable.into_iter().take(MOVED_INPUTS).filter_map(|term| crossing(oracle, point, &guard, term)),
        );
    }
    work.charge(oracle.region.cost() + probes.len());
    probes
}

/// The nearest inputs to `point` where `guard` changes its truth, moving only the input of one of its terms.
fn crossing(
    oracle: &Oracle,
    point: &[Number],
    guard: &Guard,
    (input, factor): &(usize, Number),
) -> Option<Vec<Number>> {
    let (tight, holds) = (&point[*input] - guard.form.at(point) / factor, guard.holds(point));
    // Whole numbers keep the arithmetic fast, for real inputs too.
    let is_past = tight.is_integer() && guard.relation.admits(std::cmp::Ordering::Equal) != holds;
    let moved = match factor.is_positive() == holds {
        _ if is_past || guard.relation == Relation::Eq && !holds => tight,
        true => tight.floor() + Number::ONE,
        false => tight.ceil() - Number::ONE,
    };
    let mut inputs = point[..oracle.region.arity].to_vec();
    *inputs.get_mut(*input)? = moved;
    oracle.admits(*input, &inputs[*input]).then_some(inputs)
}
