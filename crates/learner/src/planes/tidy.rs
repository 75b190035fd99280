//! Simpler planes for a finished cover. Only now is it known which rows each plane must answer for.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::{Leaf, OVERHEAD, band, cost, exact, is_whole, uncovered};
use crate::Plane;
use crate::cloud::Cloud;
use crate::effort::Effort;

/// The most planes that are tried pair by pair.
const FEW_PLANES: usize = 32;

/// Joins planes that are slices of one, such as those for the two values of a flag.
pub(super) fn merge(
    cloud: &Cloud,
    leaves: &mut Vec<Leaf>,
    is_free: &dyn Fn(&Leaf) -> bool,
    effort: &mut Effort,
) {
    let rank = |rows: &FixedBitSet| exact::spanning(cloud, &rows.ones().collect_vec()).len();
    let (full_rank, mut next) = (rank(&cloud.rows), 0);
    while next < leaves.len() && leaves.len() <= FEW_PLANES && !effort.is_cancelled() {
        let slice = &leaves[next];
        let is_slice = is_free(slice)
            && slice.is_borne_out(cloud)
            && rank(&own_rows(cloud, leaves, &[next])) < full_rank;
        let mut partners =
            (0..leaves.len()).filter(|&other| is_slice && other != next && is_free(&leaves[other]));
        let merged = partners.find_map(|other| {
            let (rows, budget) =
                (own_rows(cloud, leaves, &[next, other]), cost(&slice.plane) + cost(&leaves[other].plane));
            let options = refits(cloud, &slice.plane, &rows, effort).into_iter().map(|plane| vec![plane]);
            Some((other, cheapest(cloud, options, &rows, budget - OVERHEAD)?))
        });
        let Some((other, merged)) = merged else {
            next += 1;
            continue;
        };
        leaves.remove(next.max(other));
        leaves.remove(next.min(other));
        leaves.extend(merged);
        next -= usize::from(other < next);
    }
}

/// Replaces each plane by the simplest that can be found for the rows that need it.
pub(super) fn simplify(
    cloud: &Cloud,
    leaves: &mut Vec<Leaf>,
    is_free: &dyn Fn(&Leaf) -> bool,
    effort: &mut Effort,
) {
    for position in (0..leaves.len()).rev() {
        let leaf = &leaves[position];
        let is_special_case = leaf.plane.terms().is_empty() && !leaf.is_borne_out(cloud);
        if !is_free(leaf) || is_special_case || effort.is_cancelled() {
            continue;
        }
        let rows = own_rows(cloud, leaves, &[position]);
        // Any two parallel slabs lie on one plane, though it may be a steep and senseless one.
        let outputs = rows.ones().map(|row| cloud.number(row, cloud.inputs() + 1)).unique().take(3);
        let steps = Some(outputs.map(Plane::constant).collect_vec()).filter(|steps| steps.len() < 3);
        let options = refits(cloud, &leaf.plane, &rows, effort).into_iter().map(|plane| vec![plane]);
        if let Some(simpler) = cheapest(cloud, options.chain(steps), &rows, cost(&leaf.plane)) {
            leaves.splice(position..=position, simpler);
        }
    }
}

/// The rows that only the leaves at `positions` cover.
fn own_rows(cloud: &Cloud, leaves: &[Leaf], positions: &[usize]) -> FixedBitSet {
    let others = leaves.iter().enumerate().filter(|(position, _)| !positions.contains(position));
    &uncovered(cloud, others.map(|(_, leaf)| leaf)) ^ &uncovered(cloud, leaves)
}

/// Planes that may pass through `rows`, and need no more rounding than `old` does.
fn refits(cloud: &Cloud, old: &Plane, rows: &FixedBitSet, effort: &mut Effort) -> Vec<Plane> {
    let rows = effort.some_of(rows.ones(), usize::MAX);
    let mut planes = exact::alternatives(cloud, &rows, effort);
    let is_rounded = !cloud.space.integer_output || !is_whole(cloud, old);
    planes.extend(is_rounded.then(|| band::simplest(cloud, &rows, effort)).flatten());
    planes.retain(|plane| is_whole(cloud, plane) || !is_whole(cloud, old));
    planes
}

/// The cheapest of `options` that covers `rows`, if it takes fewer bits than `budget`.
fn cheapest(
    cloud: &Cloud,
    options: impl Iterator<Item = Vec<Plane>>,
    rows: &FixedBitSet,
    budget: f64,
) -> Option<Vec<Leaf>> {
    let price = |planes: &[Plane]| planes.iter().map(|plane| cost(plane) + OVERHEAD).sum::<f64>() - OVERHEAD;
    let affordable =
        options.filter(|planes| price(planes) < budget).sorted_by(|a, b| price(a).total_cmp(&price(b)));
    let mut covers =
        affordable.map(|planes| planes.into_iter().map(|plane| Leaf::new(cloud, plane)).collect_vec());
    covers.find(|leaves| uncovered(cloud, leaves).is_disjoint(rows))
}
