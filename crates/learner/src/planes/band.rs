//! Planes for outputs that are known only within a band, as rounded ones are.
//!
//! Least squares gathers the rows of one piece, and linear programs find the simplest coefficients
//! that stay within all their bands.

use alchemist_term::Number;

use super::Leaf;
use crate::basis::Basis;
use crate::cloud::Cloud;
use crate::effort::Effort;
use crate::simplex::{Polytope, axis, inner};
use crate::{Plane, simple};

/// The middle of the band at `row`, and half its width.
fn band(cloud: &Cloud, row: usize) -> (f64, f64) {
    let [low, high] = cloud.hull(row);
    // An integer output rounds down, so its band lacks the upper end.
    let high = if cloud.space.integer_output { high - 1e-4 } else { high };
    ((low + high) / 2.0, (high - low) / 2.0)
}

/// How far `value` is from the middle of the band at `row`; its ends are at 1.
pub(super) fn deviation(cloud: &Cloud, row: usize, value: f64) -> f64 {
    let (middle, radius) = band(cloud, row);
    (value - middle).abs() / radius
}

/// A plane through the bands of the nearest of `near`, and of as many of `rows` as agree with them;
/// unless a `known` one passes through those already.
pub(super) fn through(
    cloud: &Cloud,
    near: &[usize],
    rows: &[usize],
    known: &[Leaf],
    effort: &mut Effort,
) -> Option<Plane> {
    let least = cloud.inputs() + 3;
    let window =
        near.iter().copied().filter(|&row| cloud.is_banded(row)).take(least + effort.rng.usize(..least));
    let mut members: Vec<usize> = window.collect();
    let within = |fit: &[f64], rows: &[usize], limit: f64| -> Vec<usize> {
        let is_close = |&row: &usize| deviation(cloud, row, inner(fit, cloud.floats(row))) <= limit;
        rows.iter().copied().filter(|&row| cloud.is_banded(row)).filter(is_close).collect()
    };
    let mut fit = least_squares(cloud, &members, effort);
    if members.len() + 1 < least || within(&fit, &members, 1.5).len() < members.len() {
        return None;
    }
    for _ in 0..32 {
        let grown = within(&fit, rows, 2.0);
        effort.work += rows.len() * 2 * least;
        if grown.len() <= members.len() {
            break;
        }
        members = grown;
        fit = least_squares(cloud, &members, effort);
    }
    let core = within(&fit, rows, 1.1);
    if known.iter().any(|leaf| core.iter().all(|&row| leaf.rows[row])) {
        return None;
    }
    // Rows of the next piece come close where the function bends: leave them out by degrees.
    [2.0, 1.3, 1.1, 1.0].into_iter().find_map(|limit| simplest(cloud, &within(&fit, rows, limit), effort))
}

/// The rows of `pool` that lie closest to its most common plane, closest first. In many dimensions
/// even the nearest neighbours are of several pieces, but trimmed least squares can sort them out.
pub(super) fn concentrated(cloud: &Cloud, pool: &[usize], effort: &mut Effort) -> Vec<usize> {
    let mut pool: Vec<usize> = pool.iter().copied().filter(|&row| band(cloud, row).1.is_finite()).collect();
    let mut kept = pool.len();
    while kept > 2 * (cloud.inputs() + 2) && !effort.is_cancelled() {
        let fit = least_squares(cloud, &pool[..kept], effort);
        pool.sort_by_cached_key(|&row| (inner(&fit, cloud.floats(row)) - band(cloud, row).0).abs().to_bits());
        effort.work += pool.len() * (cloud.inputs() + 32);
        kept -= kept.div_ceil(12);
    }
    pool
}

/// The coefficients, and last the constant, that come closest to the middles of the bands.
fn least_squares(cloud: &Cloud, rows: &[usize], effort: &mut Effort) -> Vec<f64> {
    let (inputs, spread) = (cloud.inputs(), cloud.spread(rows));
    let (level, scale) = spread[inputs + 1];
    let mut equations = vec![vec![0.0; inputs + 2]; inputs + 1];
    let (mut entries, mut total) = (Vec::new(), 0.0);
    for &row in rows {
        let (middle, radius) = band(cloud, row);
        entries.clear();
        entries.extend(cloud.standardised(row, &spread).chain([(middle - level) / scale]));
        let weight = if cloud.is_banded(row) { radius.powi(-2) } else { 1.0 };
        total += weight;
        for (equation, entry) in equations.iter_mut().zip(&entries) {
            equation.iter_mut().zip(&entries).for_each(|(sum, other)| *sum += weight * entry * other);
        }
    }
    effort.work += rows.len() * (inputs + 4).pow(2);
    let mut basis = Basis::default();
    for equation in equations {
        basis.insert(equation.into_iter().map(|sum| sum / total));
    }
    let mut fit = basis.solve(inputs + 1);
    fit[inputs] = level + fit[inputs] * scale;
    for input in 0..inputs {
        fit[input] *= scale / spread[input].1;
        fit[inputs] -= fit[input] * spread[input].0;
    }
    fit
}

/// The plane within the bands of all `rows` whose coefficients, one after another, are simplest.
pub(super) fn simplest(cloud: &Cloud, rows: &[usize], effort: &mut Effort) -> Option<Plane> {
    let rows: Vec<usize> = rows.iter().copied().filter(|&row| cloud.is_banded(row)).collect();
    let unit = band(cloud, *rows.first()?).1;
    let (inputs, spread, fit) = (cloud.inputs(), cloud.spread(&rows), least_squares(cloud, &rows, effort));
    // The unknowns are corrections to the fit in units of a band, so that all are of like size.
    let reach = 1e3 + (1e3 * spread[inputs + 1].1 / unit).min(1e6);
    let mut polytope = Polytope::new(vec![[-reach, reach]; inputs + 1]);
    for &row in &rows {
        let (middle, radius) = band(cloud, row);
        let (residual, radius) =
            (middle - inner(&fit, cloud.floats(row)), radius * (1.0 + 1e-6) + 1e-15 * middle.abs());
        for sign in [1.0, -1.0] {
            let entries = cloud.standardised(row, &spread).map(|entry| sign * entry);
            polytope.constrain(entries, (radius + sign * residual) / unit);
        }
    }
    // Each coefficient of the plane is that of the fit plus a linear function of the unknowns.
    let directions: Vec<Vec<f64>> = (0..inputs)
        .map(|input| axis(inputs + 1, input, 1.0))
        .chain([spread[..inputs].iter().map(|(mean, deviation)| -mean / deviation).chain([1.0]).collect()])
        .collect();
    let scale = |column: usize| unit / spread[column].1;
    let mut factors: Vec<Option<Number>> = vec![None; inputs + 1];
    // Coefficients that can be 0 are settled first, lest a choice for another rule that out.
    for zeros_only in [true, false] {
        for (column, direction) in directions.iter().enumerate() {
            if factors[column].is_some() {
                continue;
            }
            let backwards: Vec<f64> = direction.iter().map(|entry| -entry).collect();
            let mut end = |towards: &[f64]| {
                let vertex = polytope.maximise(towards, f64::NEG_INFINITY, effort);
                Some(fit[column] + scale(column) * inner(direction, &vertex?))
            };
            let (low, high) = (end(&backwards)?, end(direction)?);
            if zeros_only && low * high > 0.0 {
                continue;
            }
            // A slope at the very end of its range would leave the constant no room to be simple.
            let slack = 1e-15 * low.abs()
                - if column < inputs && factors[inputs].is_none() { 1e-3 * (high - low) } else { 0.0 };
            let range = [simple::exact(low - slack)?, simple::exact(high + slack)?];
            let factor = simplest_beside(factors.iter().flatten(), range);
            let settled = (factor.to_f64().max(low).min(high) - fit[column]) / scale(column);
            polytope.constrain(direction.iter().copied(), settled + 1e-9);
            polytope.constrain(backwards, 1e-9 - settled);
            factors[column] = Some(factor);
        }
    }
    let constant = factors.pop()??;
    Some(Plane::new(factors.into_iter().flatten().enumerate(), constant))
}

/// The simplest number in `range`, where the denominator of a fraction among `others` comes free:
/// beside `5/9*x` the constant is `160/9`, not `17.78`.
fn simplest_beside<'a>(others: impl Iterator<Item = &'a Number>, [low, high]: [Number; 2]) -> Number {
    let plain = simple::between(&low, &high);
    let mut fractions = others.filter(|other| !plain.is_integer() && other.to_decimal().is_none());
    let alike = fractions.find_map(|fraction| {
        let denominator = fraction.denominator();
        let numerator = simple::between(&(&low * &denominator), &(&high * &denominator));
        (numerator.is_integer() && denominator < plain.denominator()).then(|| numerator / denominator)
    });
    alike.unwrap_or(plain)
}
