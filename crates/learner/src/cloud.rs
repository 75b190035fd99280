//! The samples as points in space: exact, as floats to measure with, and as residues to solve with.

use std::cmp::Ordering;
use std::hash::BuildHasher;

use alchemist_term::Number;
use fixedbitset::FixedBitSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::basis::Residue;
use crate::{Guard, Plane, Sample, Space};

/// A bound on the relative error of a short sum of float products, with much to spare.
pub(crate) const ROUNDING: f64 = 1e-12;

/// A row has a column for each input, then one that is always 1, then one for the output.
#[derive(Debug, Clone)]
pub(crate) struct Cloud {
    pub space: Space,
    pub samples: Vec<Sample>,
    /// The rows that count: all but those whose point comes again later.
    pub rows: FixedBitSet,
    floats: Vec<f64>,
    residues: Vec<Residue>,
    /// The least and the greatest value of a leaf that may be right.
    hulls: Vec<[f64; 2]>,
    /// The largest magnitude in each row's inputs.
    magnitudes: Vec<f64>,
    last_row_at: FxHashMap<u64, usize>,
}

/// A number too large or too small to multiply safely becomes NaN, which settles no comparison.
pub(crate) fn float(number: &Number) -> f64 {
    let float = number.to_f64();
    if number.is_zero() || (1e-100..1e100).contains(&float.abs()) { float } else { f64::NAN }
}

impl Cloud {
    pub fn new(space: Space) -> Cloud {
        let (samples, rows, floats, residues, hulls, magnitudes, last_row_at) = Default::default();
        Cloud { space, samples, rows, floats, residues, hulls, magnitudes, last_row_at }
    }

    pub fn inputs(&self) -> usize {
        self.space.integer_inputs.len()
    }

    pub fn extend(&mut self, samples: impl IntoIterator<Item = Sample>) {
        let known = self.samples.len();
        self.samples.extend(samples);
        self.rows.grow(self.samples.len());
        self.rows.insert_range(known..);
    }

    /// Takes in the samples added since the last call, which geometry needs and hints do not. A row
    /// replaces an earlier one at its point; those that allow fewer outputs for it are returned.
    pub fn measure(&mut self) -> Vec<usize> {
        let mut narrowed = Vec::new();
        for row in self.hulls.len()..self.samples.len() {
            let earlier = self.last_row_at.insert(FxBuildHasher.hash_one(&self.samples[row].point), row);
            if let Some(earlier) = earlier.filter(|&it| self.samples[it].point == self.samples[row].point) {
                self.rows.remove(earlier);
                if let Some(both) = self.samples[row].outputs.intersection(&self.samples[earlier].outputs) {
                    self.samples[row].outputs = both;
                    narrowed.push(row);
                }
            }
            let Sample { point, outputs } = &self.samples[row];
            let last = [Number::ONE, outputs.representative(self.space.integer_output)];
            self.floats.extend(point.iter().chain(&last).map(float));
            self.residues.extend(point.iter().chain(&last).map(Residue::of));
            self.magnitudes.push(point.iter().map(|value| float(value).abs()).sum());
            let (low, high) = outputs.hull();
            let rounded_away = if self.space.integer_output { 1.0 } else { 0.0 };
            self.hulls.push([
                low.map_or(f64::NEG_INFINITY, float),
                high.map_or(f64::INFINITY, float) + rounded_away,
            ]);
        }
        narrowed
    }

    #[inline]
    pub fn floats(&self, row: usize) -> &[f64] {
        let width = self.inputs() + 2;
        &self.floats[row * width..][..width]
    }

    #[inline]
    pub fn residue(&self, row: usize, column: usize) -> Residue {
        self.residues[row * (self.inputs() + 2) + column]
    }

    pub fn number(&self, row: usize, column: usize) -> Number {
        match column.cmp(&self.inputs()) {
            Ordering::Less => self.samples[row].point[column].clone(),
            Ordering::Equal => Number::ONE,
            Ordering::Greater => self.samples[row].outputs.representative(self.space.integer_output),
        }
    }

    #[inline]
    pub fn hull(&self, row: usize) -> [f64; 2] {
        self.hulls[row]
    }

    /// Whether the leaves that are right at `row` fill a bounded band.
    #[inline]
    pub fn is_banded(&self, row: usize) -> bool {
        let [low, high] = self.hulls[row];
        low < high && (high - low).is_finite()
    }

    /// Whether `row` has a band because a rational output is known only roughly.
    pub fn is_rounded(&self, row: usize) -> bool {
        !self.space.integer_output && self.is_banded(row)
    }

    /// The mean and the standard deviation of each column over `rows`; the latter is never 0.
    pub fn spread(&self, rows: &[usize]) -> Vec<(f64, f64)> {
        let of_column = |column: usize| {
            let values = rows.iter().map(|&row| self.floats(row)[column]);
            let first = values.clone().next().unwrap_or(0.0);
            let mean = first + values.clone().map(|value| value - first).sum::<f64>() / rows.len() as f64;
            let variance = values.map(|value| (value - mean).powi(2)).sum::<f64>() / rows.len() as f64;
            (mean, if variance > 0.0 { variance.sqrt() } else { 1.0 })
        };
        (0..self.inputs() + 2).map(of_column).collect()
    }

    /// The inputs of `row` in standard deviations from their means, then 1.
    pub fn standardised(&self, row: usize, spread: &[(f64, f64)]) -> impl Iterator<Item = f64> {
        let inputs = self.floats(row).iter().zip(spread).take(self.inputs());
        inputs.map(|(value, (mean, deviation))| (value - mean) / deviation).chain([1.0])
    }

    /// For each row, two floats that the value of `form` lies between. Exact arithmetic is then
    /// needed only for close calls.
    pub fn enclosure(&self, form: &Plane) -> impl Fn(usize) -> [f64; 2] {
        let terms: Vec<_> = form.terms().iter().map(|(input, factor)| (*input, float(factor))).collect();
        let weight: f64 = terms.iter().map(|(_, factor)| factor.abs()).sum();
        let constant = float(&form.constant);
        move |row| {
            let value = constant + dot(&terms, self.floats(row));
            let error = ROUNDING * (constant.abs() + weight * self.magnitudes[row]);
            [value - error, value + error]
        }
    }

    /// The rows where `guard` holds.
    pub fn holding(&self, guard: &Guard) -> FixedBitSet {
        let enclosure = self.enclosure(&guard.form);
        self.select(|row| match enclosure(row) {
            [low, _] if low > 0.0 => false,
            [_, high] if high < 0.0 => guard.relation.admits(Ordering::Less),
            _ => guard.holds(&self.samples[row].point),
        })
    }

    /// The rows where `leaf` is right.
    pub fn covered(&self, leaf: &Plane) -> FixedBitSet {
        let enclosure = self.enclosure(leaf);
        self.select(|row| {
            let ([low, high], [least, most]) = (enclosure(row), self.hulls[row]);
            let misses = high < least - ROUNDING * least.abs() || low > most + ROUNDING * most.abs();
            !misses && self.space.is_right(leaf, &self.samples[row])
        })
    }

    fn select(&self, test: impl Fn(usize) -> bool) -> FixedBitSet {
        let mut rows = FixedBitSet::with_capacity(self.samples.len());
        (0..self.samples.len()).filter(|&row| test(row)).for_each(|row| rows.insert(row));
        rows
    }

    /// The greatest value of `form` on `rows`.
    pub fn maximum(&self, form: &Plane, rows: &FixedBitSet) -> Option<Number> {
        let enclosure = self.enclosure(form);
        let reached = rows.ones().map(|row| enclosure(row)[0]).fold(f64::NEG_INFINITY, f64::max);
        let close =
            rows.ones().filter(|&row| enclosure(row)[1].partial_cmp(&reached) != Some(Ordering::Less));
        close.map(|row| form.at(&self.samples[row].point)).max()
    }
}

#[inline]
pub(crate) fn dot(terms: &[(usize, f64)], point: &[f64]) -> f64 {
    terms.iter().map(|&(input, factor)| factor * point[input]).sum()
}
