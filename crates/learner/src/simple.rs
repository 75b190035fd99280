//! What makes one number or plane simpler than another.

use alchemist_term::Number;
use num_rational::BigRational;

use crate::Plane;

/// About how many bits it takes to write `number` down, as a decimal if it is one.
pub(crate) fn bits(number: &Number) -> f64 {
    let of = |size: f64| (1.0 + size.abs()).log2().min(1e4);
    let denominator = number.denominator();
    match denominator.to_i64().and_then(|bottom| (0..=18).find(|&places| 10i64.pow(places) % bottom == 0)) {
        Some(places) => of(number.to_f64() * 10f64.powi(places as i32)) + f64::from(places),
        None => of(number.numerator().to_f64()) + of(denominator.to_f64()),
    }
}

/// About how many digits `number` has, without the zeros at its end.
pub(crate) fn digits(number: &Number) -> usize {
    number.abs().to_string().trim_end_matches('0').len()
}

/// The coefficients of `plane` that are not 0, with its constant.
pub(crate) fn numbers(plane: &Plane) -> impl Iterator<Item = &Number> {
    plane.terms().iter().map(|(_, factor)| factor).chain(Some(&plane.constant).filter(|it| !it.is_zero()))
}

/// The exact value of `float`, if it is finite.
pub(crate) fn exact(float: f64) -> Option<Number> {
    BigRational::from_float(float).map(Number::from)
}

/// The number from `low` to `high` that a person would most likely have written: the roundest
/// decimal, or a fraction if that has fewer digits.
pub(crate) fn between(low: &Number, high: &Number) -> Number {
    if low >= high {
        return low.clone();
    }
    if !low.is_positive() {
        return if high.is_negative() { -between(&-high, &-low) } else { Number::ZERO };
    }
    let ten = Number::from(10);
    let mut unit = Number::ONE;
    while &unit < high {
        unit = unit * &ten;
    }
    // Halves and quarters of a power of ten are round too: 25 more so than 23.
    let fits = |unit: &Number| &((low / unit).ceil() * unit) <= high;
    let step = loop {
        let steps = [1, 2].map(|parts| &unit / Number::from(parts));
        match steps.into_iter().find(fits) {
            Some(step) => break step,
            None => unit = unit / &ten,
        }
    };
    let nearest = (((low + high) / &step - Number::ONE) / Number::from(2)).ceil() * &step;
    if nearest.is_integer() || low.ceil() <= *high {
        return if nearest.is_integer() { nearest } else { low.ceil() };
    }
    // A fraction must be much shorter to win: a gap of 1/q² holds one with denominator q by chance.
    let fraction = least_denominator(low, high);
    let denominator = fraction.denominator();
    if &denominator * &denominator * (high - low) < Number::ratio(1, 12) { fraction } else { nearest }
}

/// The fraction with the least denominator in a positive range, by continued fractions.
fn least_denominator(low: &Number, high: &Number) -> Number {
    let (mut low, mut high, mut quotients) = (low.clone(), high.clone(), Vec::new());
    while low.ceil() > high {
        let whole = low.floor();
        (low, high) = (Number::ONE / (high - &whole), Number::ONE / (low - &whole));
        quotients.push(whole);
    }
    quotients.into_iter().rfold(low.ceil(), |rest, whole| whole + Number::ONE / rest)
}

#[cfg(test)]
mod tests {
    use super::between;

    #[test]
    fn the_simplest_number_in_a_range() {
        let cases = [
            ("-3", "7", "0"),
            ("39", "41", "40"),
            ("21", "28", "25"),
            ("11", "13", "12"),
            ("-4460", "-3910", "-4000"),
            ("0.2199", "0.2202", "0.22"),
            ("0.33332", "0.33335", "1/3"),
            ("0.07249", "0.07252", "0.0725"),
            ("4.665", "4.675", "4.67"),
            ("6", "6.7", "6"),
            ("2/7", "2/7", "2/7"),
        ];
        for (low, high, simplest) in cases {
            let [low, high, simplest] = [low, high, simplest].map(|text| text.parse().unwrap());
            assert_eq!(between(&low, &high), simplest, "from {low} to {high}");
        }
    }
}
