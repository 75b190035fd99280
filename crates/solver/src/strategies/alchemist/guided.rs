//! The teacher that reads the specification: it suggests leaves and guards, and probes across those
//! guards, where a point tells the learner most.

use alchemist_learner::{Guard, Hypothesis, Plane, Sample, Space};
use alchemist_term::{Number, Relation};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lesson::Probes;
use crate::context::{Context, Work, price};
use crate::relation::{Oracle, coordinates};
use crate::sample::Sampler;

/// Crossings lead from a few random points to most leaves.
const RANDOM_POINTS: usize = 12;
/// A guard is crossed by moving each of this many of its inputs, so that a wide one costs no more.
const MOVED_INPUTS: usize = 3;
/// How many of a round's counterexamples the next round probes around. Most share their cause.
const FOLLOWED: usize = 8;
/// So many crossings lead from a random point to an edge or a corner.
const WALK_LENGTH: usize = 6;
/// The nearest of so many guards is likelier than any one to bound the region.
const RIVAL_GUARDS: usize = 3;
/// The probes on random walks for each guard and leaf of the hypothesis, before and after one has paid.
const PROBES_A_NODE: [usize; 2] = [6, 32];
/// Past this, Z3 is the quicker way to a fault.
const MOST_WALKING: Work = Work::millis(20);
/// Z3's points are often packed so tightly that no integer fits between two inputs.
const SPREAD: i64 = 8;

type Point = Vec<Number>;

#[derive(Default)]
pub(super) struct Guided {
    /// The leaves that have been suggested, in order and as a set.
    leaves: Vec<Plane>,
    known_leaves: FxHashSet<Plane>,
    /// The leaves whose guards have been crossed.
    crossed: FxHashSet<Plane>,
    /// The inputs of the samples that have been given out.
    taught: FxHashSet<Point>,
    /// Whether a random walk has ever found a fault.
    walks_pay: bool,
    /// Recent counterexamples.
    frontier: Vec<Point>,
}

impl Probes for Guided {
    fn space(&self, oracle: &Oracle) -> Space {
        oracle.space(oracle.compiled.coordinates.len())
    }

    /// The examples, and what can be reached from some random points.
    fn first_samples(&mut self, cx: &mut Context, oracle: &mut Oracle) -> Vec<Sample> {
        let relation = &oracle.relation;
        let sampler = Sampler::new(&cx.pool, &relation.params, &[relation.formula]);
        let random = (0..RANDOM_POINTS).filter_map(|_| coordinates(&sampler.draw(&mut cx.rng)));
        let probes = random.chain(relation.examples.keys().cloned()).collect();
        let samples = self.explore(cx, oracle, probes, None);
        // 0 is the shortest leaf where there is a choice, but tells nothing about examples.
        if oracle.relation.examples.is_empty() {
            self.suggest(Plane::constant(Number::ZERO));
        }
        samples
    }

    /// Near the last counterexamples or, failing that, on random walks.
    fn probe(&mut self, cx: &mut Context, oracle: &mut Oracle, hypothesis: &Hypothesis) -> Vec<Sample> {
        let mut bases = std::mem::take(&mut self.frontier);
        cx.rng.shuffle(&mut bases);
        let cross = |point: &Point| crossings(cx, oracle, point, hypothesis.leaf(|guard| guard.holds(point)));
        let probes = bases.iter().take(FOLLOWED).flat_map(cross).collect();
        let mut samples = self.explore(cx, oracle, probes, Some(hypothesis));
        if samples.is_empty() && oracle.relation.examples.is_empty() {
            let probes = walks(cx, oracle, hypothesis, PROBES_A_NODE[usize::from(self.walks_pay)]);
            samples = self.explore(cx, oracle, probes, Some(hypothesis));
            self.walks_pay |= !samples.is_empty();
        }
        samples
    }

    fn explain(
        &mut self,
        cx: &mut Context,
        oracle: &mut Oracle,
        hypothesis: &Hypothesis,
        wrong: Sample,
    ) -> Vec<Sample> {
        let inputs = &wrong.point[..oracle.compiled.arity];
        self.taught.remove(inputs);
        let probes = vec![spread(oracle, inputs), inputs.to_vec()];
        self.explore(cx, oracle, probes, Some(hypothesis))
    }

    fn leaves(&self) -> &[Plane] {
        &self.leaves
    }

    fn guards(&self, oracle: &Oracle, leaf: &Plane) -> Vec<Guard> {
        oracle.compiled.guards(leaf)
    }
}

impl Guided {
    pub fn start(_: &mut Context, _: &Oracle) -> Box<dyn Probes> {
        Box::new(Guided::default())
    }

    /// Samples `probes`, and crosses the guards of each new leaf that turns up. Unless there is a
    /// new leaf, only what `hypothesis` gets wrong is worth the learner's time.
    fn explore(
        &mut self,
        cx: &mut Context,
        oracle: &mut Oracle,
        mut probes: Vec<Point>,
        hypothesis: Option<&Hypothesis>,
    ) -> Vec<Sample> {
        let space = self.space(oracle);
        let given = probes.len();
        let mut samples = Vec::new();
        for position in 0.. {
            let Some(inputs) = probes.get_mut(position).map(std::mem::take) else { break };
            if self.taught.contains(&inputs) {
                continue;
            }
            let Some((sample, leaves)) = oracle.sample(cx, &inputs) else { continue };
            let is_wrong = hypothesis.is_some_and(|guess| !space.accepts(guess, &sample));
            if is_wrong {
                self.frontier.push(sample.point.clone());
            }
            // Where two leaves tie, a crossing does not tell which of their guards is needed.
            if let [leaf] = &leaves[..]
                && self.crossed.insert(leaf.clone())
            {
                probes.extend(crossings(cx, oracle, &sample.point, leaf));
            }
            leaves.into_iter().for_each(|leaf| self.suggest(leaf));
            if is_wrong || hypothesis.is_none() || position >= given {
                self.taught.insert(inputs);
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
fn walks(cx: &mut Context, oracle: &mut Oracle, hypothesis: &Hypothesis, density: usize) -> Vec<Point> {
    let sampler = Sampler::new(&cx.pool, &oracle.relation.params, &[oracle.relation.formula]);
    let count = MOST_WALKING.buys(oracle.compiled.cost()).min(density * hypothesis.size(&|_| 1, &|_| 1));
    let mut guards_of = FxHashMap::<&Plane, Vec<Guard>>::default();
    let mut probes = Vec::new();
    for _ in 0..count / WALK_LENGTH {
        let mut next = coordinates(&sampler.draw(&mut cx.rng));
        for _ in 0..WALK_LENGTH {
            let Some(inputs) = next else { break };
            let point = oracle.compiled.point(&inputs);
            let leaf = hypothesis.leaf(|guard| guard.holds(&point));
            let guards = guards_of.entry(leaf).or_insert_with(|| oracle.compiled.guards(leaf));
            let rivals = (0..guards.len().min(RIVAL_GUARDS)).map(|_| &guards[cx.rng.usize(..guards.len())]);
            let nearest = rivals.min_by_key(|guard| guard.form.at(&point).abs());
            next =
                nearest.and_then(|guard| crossing(oracle, &point, guard, cx.rng.choice(guard.form.terms())?));
            probes.push(inputs);
        }
    }
    probes
}

/// `inputs`, farther from the origin.
fn spread(oracle: &Oracle, inputs: &[Number]) -> Point {
    let scale = |(position, input): (usize, &Number)| {
        let far = input * Number::from(SPREAD);
        if oracle.admits(position, &far) { far } else { input.clone() }
    };
    inputs.iter().enumerate().map(scale).collect()
}

/// For each guard of `leaf`, the nearest inputs to `point` that change its truth, one input at a time.
fn crossings(cx: &mut Context, oracle: &Oracle, point: &[Number], leaf: &Plane) -> Vec<Point> {
    let mut probes = Vec::new();
    for guard in oracle.compiled.guards(leaf) {
        let mut movable =
            guard.form.terms().iter().filter(|term| term.0 < oracle.compiled.arity).collect_vec();
        cx.rng.shuffle(&mut movable);
        movable.truncate(MOVED_INPUTS);
        probes.extend(movable.into_iter().filter_map(|term| crossing(oracle, point, &guard, term)));
    }
    cx.charge(oracle.compiled.cost() + price::POINT * probes.len());
    probes
}

/// The nearest inputs to `point` where `guard` changes its truth, moving only the input of one of its terms.
fn crossing(
    oracle: &Oracle,
    point: &[Number],
    guard: &Guard,
    (input, factor): &(usize, Number),
) -> Option<Point> {
    let tight = &point[*input] - guard.form.at(point) / factor;
    let holds = guard.holds(point);
    // Whole numbers keep the arithmetic fast, for real inputs too.
    let is_past = tight.is_integer() && guard.relation.admits(std::cmp::Ordering::Equal) != holds;
    let moved = if is_past || guard.relation == Relation::Eq && !holds {
        tight
    } else if factor.is_positive() == holds {
        tight.floor() + Number::ONE
    } else {
        tight.ceil() - Number::ONE
    };
    let mut inputs = point[..oracle.compiled.arity].to_vec();
    *inputs.get_mut(*input)? = moved;
    oracle.admits(*input, &inputs[*input]).then_some(inputs)
}
