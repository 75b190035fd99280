//! Informative points for a teacher that can only evaluate its target.

use alchemist_term::Number;
use fastrand::Rng;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::{Decision, Guard, Hypothesis, Outputs, Plane, Sample, Space};

/// The outputs that are right at a point; `None` where that is not known or does not matter.
pub type Oracle<'a> = &'a mut dyn FnMut(&[Number]) -> Option<Outputs>;

type Point = Vec<Number>;

/// How far random points stray from 0 or from an earlier point.
const SCALES: [i64; 6] = [2, 8, 30, 100, 300, 1000];
/// The most planes that one round sets out to show.
const CLUSTERS: usize = 8;
/// The most places at which one round pins a border down.
const BISECTIONS: usize = 96;
/// The counterexamples that one round of a frugal prober explains.
const FRUGAL_FAULTS: usize = 3;

/// Chooses points from nothing but the hypothesis and earlier points. It finds most counterexamples
/// without an equivalence check, and adds to each the neighbours that show why it is one.
#[derive(Debug, Clone)]
pub struct Prober {
    space: Space,
    /// Whether each input is only ever 0 or 1.
    flags: Vec<bool>,
    rng: Rng,
    /// The points that have been handed out.
    known: IndexSet<Point, FxBuildHasher>,
    /// How closely a border is approached along a rational input. It shrinks once it shows no fault.
    grain: Number,
    is_frugal: bool,
}

/// One round's questions to the oracle.
struct Round<'a> {
    prober: &'a mut Prober,
    hypothesis: &'a Hypothesis,
    oracle: Oracle<'a>,
    leaves: Vec<&'a Plane>,
    /// Samples that the hypothesis gets right, each with its leaf.
    confirmed: Vec<(&'a Plane, Sample)>,
    lesson: Vec<Sample>,
    clusters: usize,
}

impl Prober {
    /// A prober that has asked nothing.
    pub fn new(space: Space) -> Prober {
        let flags = vec![false; space.integer_inputs.len()];
        Prober {
            space,
            flags,
            rng: Rng::with_seed(0),
            known: IndexSet::default(),
            grain: Number::ratio(1, 128),
            is_frugal: false,
        }
    }

    /// The same prober, but it keeps these `inputs` at 0 or 1.
    pub fn with_flags(mut self, inputs: impl IntoIterator<Item = usize>) -> Prober {
        inputs.into_iter().for_each(|input| self.flags[input] = true);
        self
    }

    /// The same prober for an oracle that takes longer than the learner: it asks fewer points a round, and
    /// no more once it has a few counterexamples.
    pub fn frugal(self) -> Prober {
        Prober { is_frugal: true, ..self }
    }

    /// The same prober, with other random choices.
    pub fn with_seed(self, seed: u64) -> Prober {
        Prober { rng: Rng::with_seed(seed), ..self }
    }

    /// Samples to learn from, among them some that `hypothesis` gets wrong; or none, if every probe
    /// bears it out. Probes are random at several scales, and on and beside its guards.
    pub fn probe(&mut self, hypothesis: &Hypothesis, oracle: Oracle) -> Vec<Sample> {
        let (per_input, enough) = if self.is_frugal { (8, FRUGAL_FAULTS) } else { (32, usize::MAX) };
        let count = per_input * (self.space.integer_inputs.len() + 4);
        let mut points: Vec<Point> = (0..count).map(|_| self.random_point()).collect();
        let anchors =
            points.iter().cloned().chain(self.known.iter().rev().take(4 * count).cloned()).collect();
        self.straddle(hypothesis, anchors, &mut points);
        self.rng.shuffle(&mut points);
        let mut round = Round::new(self, hypothesis, oracle);
        let wrong = points.into_iter().filter_map(|point| round.refute(point)).take(enough).collect();
        round.teach(wrong)
    }

    /// `counterexample`, which was found by other means, with the samples that show why it is one.
    pub fn explain(
        &mut self,
        hypothesis: &Hypothesis,
        counterexample: Sample,
        oracle: Oracle,
    ) -> Vec<Sample> {
        let scales = SCALES.iter().cycle().take(8 * (self.space.integer_inputs.len() + 4));
        let mut points: Vec<Point> =
            scales.map(|&scale| self.near(&counterexample.point, scale, &Number::ONE)).collect();
        points.extend(self.known.iter().rev().take(256).cloned());
        let mut round = Round::new(self, hypothesis, oracle);
        let mut wrong = vec![counterexample.clone()];
        wrong.extend(points.into_iter().filter_map(|point| round.refute(point)).take(8));
        round.prober.known.insert(counterexample.point.clone());
        round.lesson.push(counterexample);
        round.teach(wrong)
    }

    fn random_point(&mut self) -> Point {
        let scale = SCALES[self.rng.usize(..SCALES.len())];
        let centre = match self.known.len() {
            count if count > 0 && self.rng.bool() => {
                self.known[self.rng.usize(..count)].iter().map(Number::floor).collect()
            }
            _ => vec![Number::ZERO; self.space.integer_inputs.len()],
        };
        self.near(&centre, scale, &Number::ONE)
    }

    /// A point up to `reach` steps from `centre` along each input; on a rational one a step is `step`.
    fn near(&mut self, centre: &[Number], reach: i64, step: &Number) -> Point {
        // Where most moves leave the domain or a thin region, one that changes few inputs may not.
        let share = if self.rng.u8(..4) == 0 { 2.0 / centre.len() as f64 } else { 1.0 };
        let moved = centre.iter().enumerate().map(|(input, value)| {
            let steps = if self.rng.f64() < share { self.rng.i64(-reach..=reach) } else { 0 };
            match (self.flags[input], self.space.integer_inputs[input]) {
                (true, _) if steps > 0 => Number::ONE - value,
                (true, _) => value.clone(),
                (false, true) => value + Number::from(steps),
                (false, false) => value + Number::from(steps) * step,
            }
        });
        moved.collect()
    }

    /// Adds points on and beside each guard of `node`, made from the `anchors` that reach it.
    fn straddle(&mut self, node: &Hypothesis, mut anchors: Vec<Point>, points: &mut Vec<Point>) {
        let Decision::Branch { test, then, otherwise } = node else { return };
        self.rng.shuffle(&mut anchors);
        for literal in test {
            for anchor in anchors.iter().take(2 * self.space.integer_inputs.len() + 8) {
                let (reach, on_grid) = (SCALES[self.rng.usize(..3)], anchor.iter().map(Number::floor));
                let anchor = self.near(&on_grid.collect::<Point>(), reach, &Number::ONE);
                points.extend(self.across(&literal.guard, anchor));
            }
        }
        let passes =
            |point: &Point| test.iter().all(|literal| literal.guard.holds(point) == literal.positive);
        let (inside, outside) = anchors.into_iter().partition(passes);
        self.straddle(then, inside, points);
        self.straddle(otherwise, outside, points);
    }

    /// `point` moved along one input to where `guard` changes, and a step to either side.
    fn across(&mut self, guard: &Guard, point: Point) -> Vec<Point> {
        let Some((input, factor)) = self.rng.choice(guard.form.terms()) else { return Vec::new() };
        let border = &point[*input] - guard.form.at(&point) / factor;
        let (border, step) = match self.space.integer_inputs[*input] {
            true => (border.floor(), Number::ONE),
            false => (border, self.grain.clone()),
        };
        let at = |value| [&point[..*input], &[value], &point[input + 1..]].concat();
        vec![at(&border - &step), at(&border + &step), at(border)]
    }

    /// A point about halfway from `from` to `to`, unless they are neighbours.
    fn halfway(&mut self, from: &[Number], to: &[Number]) -> Option<Point> {
        let two = Number::from(2);
        let differing: Vec<usize> = (0..from.len()).filter(|&input| from[input] != to[input]).collect();
        let mut middle = from.to_vec();
        for (place, &input) in differing.iter().enumerate() {
            let (gap, mean) = ((&from[input] - &to[input]).abs(), (&from[input] + &to[input]) / &two);
            // Only the last input to differ leaves the integers.
            let is_fine = differing.len() == 1 && !self.space.integer_inputs[input] && gap > self.grain;
            if gap >= two {
                middle[input] = mean.floor();
            } else if is_fine {
                middle[input] = mean;
            } else if place % 2 == 1 {
                middle[input] = to[input].clone();
            }
        }
        (middle != from).then_some(middle)
    }
}

impl<'a> Round<'a> {
    fn new(prober: &'a mut Prober, hypothesis: &'a Hypothesis, oracle: Oracle<'a>) -> Round<'a> {
        let (leaves, confirmed, lesson) = (hypothesis.leaves(), Vec::new(), Vec::new());
        Round { prober, hypothesis, oracle, leaves, confirmed, lesson, clusters: 0 }
    }

    fn ask(&mut self, point: Point) -> Option<Sample> {
        let mut flags = point.iter().zip(&self.prober.flags).filter(|(_, is_flag)| **is_flag);
        let is_in_domain = flags.all(|(value, _)| value.is_zero() || value.is_one());
        Some(Sample { outputs: is_in_domain.then(|| (self.oracle)(&point))??, point })
    }

    /// The sample at `point`, if the hypothesis is wrong there.
    fn refute(&mut self, point: Point) -> Option<Sample> {
        let sample = self.ask(point)?;
        let leaf = self.hypothesis.leaf(|guard| guard.holds(&sample.point));
        if !self.prober.space.is_right(leaf, &sample) {
            return Some(sample);
        }
        self.confirmed.push((leaf, sample));
        None
    }

    fn is_on_a_leaf(&self, sample: &Sample) -> bool {
        self.leaves.iter().any(|leaf| self.prober.space.is_right(leaf, sample))
    }

    fn hand_out(&mut self, sample: Sample) {
        if self.prober.known.insert(sample.point.clone()) {
            self.lesson.push(sample);
        }
    }

    /// A counterexample on no leaf calls for a new plane; one on the wrong leaf, for a better guard.
    fn teach(mut self, wrong: Vec<Sample>) -> Vec<Sample> {
        let (misled, strange): (Vec<_>, Vec<_>) =
            wrong.into_iter().partition(|sample| self.is_on_a_leaf(sample));
        strange.into_iter().for_each(|sample| self.cluster(sample));
        for sample in misled.into_iter().take(BISECTIONS) {
            self.bisect(&sample);
            self.hand_out(sample);
        }
        if self.lesson.is_empty() && self.prober.grain.to_f64() > 1e-60 {
            self.prober.grain = &self.prober.grain / Number::from(16);
        }
        self.lesson
    }

    /// Hands out `seed` with enough neighbours on no leaf that their plane shows at once.
    fn cluster(&mut self, seed: Sample) {
        if self.clusters == CLUSTERS {
            return;
        }
        self.clusters += 1;
        let wanted = 2 * seed.point.len() + 4;
        let (mut members, mut borders) = (vec![seed.point.clone()], 0);
        self.hand_out(seed);
        for attempt in 0..16 * wanted {
            // A region that whole steps miss may be thinner than they are.
            let step = if attempt < 8 * wanted { Number::ONE } else { self.prober.grain.clone() };
            let centre = &members[self.prober.rng.usize(..members.len().min(1 + attempt / wanted))];
            let point = self.prober.near(centre, if wanted < 10 { 2 } else { 1 }, &step);
            let Some(sample) = self.ask(point).filter(|sample| !members.contains(&sample.point)) else {
                continue;
            };
            if !self.is_on_a_leaf(&sample) {
                members.push(sample.point.clone());
                self.hand_out(sample);
            } else if borders < wanted {
                borders += 1;
                self.hand_out(sample);
            }
            if members.len() == wanted {
                break;
            }
        }
    }

    /// Hands out two neighbours across the true border of the leaf that was chosen for `wrong`.
    fn bisect(&mut self, wrong: &Sample) {
        let leaf = self.hypothesis.leaf(|guard| guard.holds(&wrong.point));
        let own = self.confirmed.iter().filter(|(chosen, _)| std::ptr::eq(*chosen, leaf));
        let Some((_, right)) = self.prober.rng.choice(own.collect::<Vec<_>>()) else { return };
        let (mut inside, mut outside) = (right.clone(), wrong.clone());
        while let Some(middle) =
            self.prober.halfway(&inside.point, &outside.point).and_then(|point| self.ask(point))
        {
            let side = if self.prober.space.is_right(leaf, &middle) { &mut inside } else { &mut outside };
            *side = middle;
        }
        self.hand_out(inside);
        if self.is_on_a_leaf(&outside) { self.hand_out(outside) } else { self.cluster(outside) }
    }
}
