//! How far a rule may be from the outputs.

use alchemist_term::Number;

use crate::Table;
use crate::cell::power_of_ten;

/// The digits of a double that a few operations leave untouched.
const SOUND_DIGITS: i32 = 12;

/// How closely a rule fits the outputs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Precision {
    Exact,
    /// The outputs are rounded to so many decimals, or to so many significant digits if that is coarser.
    Rounded {
        decimals: i32,
        significant: i32,
    },
    Within(Number),
}

impl Precision {
    /// The roundings that the outputs may show, finest first; none for fractions, which nobody has rounded. It is read
    /// from values and not from text, since spreadsheets add and drop trailing zeros.
    pub fn shown(table: &Table) -> Vec<Precision> {
        let (mut counts, mut significant, mut largest) = (Vec::new(), 1, i32::MIN / 2);
        for output in (0..table.len()).map(|row| table.output(row)).filter(|output| !output.is_zero()) {
            let Some(decimals) = decimals(output) else { return Vec::new() };
            counts.extend(Some(decimals).filter(|&decimals| decimals > 0));
            significant = significant.max(magnitude(output) + decimals);
            largest = largest.max(magnitude(output));
        }
        // A few mistyped cells do not make the others more precise.
        counts.sort_unstable();
        let strays = table.len() / 50;
        let decimals =
            counts.len().checked_sub(1 + strays.min(counts.len() / 20)).map_or(0, |place| counts[place]);
        // Outputs printed to every digit of a double carry its errors.
        let is_float = significant > SOUND_DIGITS + 2 && decimals > 0;
        let decimals = if is_float { decimals.min(SOUND_DIGITS - largest) } else { decimals };
        let is_coarser = !is_float && significant < largest + decimals;
        let digits = [Some(i32::MAX / 2), is_coarser.then_some(significant)].into_iter().flatten();
        digits.map(|significant| Precision::Rounded { decimals, significant }).collect()
    }

    /// The greatest error that is allowed at `output`.
    pub fn allowance(&self, output: &Number) -> Number {
        match self {
            Precision::Exact => Number::ZERO,
            Precision::Rounded { decimals, significant } => {
                let last_digit = if output.is_zero() {
                    -decimals
                } else {
                    (magnitude(output) - significant).max(-decimals)
                };
                power_of_ten(last_digit) / Number::from(2)
            }
            Precision::Within(tolerance) => tolerance.clone(),
        }
    }
}

/// The number of digits before the decimal point; 0 from 0.1 on, -1 from 0.01 on.
fn magnitude(number: &Number) -> i32 {
    number.to_f64().abs().log10().clamp(-400.0, 400.0).floor() as i32 + 1
}

fn decimals(number: &Number) -> Option<i32> {
    match number
        .denominator()
        .to_i64()
        .and_then(|bottom| (0..=18).find(|&places| 10i64.pow(places) % bottom == 0))
    {
        Some(places) => Some(places as i32),
        None => Some(number.to_decimal()?.split_once('.')?.1.len() as i32),
    }
}
