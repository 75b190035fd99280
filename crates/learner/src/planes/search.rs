//! The greedy search for planes through neighbouring points.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Leaf, OVERHEAD, band, cost, exact, is_whole};
use crate::cloud::Cloud;
use crate::effort::Effort;
use crate::{Plane, simple};

/// The least budget at which a plane is taken, since the first to turn up may be a slice of a better one.
const FEWEST_PLANES: usize = 8;
/// The most planes that a cover is expected to need.
const MOST_PLANES: usize = 1024;
/// From this many inputs on, neighbours are often of different pieces.
const MANY_INPUTS: usize = 8;
/// The most rows among which neighbours are sought.
const MOST_NEIGHBOURS: usize = 4096;
/// The work that the search for one plane may take.
const PATIENCE: usize = 1 << 29;
/// How often a search may fail to convince before later ones are cut short.
const DISAPPOINTMENTS: usize = 3;

/// Planes that cover much of `open`, taken greedily from `known` and from those that can be found.
pub(super) fn cover(
    cloud: &Cloud,
    mut open: FixedBitSet,
    known: Vec<Leaf>,
    effort: &mut Effort,
) -> Vec<Leaf> {
    let seen = known.iter().map(|leaf| leaf.plane.clone()).collect();
    let mut worth = vec![0.0; open.len()];
    open.ones().for_each(|row| worth[row] = OVERHEAD + simple::bits(&cloud.number(row, cloud.inputs() + 1)));
    let mut search = Search { cloud, candidates: known, seen, worth, disappointments: 0, effort };
    let mut chosen = Vec::new();
    while !open.is_clear() {
        let Some(leaf) = search.next_plane(&open) else { break };
        open.difference_with(&leaf.rows);
        chosen.push(leaf);
    }
    chosen
}

struct Search<'a> {
    cloud: &'a Cloud,
    candidates: Vec<Leaf>,
    seen: FxHashSet<Plane>,
    /// The bits that each row would take as a special case.
    worth: Vec<f64>,
    disappointments: usize,
    effort: &'a mut Effort,
}

impl Search<'_> {
    /// If k planes cover `open`, one of them covers a k-th of it. The budget k doubles until such a
    /// plane turns up, and with it the number of attempts.
    fn next_plane(&mut self, open: &FixedBitSet) -> Option<Leaf> {
        let count = open.count_ones(..);
        let rows = self.effort.some_of(open.ones(), MOST_NEIGHBOURS);
        let mut neighbourhood = Neighbourhood::new(self.cloud, rows);
        let (limit, mut budget) = (self.effort.work + PATIENCE * (1 + self.cloud.inputs() / 16), 1);
        let most = if self.disappointments < DISAPPOINTMENTS { MOST_PLANES.min(16 * count) } else { 16 };
        loop {
            for _ in 0..2 * budget {
                self.attempt(&mut neighbourhood, budget);
                if self.effort.is_cancelled() {
                    return None;
                } else if self.effort.work > limit {
                    break;
                }
            }
            let is_last = budget >= most || self.effort.work > limit;
            let best = self.best(open);
            // A plane through hardly more points than define it must wait for its rivals.
            let is_convincing = |leaf: &Leaf| {
                let covered = leaf.rows.intersection_count(open);
                let has_met_rivals = covered == count || budget >= FEWEST_PLANES;
                has_met_rivals && covered * budget >= count && covered >= 2 * leaf.plane.terms().len() + 4
            };
            let is_found = best.is_some_and(|best| is_convincing(&self.candidates[best]));
            if is_found || is_last {
                self.disappointments += usize::from(!is_found);
                return best.map(|best| self.candidates.swap_remove(best));
            }
            budget *= 2;
        }
    }

    /// The candidate that saves the most bits, if any is better than special cases.
    fn best(&mut self, open: &FixedBitSet) -> Option<usize> {
        self.candidates.retain(|leaf| leaf.rows.intersection_count(open) > 1);
        self.effort.work += self.candidates.len() * (64 + open.len() / 16);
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
        // Trimming costs as much as dozens of attempts, and pays the sooner the more inputs there are.
        let is_stuck =
            inputs >= MANY_INPUTS && budget * inputs > 200 && self.effort.rng.usize(..200) < inputs;
        let mut near =
            neighbourhood.nearest(cloud, (inputs + 2) * if is_stuck { 24 } else { 8 }, self.effort);
        if is_stuck {
            near = Some(band::concentrated(cloud, &near, self.effort))
                .filter(|rows| !rows.is_empty())
                .unwrap_or(near);
        }
        let all: Vec<usize> = [inputs].into_iter().chain(0..inputs).collect();
        let mut planes = exact::through(cloud, &near, &all, neighbourhood.rank, is_scarce, self.effort);
        // Few points are enough for a plane that reads few inputs.
        let size = self.effort.rng.usize(1..=3);
        let few = self.effort.some_of(0..=inputs, size);
        planes.extend(exact::through(cloud, &near, &few, 0, is_scarce, self.effort));
        self.consider(planes);
        // Rounded integers are rarer than exact ones, so they are looked for later.
        if cloud.is_banded(near[0]) && (budget > FEWEST_PLANES || !cloud.space.integer_output) {
            let plane = band::through(cloud, &near, &neighbourhood.rows, &self.candidates, self.effort);
            self.consider(plane);
        }
    }

    fn consider(&mut self, planes: impl IntoIterator<Item = Plane>) {
        for plane in planes {
            // Long fractions take time quadratic in their length, and floats cannot stand in for them.
            let longest = simple::numbers(&plane).map(simple::bits).fold(0.0, f64::max).min(2000.0) as usize;
            self.effort.work +=
                if longest > 64 { longest.pow(2) * (self.cloud.inputs() + 2).pow(2) } else { 0 };
            if self.seen.insert(plane.clone()) {
                self.effort.work += self.cloud.samples.len() * (self.cloud.inputs() + 8);
                self.candidates.push(Leaf::new(self.cloud, plane));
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
    /// The inputs that take few values, with the output if there are any. Near rows all agree on such
    /// an input, so to find its coefficient the metric must sometimes be blind to it.
    coarse: Vec<usize>,
    distances: Vec<(f64, usize)>,
}

impl Neighbourhood {
    fn new(cloud: &Cloud, rows: Vec<usize>) -> Neighbourhood {
        let weights = cloud.spread(&rows).iter().map(|(_, deviation)| deviation.powi(-2)).collect();
        let most_values = (rows.len() / 8).min(32);
        let values = |input: usize| rows.iter().map(move |&row| cloud.floats(row)[input].to_bits()).unique();
        let is_coarse =
            |&input: &usize| (2..=most_values).contains(&values(input).take(most_values + 1).count());
        let mut coarse = (0..cloud.inputs()).filter(is_coarse).collect_vec();
        coarse.extend((!coarse.is_empty()).then_some(cloud.inputs() + 1));
        Neighbourhood {
            coarse,
            rank: exact::spanning(cloud, &rows).len(),
            rows,
            weights,
            distances: Vec::new(),
        }
    }

    /// A random row, then its neighbours, nearest first. The metric changes from call to call, so
    /// that the same row has other neighbours next time.
    fn nearest(&mut self, cloud: &Cloud, count: usize, effort: &mut Effort) -> Vec<usize> {
        let centre = cloud.floats(self.rows[effort.rng.usize(..self.rows.len())]);
        let mut weights: Vec<f64> =
            self.weights.iter().map(|weight| weight * effort.rng.f64().powi(2)).collect();
        let blindness = effort.rng.f64();
        self.coarse
            .iter()
            .filter(|_| effort.rng.f64() < blindness)
            .for_each(|&column| weights[column] *= 1e-9);
        self.distances.clear();
        self.distances.extend(self.rows.iter().map(|&row| {
            let gaps = cloud.floats(row).iter().zip(centre).map(|(a, b)| (a - b) * (a - b));
            (gaps.zip(&weights).map(|(gap, weight)| gap * weight).sum(), row)
        }));
        effort.work += self.rows.len() * (centre.len() + 8);
        let by_distance = |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0);
        let count = self.distances.len().min(count);
        self.distances.select_nth_unstable_by(count - 1, by_distance);
        self.distances[..count].sort_unstable_by(by_distance);
        self.distances[..count].iter().map(|&(_, row)| row).collect()
    }
}
