//! Phase 1, geometry: few planes that between them pass through all the points.

mod band;
pub(crate) mod exact;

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

/// The most planes that a cover is expected to need; past it, points are left over.
const MOST_PLANES: usize = 1024;
/// The most rows among which neighbours are sought.
const MOST_NEIGHBOURS: usize = 4096;
/// The work after which points that no plane has been found for are left over.
const PATIENCE: usize = 1 << 29;
/// The bits that a further leaf or coefficient costs beyond its digits.
const OVERHEAD: f64 = 12.0;

/// The bits that it takes to write `plane` down.
fn cost(plane: &Plane) -> f64 {
    simple::numbers(plane).map(|number| OVERHEAD + simple::bits(number)).sum::<f64>().max(OVERHEAD)
}

/// Few planes that cover all rows: some of `hinted`, and others that geometry finds. Those that
/// many points bear out are left in `learnt`, for the next round.
pub(crate) fn learn(
    cloud: &Cloud,
    hinted: Vec<Leaf>,
    learnt: &mut Vec<Leaf>,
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
        sure.extend(cover(cloud, uncovered(cloud, &sure), doubtful, effort));
        leaves = sure;
    }
    let mut leaves: Vec<Leaf> = needed(cloud, leaves).into_iter().map(|(leaf, _)| leaf).collect();
    for position in (0..leaves.len()).filter(|_| is_changed) {
        let plane = &leaves[position].plane;
        if !plane.terms().is_empty() && !given.contains(plane) && !effort.is_cancelled() {
            let own = uncovered(cloud, leaves[..position].iter().chain(&leaves[position + 1..]));
            if let Some(simpler) = simplify(cloud, plane, &own, effort) {
                leaves[position] = simpler;
            }
        }
    }
    let is_borne_out = |leaf: &&Leaf| leaf.rows.count_ones(..) >= leaf.plane.terms().len() + 3;
    learnt.extend(leaves.iter().filter(is_borne_out).filter(|leaf| !given.contains(&leaf.plane)).cloned());
    leaves
}

fn uncovered<'a>(cloud: &Cloud, leaves: impl IntoIterator<Item = &'a Leaf>) -> FixedBitSet {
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

/// Planes that cover `open`, taken greedily from `known` and from those through neighbouring points.
fn cover(cloud: &Cloud, mut open: FixedBitSet, known: Vec<Leaf>, effort: &mut Effort) -> Vec<Leaf> {
    let seen = known.iter().map(|leaf| leaf.plane.clone()).collect();
    let mut worth = vec![0.0; open.len()];
    open.ones().for_each(|row| worth[row] = OVERHEAD + simple::bits(&cloud.number(row, cloud.inputs() + 1)));
    let mut search = Search { cloud, candidates: known, seen, worth, effort };
    let mut chosen = Vec::new();
    while !open.is_clear() {
        let Some(leaf) = search.next_plane(&open) else { break };
        open.difference_with(&leaf.rows);
        chosen.push(leaf);
    }
    // What is left over becomes special cases.
    while let Some(row) = open.minimum().filter(|_| !search.effort.is_cancelled()) {
        let plane = Plane::constant(cloud.number(row, cloud.inputs() + 1));
        let rows = cloud.covered(&plane);
        open.difference_with(&rows);
        open.remove(row);
        chosen.push(Leaf { plane, rows });
    }
    chosen
}

/// A simpler plane than `plane` that is right on `rows` too, if one can be found.
fn simplify(cloud: &Cloud, plane: &Plane, rows: &FixedBitSet, effort: &mut Effort) -> Option<Leaf> {
    let members = effort.some_of(rows.ones(), usize::MAX);
    let mut planes = exact::alternatives(cloud, &members, effort);
    let is_rounded = !cloud.space.integer_output || !is_whole(cloud, plane);
    if band::applies(cloud, *members.first()?) && is_rounded {
        planes.extend(band::simplest(cloud, &members, effort));
    }
    planes.retain(|other| cost(other) < cost(plane) && (is_whole(cloud, other) || !is_whole(cloud, plane)));
    planes.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
    let mut leaves = planes.into_iter().map(|plane| Leaf { rows: cloud.covered(&plane), plane });
    leaves.find(|leaf| rows.is_subset(&leaf.rows))
}

/// Whether some of `rows` miss `plane` so narrowly that a small change may take them in.
fn nearly_covers(cloud: &Cloud, plane: &Plane, rows: &FixedBitSet) -> bool {
    let enclosure = cloud.enclosure(plane);
    rows.ones().any(|row| band::applies(cloud, row) && band::deviation(cloud, row, enclosure(row)[0]) < 2.0)
}

/// Whether `plane` needs no rounding to give an output of the right sort.
fn is_whole(cloud: &Cloud, plane: &Plane) -> bool {
    !cloud.space.integer_output || simple::numbers(plane).all(|number| number.is_integer())
}

struct Search<'a> {
    cloud: &'a Cloud,
    candidates: Vec<Leaf>,
    seen: FxHashSet<Plane>,
    /// The bits that each row would take as a special case.
    worth: Vec<f64>,
    effort: &'a mut Effort,
}

impl Search<'_> {
    /// If k planes cover `open`, one of them covers a k-th of it. The budget k doubles until such a
    /// plane turns up, and with it the number of attempts.
    fn next_plane(&mut self, open: &FixedBitSet) -> Option<Leaf> {
        let count = open.count_ones(..);
        let rows = self.effort.some_of(open.ones(), MOST_NEIGHBOURS);
        let mut neighbourhood = Neighbourhood::new(self.cloud, rows);
        let (start, mut budget) = (self.effort.work, 1);
        loop {
            for _ in 0..2 * budget {
                self.attempt(&mut neighbourhood, budget);
                if self.effort.is_cancelled() {
                    return None;
                }
            }
            let is_last = budget >= MOST_PLANES.min(16 * count) || self.effort.work - start > PATIENCE;
            let best = self.best(open);
            // A plane through hardly more points than define it must wait for its rivals.
            let is_convincing = |leaf: &Leaf| {
                let covered = leaf.rows.intersection_count(open);
                covered * budget >= count && covered >= 2 * leaf.plane.terms().len() + 4
            };
            if is_last || best.is_some_and(|best| is_convincing(&self.candidates[best])) {
                return best.map(|best| self.candidates.swap_remove(best));
            }
            budget *= 2;
        }
    }

    /// The candidate that saves the most bits, if any is better than special cases.
    fn best(&mut self, open: &FixedBitSet) -> Option<usize> {
        self.candidates.retain(|leaf| leaf.rows.intersection_count(open) > 1);
        let saving = |leaf: &Leaf| {
            let rounding = if is_whole(self.cloud, &leaf.plane) { 1.0 } else { 2.5 };
            let worth: f64 = leaf.rows.intersection(open).map(|row| self.worth[row]).sum();
            worth - rounding * cost(&leaf.plane)
        };
        let savings = self.candidates.iter().map(saving).enumerate().filter(|(_, saving)| *saving > 0.0);
        savings.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(position, _)| position)
    }

    /// Looks for planes through one random point and its neighbours.
    fn attempt(&mut self, neighbourhood: &mut Neighbourhood, budget: usize) {
        let (cloud, inputs) = (self.cloud, self.cloud.inputs());
        // Among few points a plane may have no witness, and only its brevity speaks for it.
        let is_scarce = neighbourhood.rows.len() <= 3 * (inputs + 2);
        let near = neighbourhood.nearest(cloud, self.effort);
        let all: Vec<usize> = [inputs].into_iter().chain(0..inputs).collect();
        let mut planes = exact::through(cloud, &near, &all, neighbourhood.rank, is_scarce, self.effort);
        // Few points are enough for a plane that reads few inputs.
        let size = self.effort.rng.usize(1..=3);
        let few = self.effort.some_of(0..=inputs, size);
        planes.extend(exact::through(cloud, &near, &few, 0, is_scarce, self.effort));
        // Rounded integers are rarer than exact ones, so they are looked for later.
        if band::applies(cloud, near[0]) && (budget >= 8 || !cloud.space.integer_output) {
            planes.extend(band::through(cloud, &near, &neighbourhood.rows, self.effort));
        }
        for plane in planes {
            if self.seen.insert(plane.clone()) {
                self.effort.work += cloud.samples.len() * (inputs + 8);
                self.candidates.push(Leaf { rows: cloud.covered(&plane), plane });
            }
        }
    }
}

/// Rows among which to look for near ones.
struct Neighbourhood {
    rows: Vec<usize>,
    /// One more than the dimension of the space that they span.
    rank: usize,
    /// What makes the columns comparable.
    weights: Vec<f64>,
    distances: Vec<(f64, usize)>,
}

impl Neighbourhood {
    fn new(cloud: &Cloud, rows: Vec<usize>) -> Neighbourhood {
        let weights = cloud.spread(&rows).iter().map(|(_, deviation)| deviation.powi(-2)).collect();
        Neighbourhood { rank: exact::spanning(cloud, &rows).len(), rows, weights, distances: Vec::new() }
    }

    /// A random row, then its neighbours, nearest first. The metric changes from call to call, so
    /// that the same row has other neighbours next time.
    fn nearest(&mut self, cloud: &Cloud, effort: &mut Effort) -> Vec<usize> {
        let centre = cloud.floats(self.rows[effort.rng.usize(..self.rows.len())]);
        let weights: Vec<f64> = self.weights.iter().map(|weight| weight * effort.rng.f64().powi(2)).collect();
        self.distances.clear();
        self.distances.extend(self.rows.iter().map(|&row| {
            let gaps = cloud.floats(row).iter().zip(centre).map(|(a, b)| (a - b) * (a - b));
            (gaps.zip(&weights).map(|(gap, weight)| gap * weight).sum(), row)
        }));
        effort.work += self.rows.len() * (centre.len() + 8);
        let by_distance = |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0);
        let count = self.distances.len().min(8 * centre.len());
        self.distances.select_nth_unstable_by(count - 1, by_distance);
        self.distances[..count].sort_unstable_by(by_distance);
        self.distances[..count].iter().map(|&(_, row)| row).collect()
    }
}
