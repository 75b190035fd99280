//! `Number` against `BigRational`, above all where machine words run out.

use alchemist_term::Number;
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};
use proptest::prelude::*;

fn integer() -> impl Strategy<Value = BigInt> {
    let near_power = (prop::sample::select(&[31u32, 32, 62, 63, 63, 64, 127][..]), -2..=2, any::<bool>())
        .prop_map(|(bits, offset, negative)| (BigInt::from(if negative { -1 } else { 1 }) << bits) + offset);
    prop_oneof![(-6..=6).prop_map(BigInt::from), any::<i64>().prop_map(BigInt::from), near_power]
}

fn rational() -> impl Strategy<Value = BigRational> {
    (integer(), prop::option::of(integer())).prop_map(|(top, bottom)| {
        BigRational::new(top, bottom.filter(|bottom| !bottom.is_zero()).unwrap_or(BigInt::one()))
    })
}

/// Equality is structural, so this also checks that `found` is in its one canonical form.
#[track_caller]
fn same(found: Number, expected: BigRational) {
    assert_eq!(found.to_big(), expected);
    assert_eq!(found, Number::from(expected));
}

proptest! {
    #![proptest_config(crate::seeded(3000))]

    #[test]
    fn arithmetic_and_order(a in rational(), b in rational()) {
        let (x, y) = (Number::from(a.clone()), Number::from(b.clone()));
        same(&x + &y, &a + &b);
        same(&x - &y, &a - &b);
        same(&x * &y, &a * &b);
        if !b.is_zero() {
            same(&x / &y, &a / &b);
        }
        assert_eq!(x.cmp(&y), a.cmp(&b));
    }

    #[test]
    fn parts_and_rounding(a in rational()) {
        let x = Number::from(a.clone());
        same(-&x, -&a);
        same(x.abs(), a.abs());
        same(x.floor(), a.floor());
        same(x.ceil(), a.ceil());
        same(x.numerator(), a.numer().clone().into());
        same(x.denominator(), a.denom().clone().into());
        assert_eq!(x.sign(), a.cmp(&BigRational::zero()));
        assert_eq!(x.to_i64(), a.numer().to_i64().filter(|_| a.is_integer()));
    }

    #[test]
    fn euclidean_division(a in integer(), b in integer()) {
        let (x, y) = (Number::from(a), Number::from(b));
        let Some((quotient, remainder)) = x.div_euclid(&y).zip(x.rem_euclid(&y)) else {
            assert!(y.is_zero());
            return Ok(());
        };
        assert!(quotient.is_integer() && !remainder.is_negative() && remainder < y.abs());
        same(x, quotient.to_big() * y.to_big() + remainder.to_big());
    }

    #[test]
    fn gcd_is_what_euclid_finds(mut a in rational(), mut b in rational()) {
        let found = Number::from(a.clone()).gcd(&b.clone().into());
        while !b.is_zero() {
            (a, b) = (b.clone(), a % b);
        }
        same(found, a.abs());
    }

    #[test]
    fn fractions_are_printed_and_read(a in rational()) {
        assert_eq!(Number::from(a.clone()).to_string(), a.to_string());
        same(a.to_string().parse().unwrap(), a);
    }

    #[test]
    fn decimals_are_read_and_printed(text in "-?[1-9][0-9]{0,20}\\.[0-9]{0,20}[1-9]|-?0\\.[0-9]{0,20}[1-9]") {
        let places = text.len() - 1 - text.find('.').unwrap();
        let exact = BigRational::new(text.replace('.', "").parse().unwrap(), BigInt::from(10).pow(places as u32));
        same(text.parse().unwrap(), exact.clone());
        assert_eq!(Number::from(exact.clone()).to_decimal(), Some(text));
        let endless = exact + BigRational::new(1.into(), 3.into());
        assert_eq!(Number::from(endless).to_decimal(), None);
    }
}

#[test]
fn other_text_is_no_number() {
    for text in ["", "-", ".", "1/0", "1/-2", "1e3", "1.2.3", "--1", "1_000", " 1"] {
        assert!(text.parse::<Number>().is_err(), "{text}");
    }
}
