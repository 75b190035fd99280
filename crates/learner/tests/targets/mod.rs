//! Seeded random targets, and ways to measure how well they are recovered.

use alchemist_learner::{
    Decision, Guard, Hypothesis, Learner, Literal, NoHints, Number, Outputs, Plane, Prober, Relation, Sample,
    Space, fit,
};
use fastrand::Rng;

/// A family of guarded affine functions.
#[derive(Debug, Clone, Copy)]
pub struct Family {
    pub inputs: usize,
    pub pieces: usize,
    /// The number of different leaves; fewer than `pieces` makes some repeat.
    pub planes: usize,
    /// The most inputs that a guard reads, and its largest coefficient.
    pub guards: (usize, i64),
    pub rational: bool,
}

impl Family {
    pub fn new(inputs: usize, pieces: usize) -> Family {
        Family { inputs, pieces, planes: pieces, guards: (3, 3), rational: false }
    }

    pub fn space(&self) -> Space {
        if self.rational { Space::rationals(self.inputs) } else { Space::integers(self.inputs) }
    }

    pub fn target(&self, rng: &mut Rng) -> Hypothesis {
        let mut number =
            |size: i64| Number::ratio(rng.i64(-size..=size), if self.rational { rng.i64(1..=5) } else { 1 });
        let mut plane =
            || Plane::new((0..self.inputs).map(|input| (input, number(9))).collect::<Vec<_>>(), number(50));
        let planes: Vec<Plane> = (0..self.planes).map(|_| plane()).collect();
        self.tree(self.pieces, points(self.inputs, 2000, rng), &mut planes.iter().cycle(), rng)
    }

    fn tree<'a>(
        &self,
        pieces: usize,
        points: Vec<Vec<Number>>,
        planes: &mut impl Iterator<Item = &'a Plane>,
        rng: &mut Rng,
    ) -> Hypothesis {
        if pieces == 1 {
            return Decision::Leaf(planes.next().unwrap().clone());
        }
        let (support, bound) = self.guards;
        let read = rng.choose_multiple(0..self.inputs, support);
        let read = &read[..if support > 3 { read.len() } else { rng.usize(1..=read.len()) }];
        let terms =
            read.iter().map(|&input| (input, Number::from(rng.i64(1..=bound) * [1, -1][rng.usize(..2)])));
        let form = Plane::new(terms, Number::ZERO);
        let mut values: Vec<Number> = points.iter().map(|point| form.at(point)).collect();
        values.sort();
        let guard = Guard {
            form: form.shifted(&-&values[values.len() * rng.usize(30..70) / 100]),
            relation: Relation::Le,
        };
        let (inside, outside) = points.into_iter().partition(|point| guard.holds(point));
        let then = self.tree(pieces / 2, inside, planes, rng);
        Decision::branch(
            vec![Literal { guard, positive: true }],
            then,
            self.tree(pieces - pieces / 2, outside, planes, rng),
        )
    }
}

pub fn points(inputs: usize, count: usize, rng: &mut Rng) -> Vec<Vec<Number>> {
    (0..count).map(|_| (0..inputs).map(|_| rng.i64(-100..=100).into()).collect()).collect()
}

pub type Target<'a> = &'a dyn Fn(&[Number]) -> Number;

pub fn samples(target: Target, points: Vec<Vec<Number>>) -> Vec<Sample> {
    points.into_iter().map(|point| Sample { outputs: Outputs::exactly(target(&point)), point }).collect()
}

/// The share of fresh points on which `hypothesis` agrees with `target`.
pub fn accuracy(space: &Space, hypothesis: &Hypothesis, target: Target, rng: &mut Rng) -> f64 {
    let fresh = samples(target, points(space.integer_inputs.len(), 2000, rng));
    fresh.iter().filter(|sample| space.accepts(hypothesis, sample)).count() as f64 / 2000.0
}

/// What `fit` makes of `samples`, all of which it must get right.
pub fn fitted(space: &Space, samples: &[Sample]) -> Hypothesis {
    let hypothesis = fit(space.clone(), samples.to_vec());
    assert_eq!(samples.iter().find(|sample| !space.accepts(&hypothesis, sample)), None);
    hypothesis
}

/// The first hypothesis that three rounds of probes bear out, and the rounds that it took.
pub fn probed(space: &Space, target: Target) -> (Hypothesis, usize) {
    let (mut learner, mut prober) = (Learner::new(space.clone()), Prober::new(space.clone()));
    for round in 1..=60 {
        let hypothesis = learner.hypothesis(&NoHints);
        assert!(learner.samples().iter().all(|sample| space.accepts(&hypothesis, sample)));
        let probe = || prober.probe(&hypothesis, &mut |point| Some(Outputs::exactly(target(point))));
        match std::iter::repeat_with(probe).take(3).find(|lesson| !lesson.is_empty()) {
            Some(lesson) => learner.extend(lesson),
            None => return (hypothesis, round),
        }
    }
    (learner.hypothesis(&NoHints), usize::MAX)
}
