//! About how many symbols a leaf or a guard takes to write down.

use crate::{Guard, Plane};

pub(crate) fn of_plane(plane: &Plane) -> usize {
    let monomials: usize =
        plane.terms().iter().map(|(_, factor)| if factor.abs().is_one() { 1 } else { 3 }).sum();
    let summands = plane.terms().len() + usize::from(!plane.constant.is_zero());
    (monomials + usize::from(!plane.constant.is_zero()) + usize::from(summands > 1)).max(1)
}

pub(crate) fn of_guard(guard: &Guard) -> usize {
    // Two summands stand one on each side, and need no `+`.
    let size = of_plane(&guard.form);
    if guard.form.terms().len() + usize::from(!guard.form.constant.is_zero()) == 2 { size } else { size + 2 }
}
