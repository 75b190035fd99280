//! Random inputs, at the scales that a formula cares about.

use alchemist_term::{Number, Pool, Sort, Term, Value};
use fastrand::Rng;

/// The largest magnitude of a constant in `roots`, and at least 1.
pub(crate) fn largest_constant(pool: &Pool, roots: &[Term]) -> Number {
    let constants = pool.subterms(roots).into_iter().filter_map(|term| pool.value(term)?.as_number());
    constants.map(|constant| constant.abs().ceil()).fold(Number::ONE, Number::max)
}

/// Draws points for variables of some sorts.
pub(crate) struct Points {
    sorts: Vec<Sort>,
    /// One radius serves a whole point, so that comparisons among its numbers go either way.
    radii: [i64; 3],
}

impl Points {
    pub fn new(pool: &Pool, variables: &[Term], roots: &[Term]) -> Points {
        let largest = largest_constant(pool, roots).to_i64().unwrap_or(i64::MAX).min(1 << 40);
        let sorts = variables.iter().map(|&variable| pool.sort(variable)).collect();
        Points { sorts, radii: [3, largest + 8, 4 * largest + 100] }
    }

    /// A value for each variable; unspecified for those outside arithmetic.
    pub fn draw(&self, rng: &mut Rng) -> Vec<Value> {
        let radius = self.radii[rng.usize(..self.radii.len())];
        let value = |sort: &Sort| match sort {
            Sort::Bool => rng.bool().into(),
            Sort::Int | Sort::Real => rng.i64(-radius..=radius).into(),
            _ => Value::Unspecified,
        };
        self.sorts.iter().map(value).collect()
    }
}
