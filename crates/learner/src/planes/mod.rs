//! Phase 1, geometry: few planes that between them pass through all the points.

mod band;
pub(crate) mod exact;
mod search;
mod tidy;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use crate::cloud::Cloud;
use crate::effort::Effort;
use crate::{Label, Plane, Table, simple, size};

/// A plane with the rows where it is right.
#[derive(Debug, Clone)]
pub(crate) struct Leaf {
    pub plane: Plane,
    pub rows: FixedBitSet,
}

impl Leaf {
    fn new(cloud: &Cloud, plane: Plane) -> Leaf {
        Leaf { rows: cloud.covered(&plane), plane }
    }

    /// Whether it passes through two more points than it takes to define it.
    fn is_borne_out(&self, cloud: &Cloud) -> bool {
        self.rows.intersection_count(&cloud.rows) >= simple::numbers(&self.plane).count().max(1) + 2
    }
}

/// What becomes of the points that lie on no plane which others bear out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Leftovers {
    SpecialCases,
    Ignored,
}

/// The bits that a further leaf or coefficient costs beyond its digits.
const OVERHEAD: f64 = 12.0;

/// The bits that it takes to write `plane` down.
fn cost(plane: &Plane) -> f64 {
    let numbers: f64 = simple::numbers(plane).map(|number| OVERHEAD + simple::bits(number)).sum();
    // A name costs a bit too, so that a constant beats an input that never changes.
    numbers.max(OVERHEAD) + plane.terms().len() as f64
}

/// Few planes that cover all rows: some of `hinted`, and others that geometry finds. Those that
/// many points bear out are left in `learnt`, for the next round.
pub(crate) fn learn(
    cloud: &Cloud,
    hinted: Vec<Leaf>,
    learnt: &mut Vec<Leaf>,
    leftovers: Leftovers,
    effort: &mut Effort,
) -> Vec<Leaf> {
    let given: FxHashSet<Plane> = hinted.iter().map(|leaf| leaf.plane.clone()).collect();
    let mut leaves = hinted;
    leaves.append(learnt);
    let strays = uncovered(cloud, &leaves);
    let is_changed = !strays.is_clear();
    if is_changed {
        // A plane with few points may be an accident that hides part of a true one: it must compete anew.
        let (mut sure, mut doubtful) = (Vec::new(), Vec::new());
        for (leaf, own) in needed(cloud, leaves) {
            let is_sure =
                own.count_ones(..) >= 3 * (cloud.inputs() + 1) && !nearly_covers(cloud, &leaf.plane, &strays);
            if is_sure || given.contains(&leaf.plane) { &mut sure } else { &mut doubtful }.push(leaf);
        }
        sure.extend(search::cover(cloud, uncovered(cloud, &sure), doubtful, effort));
        leaves = sure;
        if leftovers == Leftovers::SpecialCases {
            leaves.extend(special_cases(cloud, uncovered(cloud, &leaves), effort));
        }
    }
    if leftovers == Leftovers::Ignored {
        leaves.retain(|leaf| leaf.is_borne_out(cloud));
        drop_shadows(cloud, &mut leaves);
    }
    let mut leaves: Vec<Leaf> = needed(cloud, leaves).into_iter().map(|(leaf, _)| leaf).collect();
    let is_free = |leaf: &Leaf| !given.contains(&leaf.plane);
    if is_changed {
        tidy::merge(cloud, &mut leaves, &is_free, effort);
        tidy::simplify(cloud, &mut leaves, &is_free, effort);
    }
    learnt.extend(leaves.iter().filter(|leaf| is_free(leaf) && leaf.is_borne_out(cloud)).cloned());
    leaves
}

pub(crate) fn uncovered<'a>(cloud: &Cloud, leaves: impl IntoIterator<Item = &'a Leaf>) -> FixedBitSet {
    let mut rows = cloud.rows.clone();
    leaves.into_iter().for_each(|leaf| rows.difference_with(&leaf.rows));
    rows
}

/// Few of `leaves` that cover what all do, each with the rows that only it covers.
fn needed(cloud: &Cloud, leaves: Vec<Leaf>) -> Vec<(Leaf, FixedBitSet)> {
    let rows = &cloud.rows ^ &uncovered(cloud, &leaves);
    let label = |leaf: &Leaf| Label {
        rows: leaf.rows.clone(),
        size: size::of_plane(&leaf.plane),
        guards: Vec::new(),
    };
    let table = Table { labels: leaves.iter().map(label).collect(), guards: Vec::new() };
    let parts = table.cover(0..leaves.len(), &rows).unwrap_or_default();
    parts.into_iter().map(|part| (leaves[part.label].clone(), part.rows)).collect()
}

/// Drops the planes that run so close to others as to share most of their bands. The few rows that
/// they add are noise.
fn drop_shadows(cloud: &Cloud, leaves: &mut Vec<Leaf>) {
    leaves.sort_by_cached_key(|leaf| std::cmp::Reverse(leaf.rows.intersection_count(&cloud.rows)));
    let mut open = cloud.rows.clone();
    leaves.retain(|leaf| {
        let is_banded = leaf.rows.minimum().is_some_and(|row| cloud.is_banded(row));
        let is_shadow =
            is_banded && 4 * leaf.rows.intersection_count(&open) < leaf.rows.intersection_count(&cloud.rows);
        if !is_shadow {
            open.difference_with(&leaf.rows);
        }
        !is_shadow
    });
}

/// For each of the `open` rows a constant, or an input that equals the output.
fn special_cases(cloud: &Cloud, mut open: FixedBitSet, effort: &Effort) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    while let Some(row) = open.minimum().filter(|_| !effort.is_cancelled()) {
        let output = cloud.number(row, cloud.inputs() + 1);
        let copied = cloud.samples[row].point.iter().position(|input| *input == output).map(Plane::variable);
        let constant = Plane::constant(output);
        let leaf = Leaf::new(cloud, copied.filter(|copy| cost(copy) < cost(&constant)).unwrap_or(constant));
        open.difference_with(&leaf.rows);
        open.remove(row);
        leaves.push(leaf);
    }
    leaves
}

/// Whether some of `rows` miss `plane` so narrowly that a small change may take them in.
fn nearly_covers(cloud: &Cloud, plane: &Plane, rows: &FixedBitSet) -> bool {
    let enclosure = cloud.enclosure(plane);
    rows.ones().any(|row| cloud.is_banded(row) && band::deviation(cloud, row, enclosure(row)[0]) < 2.0)
}

/// Whether `plane` needs no rounding to give an output of the right sort.
fn is_whole(cloud: &Cloud, plane: &Plane) -> bool {
    !cloud.space.integer_output || simple::numbers(plane).all(|number| number.is_integer())
}
