//! Hidden functions are recovered from their points.

mod targets;

use std::ops::Bound::{Excluded, Included, Unbounded};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use alchemist_learner::{
    Decision, Hypothesis, Learner, NoHints, Number, Outputs, Plane, Sample, Space, Teacher,
};
use fastrand::Rng;
use targets::{Family, accuracy, fitted, points, probed, samples};

fn families() -> impl Iterator<Item = Family> {
    let plain = [(1, 4), (2, 8), (5, 4), (12, 4)].map(|(inputs, pieces)| Family::new(inputs, pieces));
    let dense = [(2, 40), (5, 9)].map(|guards| Family { guards, ..Family::new(guards.0, 4) });
    let repeated = Family { planes: 3, ..Family::new(2, 5) };
    let all = plain.into_iter().chain(dense).chain([repeated]);
    all.flat_map(|family| [family, Family { rational: true, ..family }])
}

fn on_words(function: impl Fn(&[i64]) -> i64) -> impl Fn(&[Number]) -> Number {
    move |point| function(&point.iter().map(|value| value.to_i64().unwrap()).collect::<Vec<_>>()).into()
}

fn plane(factors: &[&str], constant: &str) -> Plane {
    Plane::new(factors.iter().map(|factor| factor.parse().unwrap()).enumerate(), constant.parse().unwrap())
}

fn sorted_leaves(hypothesis: &Hypothesis) -> Vec<Plane> {
    let mut leaves: Vec<Plane> = hypothesis.leaves().into_iter().cloned().collect();
    leaves.sort();
    leaves.dedup();
    leaves
}

#[test]
fn random_targets_generalise_from_samples() {
    let mut rng = Rng::with_seed(1);
    for family in families() {
        let (space, target) = (family.space(), family.target(&mut rng));
        let at = |point: &[Number]| target.at(point);
        let hypothesis = fitted(&space, &samples(&at, points(family.inputs, 1500, &mut rng)));
        assert_eq!(sorted_leaves(&hypothesis), sorted_leaves(&target), "{family:?}");
        assert!(accuracy(&space, &hypothesis, &at, &mut rng) > 0.98, "{family:?}");
    }
}

#[test]
fn random_targets_are_pinned_down_by_probes() {
    let mut rng = Rng::with_seed(2);
    for family in families() {
        let (space, target) = (family.space(), family.target(&mut rng));
        let at = |point: &[Number]| target.at(point);
        let (hypothesis, rounds) = probed(&space, &at);
        assert!(rounds <= 25, "{family:?} took {rounds} rounds");
        assert_eq!(accuracy(&space, &hypothesis, &at, &mut rng), 1.0, "{family:?}");
    }
}

#[test]
fn a_maximum_is_a_list_with_one_leaf_for_each_input() {
    let maximum = on_words(|point| *point.iter().max().unwrap());
    let (hypothesis, _) = probed(&Space::integers(6), &maximum);
    assert_eq!(hypothesis.leaves().len(), 6);
    assert_eq!(accuracy(&Space::integers(6), &hypothesis, &maximum, &mut Rng::with_seed(3)), 1.0);
}

#[test]
fn thin_regions_are_found() {
    let target = on_words(|point| match (point[0] + point[1], point[0] - point[1]) {
        (_, 0) => 7,
        (3, _) => point[0] + 90,
        (sum, _) => 2 * sum,
    });
    let (space, (hypothesis, _)) = (Space::integers(2), probed(&Space::integers(2), &target));
    let grid = (-30..30).flat_map(|x| (-30..30).map(move |y| vec![x.into(), y.into()])).collect();
    assert!(samples(&target, grid).iter().all(|sample| space.accepts(&hypothesis, sample)));
    assert_eq!(hypothesis.leaves().len(), 3);
}

#[test]
fn few_samples_get_the_simplest_function() {
    let fit = |rows: &[(&[i64], i64)]| {
        let samples = rows.iter().map(|(point, output)| Sample::exact(point.iter().copied(), *output));
        sorted_leaves(&fitted(&Space::integers(rows[0].0.len()), &samples.collect::<Vec<_>>()))
    };
    assert_eq!(fit(&[(&[4, 91, 17], 21), (&[30, -8, 5], 35)]), [plane(&["1", "0", "1"], "0")]);
    let maximum = fit(&[(&[11, 29], 29), (&[53, 32], 53), (&[70, 96], 96), (&[84, 13], 84)]);
    assert_eq!(maximum, [plane(&["1"], "0"), plane(&["0", "1"], "0")]);
}

#[test]
fn a_dozen_samples_show_a_minimum() {
    let (minimum, mut rng) = (on_words(|point| *point.iter().min().unwrap()), Rng::with_seed(8));
    let hypothesis = fitted(&Space::integers(3), &samples(&minimum, points(3, 12, &mut rng)));
    assert_eq!(accuracy(&Space::integers(3), &hypothesis, &minimum, &mut rng), 1.0);
}

#[test]
fn flags_constants_and_copies_among_the_inputs_do_no_harm() {
    let target = on_words(|point| if point[1] == 1 { 3 * point[0] + 50 } else { 5 * point[0] });
    let grid = (0..40)
        .flat_map(|x| [0, 1].map(|flag| [x, flag, 7, 2 * x + 1, x * x % 11].map(Number::from).to_vec()));
    let hypothesis = fitted(&Space::integers(5), &samples(&target, grid.collect()));
    assert_eq!(hypothesis.leaves().len(), 2);
    assert_eq!(hypothesis.at(&[1000, 1, 7, 2001, 1].map(Number::from)), 3050.into());
}

#[test]
fn numbers_may_be_of_any_size() {
    for huge in ["18446744073709551616".to_owned(), format!("1{}7", "0".repeat(400))] {
        let huge: Number = huge.parse().unwrap();
        let target = |point: &[Number]| if point[0] <= huge { &point[0] * &huge } else { &point[0] + &huge };
        let inputs = (-20..20).map(|offset| vec![&huge + Number::from(offset)]).collect();
        let leaves = sorted_leaves(&fitted(&Space::integers(1), &samples(&target, inputs)));
        let x = Plane::variable(0);
        assert_eq!(leaves, [x.shifted(&huge), &x * &huge]);
    }
}

#[test]
fn an_integer_output_rounds_its_leaf_down() {
    let target = on_words(|point| (point[0] + 2 * point[1]).div_euclid(7));
    let hypothesis = fitted(&Space::integers(2), &samples(&target, points(2, 300, &mut Rng::with_seed(4))));
    assert_eq!(hypothesis, Decision::Leaf(plane(&["1/7", "2/7"], "0")));
}

#[test]
fn rounded_outputs_get_the_simplest_coefficients() {
    let (truth, half_cent) = (plane(&["0.0725", "1/3"], "12.5"), Number::ratio(1, 200));
    let rounded = points(2, 200, &mut Rng::with_seed(5)).into_iter().map(|point| {
        let cents = ((truth.at(&point) + &half_cent) * Number::from(100)).floor() / Number::from(100);
        Sample { point, outputs: Outputs::within(&cents - &half_cent, &cents + &half_cent) }
    });
    assert_eq!(fitted(&Space::rationals(2), &rounded.collect::<Vec<_>>()), Decision::Leaf(truth));
}

#[test]
fn samples_may_allow_many_outputs_and_share_a_point() {
    let at = |x: i64, interval| Sample { point: vec![x.into()], outputs: Outputs(vec![interval]) };
    let above = (-9..9).map(|x| at(x, (Excluded((3 * x).into()), Unbounded)));
    let below = (-9..9).map(|x| at(x, (Unbounded, Included((3 * x + 1).into()))));
    let hypothesis = fitted(&Space::rationals(1), &above.chain(below).collect::<Vec<_>>());
    assert_eq!(hypothesis.leaves().len(), 1);
}

#[test]
fn points_with_no_pattern_are_still_fitted() {
    let noise = on_words(|point| point.iter().fold(1, |hash, value| (hash * 7919 + value * value) % 101));
    fitted(&Space::integers(3), &samples(&noise, points(3, 150, &mut Rng::with_seed(6))));
    assert_eq!(fitted(&Space::integers(0), &[Sample::exact([], 4)]).at(&[]), 4.into());
    assert_eq!(fitted(&Space::integers(2), &[]).leaves().len(), 1);
}

#[test]
fn a_cancelled_learner_does_next_to_no_work() {
    let work = |is_cancelled| {
        let mut learner = Learner::new(Space::integers(4));
        learner.cancel_on(Arc::new(AtomicBool::new(is_cancelled)));
        let product = on_words(|point| point.iter().product());
        learner.extend(samples(&product, points(4, 100, &mut Rng::with_seed(7))));
        learner.hypothesis(&NoHints);
        learner.work()
    };
    assert!(100 * work(true) < work(false));
}

/// Has no counterexample, and takes back these samples.
struct Retractor(Vec<usize>);

impl Teacher for Retractor {
    fn counterexamples(&mut self, _: &Hypothesis) -> Vec<Sample> {
        Vec::new()
    }

    fn retractions(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.0)
    }
}

#[test]
fn a_retracted_sample_no_longer_counts() {
    let mut learner = Learner::new(Space::integers(1));
    learner.extend((0..10).map(|x| Sample::exact([x], if x == 4 { 99 } else { 2 * x })));
    let mut teacher = Retractor(vec![4]);
    assert_eq!(learner.round(&mut teacher), None);
    assert_eq!(learner.round(&mut teacher).unwrap().at(&[4.into()]), 8.into());
}

#[test]
fn a_learner_that_is_out_of_work_has_nothing_accepted() {
    let mut learner = Learner::new(Space::integers(1));
    learner.extend((0..10).map(|x| Sample::exact([x], x * x)));
    learner.limit_work(0);
    assert_eq!(learner.round(&mut Retractor(Vec::new())), None);
    assert!(learner.is_out_of_work());
    learner.limit_work(usize::MAX);
    assert_eq!(learner.round(&mut Retractor(Vec::new())).unwrap().at(&[7.into()]), 49.into());
}

#[test]
fn any_small_set_of_samples_is_fitted() {
    let mut rng = Rng::with_seed(9);
    let scales = ["1", "1", "1", "1/8", "1/3", "1000003", "100000000000000000000", "1/100000000000000000000"];
    for _ in 0..200 {
        let (inputs, is_integer, reach) = (rng.usize(1..5), rng.bool(), rng.i64(1..12));
        let space = if is_integer { Space::integers(inputs) } else { Space::rationals(inputs) };
        let scale: Number = scales[rng.usize(..scales.len())].parse().unwrap();
        let number = |rng: &mut Rng| {
            let value = Number::from(rng.i64(-reach..=reach)) * &scale + Number::from(rng.i64(0..2));
            if is_integer { value.floor() } else { value }
        };
        let mut samples: Vec<Sample> = Vec::new();
        for _ in 0..rng.usize(..25) {
            let (point, low) = ((0..inputs).map(|_| number(&mut rng)).collect::<Vec<_>>(), number(&mut rng));
            let outputs = match rng.u8(..6) {
                0 => Outputs::within(low.clone(), low + number(&mut rng).abs()),
                1 => Outputs(vec![(Unbounded, Included(low))]),
                _ => Outputs::exactly(low),
            };
            if samples.iter().all(|other| other.point != point) {
                samples.push(Sample { point, outputs });
            }
        }
        fitted(&space, &samples);
    }
}
