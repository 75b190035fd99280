//! Planes that pass exactly through points.
//!
//! The paper tries every subset of a point's neighbours. Here a basis grows through them, nearest
//! first and modulo a prime, and a plane is worked out only once a further point lies on it.

use alchemist_term::{Number, Relation};
use itertools::Itertools;

use crate::basis::{Basis, Growth, Residue};
use crate::cloud::Cloud;
use crate::effort::Effort;
use crate::{Guard, Plane};

/// A search for the multiples of `columns` that sum to the column `target`.
struct System<'a> {
    cloud: &'a Cloud,
    columns: &'a [usize],
    target: usize,
    basis: Basis<Residue>,
    /// The rows that made the basis.
    rows: Vec<usize>,
}

impl<'a> System<'a> {
    fn new(cloud: &'a Cloud, columns: &'a [usize], target: usize) -> System<'a> {
        System { cloud, columns, target, basis: Basis::default(), rows: Vec::new() }
    }

    fn insert(&mut self, row: usize) -> Growth {
        let columns = self.columns.iter().chain([&self.target]);
        let growth = self.basis.insert(columns.map(|&column| self.cloud.residue(row, column)));
        if growth == Growth::Independent {
            self.rows.push(row);
        }
        growth
    }

    fn admits(&mut self, rows: &[usize]) -> bool {
        rows.iter().all(|&row| self.insert(row) != Growth::Contradicted)
    }

    /// The solution, if its numbers are short enough to be read from their residues.
    fn short_plane(&self) -> Option<Plane> {
        let factors = self.basis.solve(self.columns.len()).into_iter().map(Residue::fraction);
        Some(self.plane_with(factors.collect::<Option<_>>()?))
    }

    fn plane(&self) -> Plane {
        // A long number can have a short residue, as 2^64 has.
        let passes = |plane: &Plane, row: usize| {
            plane.at(&self.cloud.samples[row].point) == self.cloud.number(row, self.target)
        };
        self.short_plane().filter(|plane| self.rows.iter().all(|&row| passes(plane, row))).unwrap_or_else(
            || {
                let mut basis = Basis::default();
                for &row in &self.rows {
                    let columns = self.columns.iter().chain([&self.target]);
                    basis.insert(columns.map(|&column| self.cloud.number(row, column)));
                }
                self.plane_with(basis.solve(self.columns.len()))
            },
        )
    }

    fn plane_with(&self, factors: Vec<Number>) -> Plane {
        let one = self.cloud.inputs();
        let plane = Plane::new(self.columns.iter().copied().zip(factors), Number::ZERO);
        plane.substitute(one, &Plane::constant(Number::ONE))
    }
}

/// Planes over `columns` through the first of `near` and its neighbours. Farther rows are drawn in
/// until the basis has `rank` rows. A plane needs a witness beyond its basis, unless `is_scarce`.
pub(super) fn through(
    cloud: &Cloud,
    near: &[usize],
    columns: &[usize],
    rank: usize,
    is_scarce: bool,
    effort: &mut Effort,
) -> Vec<Plane> {
    let mut system = System::new(cloud, columns, cloud.inputs() + 1);
    let (window, rest) = near.split_at(near.len().min(2 * columns.len() + 2));
    let witnesses = window.iter().filter(|&&row| system.insert(row) == Growth::Implied).count();
    effort.work += 4 * window.len() * columns.len() * (columns.len() + 16);
    if witnesses == 0 {
        return system.short_plane().filter(|_| is_scarce).into_iter().collect();
    }
    let mut planes = vec![system.plane()];
    let local = system.rows.len();
    for &row in rest {
        if system.rows.len() < rank {
            system.insert(row);
        }
    }
    if system.rows.len() > local {
        planes.push(system.plane());
    }
    planes
}

/// As few of `rows` as span the same space.
pub(super) fn spanning(cloud: &Cloud, rows: &[usize]) -> Vec<usize> {
    let columns: Vec<usize> = (0..=cloud.inputs()).collect();
    let mut system = System::new(cloud, &columns, cloud.inputs());
    for &row in rows {
        if system.rows.len() < columns.len() {
            system.insert(row);
        }
    }
    system.rows
}

/// The plane through `rows`; or several, if these lie in a region of lower dimension and so leave a
/// choice. Each order of the columns gives the plane that uses the first ones.
pub(super) fn alternatives(cloud: &Cloud, rows: &[usize], effort: &mut Effort) -> Vec<Plane> {
    let (inputs, all) = (cloud.inputs(), Vec::from_iter(0..=cloud.inputs()));
    let mut whole = System::new(cloud, &all, inputs + 1);
    if !whole.admits(&rows[..rows.len().min(4 * all.len())]) {
        return Vec::new();
    }
    let rows = spanning(cloud, rows);
    let solve = |attempt: usize| {
        let mut columns = effort.some_of(0..=inputs, usize::MAX);
        columns.sort_by_key(|&column| column != attempt % all.len());
        let mut system = System::new(cloud, &columns, inputs + 1);
        system.admits(&rows).then(|| system.short_plane())?
    };
    (0..if rows.len() < all.len() { 4 * all.len() } else { 1 }).filter_map(solve).unique().collect()
}

/// The short equations that the inputs of all `rows` satisfy.
pub(crate) fn equations(cloud: &Cloud, rows: &[usize]) -> Vec<Guard> {
    let (rows, mut free) = (spanning(cloud, rows), vec![cloud.inputs()]);
    let mut equations = Vec::new();
    for input in (0..cloud.inputs()).filter(|_| rows.len() <= cloud.inputs()) {
        let mut system = System::new(cloud, &free, input);
        if system.admits(&rows) {
            let form = system.short_plane().map(|value| &Plane::variable(input) - &value);
            equations.extend(form.map(|form| Guard { form, relation: Relation::Eq }));
        } else {
            free.push(input);
        }
    }
    equations
}
