//! Linear forms and comparisons mean the same after each operation.

use alchemist_term::{Comparison, Linear, Number, Relation};
use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;

const DIMENSION: usize = 3;

fn fraction() -> impl Strategy<Value = Number> {
    (-6..=6i64, 1..=3i64).prop_map(|(top, bottom)| Number::ratio(top, bottom))
}

fn number() -> impl Strategy<Value = Number> {
    prop_oneof![3 => fraction(), 1 => any::<i64>().prop_map(Number::from)]
}

fn form<S: Strategy<Value = Number>>(number: fn() -> S) -> impl Strategy<Value = Linear<usize>> {
    (vec((0..DIMENSION, number()), 0..5), number()).prop_map(|(terms, constant)| Linear::new(terms, constant))
}

fn comparison() -> impl Strategy<Value = Comparison<usize>> {
    (form(fraction), prop::sample::select(&[Relation::Le, Relation::Lt, Relation::Eq][..]))
        .prop_map(|(form, relation)| Comparison { form, relation })
}

/// The points around the origin whose coordinates are multiples of `1 / steps`.
fn grid(steps: i64) -> impl Iterator<Item = Vec<Number>> {
    (0..DIMENSION).map(|_| (-3..=3).map(move |top| Number::ratio(top, steps))).multi_cartesian_product()
}

proptest! {
    #![proptest_config(crate::seeded(400))]

    #[test]
    fn a_form_is_the_sum_of_its_terms(terms in vec((0..DIMENSION, number()), 0..6), point in vec(number(), DIMENSION)) {
        let sum = terms.iter().fold(Number::ONE, |sum, (index, factor)| sum + factor * &point[*index]);
        let form = Linear::new(terms, Number::ONE);
        assert_eq!(form.at(&point), sum);
        assert!(form.terms().is_sorted_by(|a, b| a.0 < b.0));
        assert!(form.terms().iter().all(|(_, factor)| !factor.is_zero()));
    }

    #[test]
    fn operations_act_pointwise(a in form(number), b in form(number), k in number(), point in vec(number(), DIMENSION)) {
        let (x, y) = (a.at(&point), b.at(&point));
        assert_eq!((&a + &b).at(&point), &x + &y);
        assert_eq!((&a * &k).at(&point), &x * &k);
        assert_eq!(a.plus_multiple(&k, &b).at(&point), &x + &k * &y);
        assert_eq!(&(&a - &b) + &b, a);
        let moved = [&[y], &point[1..]].concat();
        assert_eq!(a.substitute(0, &b).at(&point), a.at(&moved));
    }

    #[test]
    fn solving_makes_the_form_zero(a in form(number)) {
        let solved = a.solve_for(0).map(|value| (value.coefficient(0).is_none(), a.substitute(0, &value)));
        assert_eq!(solved, a.coefficient(0).map(|_| (true, Linear::constant(Number::ZERO))));
    }

    #[test]
    fn normalising_keeps_the_truth_and_negating_flips_it(comparison in comparison(), integral: bool) {
        let (normal, negated) = (comparison.normalised(integral), comparison.negated());
        for point in grid(if integral { 1 } else { 2 }) {
            assert_eq!(normal.holds(&point), comparison.holds(&point));
            assert!(negated.iter().all(|negated| negated.holds(&point) != comparison.holds(&point)));
        }
    }

    #[test]
    fn multiples_have_one_normal_form(comparison in comparison(), k in number(), integral: bool) {
        prop_assume!(!k.is_zero() && comparison.as_constant().is_none());
        let k = if comparison.relation == Relation::Eq { k } else { k.abs() };
        let normal = comparison.normalised(integral);
        assert_eq!(Comparison { form: &comparison.form * &k, ..comparison }.normalised(integral), normal);
        assert!(normal.as_constant() == Some(false) || normal.form.content().is_one());
        assert!(!integral || normal.relation != Relation::Lt && normal.form.constant.is_integer());
    }
}
