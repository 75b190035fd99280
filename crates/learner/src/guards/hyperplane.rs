//! Clean cuts in any direction. A linear program proposes the hyperplane of widest margin, which is
//! rounded to the smallest integers that still separate.

use itertools::Itertools;

use super::attribute::Attribute;
use super::clean::Classes;
use crate::cloud::Cloud;
use crate::effort::Effort;
use crate::simplex::{Polytope, axis, inner};
use crate::{Guard, simple};

/// The most classes that are sorted into two groups.
const MOST_CLASSES: usize = 32;

/// The hyperplanes that have some rows below them and others above. The unknowns are a weight for
/// each input, in standard deviations, then an offset, then the margin.
struct Separation<'a> {
    cloud: &'a Cloud,
    spread: Vec<(f64, f64)>,
    polytope: Polytope,
}

impl<'a> Separation<'a> {
    fn new(classes: &Classes<'a>) -> Separation<'a> {
        let mut ranges = vec![[-1.0, 1.0]; classes.cloud.inputs()];
        ranges.extend([[-1e3, 1e3]; 2]);
        let spread = classes.cloud.spread(&classes.members.concat());
        Separation { cloud: classes.cloud, spread, polytope: Polytope::new(ranges) }
    }

    fn require(&mut self, rows: impl IntoIterator<Item = usize>, below: bool) {
        let sign = if below { 1.0 } else { -1.0 };
        for row in rows {
            let entries = self.cloud.standardised(row, &self.spread).map(|entry| sign * entry);
            self.polytope.constrain(entries.chain([1.0]), 0.0);
        }
    }

    fn widest(&self, effort: &mut Effort) -> Option<Vec<f64>> {
        let size = self.polytope.ranges.len();
        self.polytope.maximise(&axis(size, size - 1, 1.0), 1e-9, effort)
    }

    /// The share of `rows` that lie below `hyperplane`.
    fn share_below(&self, hyperplane: &[f64], rows: &[usize]) -> f64 {
        let height = |row| inner(&self.cloud.standardised(row, &self.spread).collect_vec(), hyperplane);
        let some = &rows[..rows.len().min(32)];
        some.iter().filter(|&&row| height(row) < 0.0).count() as f64 / some.len() as f64
    }
}

/// Whether a hyperplane seems to separate the first two classes.
pub(super) fn exists(classes: &Classes, effort: &mut Effort) -> bool {
    pair(classes, 0, 1).widest(effort).is_some()
}

fn pair<'a>(classes: &Classes<'a>, below: usize, above: usize) -> Separation<'a> {
    let mut separation = Separation::new(classes);
    separation.require(classes.members[below].iter().copied(), true);
    separation.require(classes.members[above].iter().copied(), false);
    separation
}

/// A clean cut of `classes`. If there is one, it parts the largest class from some other.
pub(super) fn cut(classes: &mut Classes, effort: &mut Effort) -> Option<Guard> {
    let count = Some(classes.members.len()).filter(|&count| count <= MOST_CLASSES)?;
    let largest = (0..count).max_by_key(|&class| classes.members[class].len())?;
    effort.some_of((0..count).filter(|&class| class != largest), 8).into_iter().find_map(|other| {
        let below = group(classes, largest, other, effort)?;
        let directions = roundings(&sparse_normal(classes, &below, effort)?);
        let cuts = directions.iter().filter_map(|direction| classes.cut_among([direction], effort));
        // `10*x + y <= 500` is likelier than `9*x + y <= 465`, though it comes later.
        cuts.take(4).min_by_key(|cut| simple::numbers(&cut.form).map(simple::digits).sum::<usize>())
    })
}

/// Whether each class is below a hyperplane that has `first` below it and `second` above. The
/// others join one at a time, starting with the one whose side is clearest.
fn group(classes: &Classes, first: usize, second: usize, effort: &mut Effort) -> Option<Vec<bool>> {
    let mut separation = pair(classes, first, second);
    let mut hyperplane = separation.widest(effort)?;
    let mut below: Vec<bool> = (0..classes.members.len()).map(|class| class == first).collect();
    let mut waiting = (0..below.len()).filter(|&class| class != first && class != second).collect_vec();
    while !waiting.is_empty() {
        let leanings =
            waiting.iter().map(|&class| separation.share_below(&hyperplane, &classes.members[class]) - 0.5);
        let (position, leaning) = leanings.enumerate().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))?;
        let (class, before) = (waiting.swap_remove(position), separation.polytope.mark());
        (below[class], hyperplane) = [leaning > 0.0, leaning <= 0.0].into_iter().find_map(|side| {
            separation.polytope.rewind(before);
            separation.require(classes.members[class].iter().copied(), side);
            Some((side, separation.widest(effort)?))
        })?;
    }
    Some(below)
}

/// The normal of a hyperplane under the classes that are not `below`, with as few inputs as will do.
fn sparse_normal(classes: &Classes, below: &[bool], effort: &mut Effort) -> Option<Vec<f64>> {
    let mut separation = Separation::new(classes);
    for (side, below) in classes.sides(below).iter().zip([true, false]) {
        separation.require(side.ones(), below);
    }
    let mut hyperplane = separation.widest(effort)?;
    let mut untried = (0..classes.cloud.inputs()).collect_vec();
    while let Some(position) =
        untried.iter().position_min_by(|&&a, &&b| hyperplane[a].abs().total_cmp(&hyperplane[b].abs()))
    {
        let input = untried.swap_remove(position);
        let range = std::mem::take(&mut separation.polytope.ranges[input]);
        match separation.widest(effort) {
            Some(sparser) => hyperplane = sparser,
            None => separation.polytope.ranges[input] = range,
        }
    }
    let weight = |input: usize| match separation.polytope.ranges[input] {
        [0.0, 0.0] => 0.0,
        _ => hyperplane[input] / separation.spread[input].1,
    };
    Some((0..classes.cloud.inputs()).map(weight).collect())
}

/// Integer directions ever closer to `normal`, those with the fewest digits first.
fn roundings(normal: &[f64]) -> Vec<Attribute> {
    let sizes = normal.iter().map(|weight| weight.abs()).filter(|&size| size > 0.0);
    let (least, most) = (sizes.clone().fold(f64::INFINITY, f64::min), sizes.fold(0.0, f64::max));
    let rounded = |scale: f64, digits: i32| {
        let round = |weight: f64| {
            let unit = 10f64.powi((weight.abs().max(1.0).log10() as i32 + 1 - digits).max(0));
            ((weight / unit).round() * unit).clamp(-1e15, 1e15) as i64
        };
        Attribute::new(normal.iter().map(|weight| round(weight * scale)).enumerate())
    };
    // Inputs of unlike size want a round ratio, as in `income - 2000 * children`.
    let round_ratios = (1..=3).cartesian_product(1..=4).filter(|_| most > 50.0 * least);
    let round_ratios = round_ratios.map(|(digits, smallest)| rounded(f64::from(smallest) / least, digits));
    let largest =
        std::iter::successors(Some(1.0f64), |size| Some((size * 1.02).ceil()).filter(|&size| size < 1e12));
    round_ratios.chain(largest.map(|size| rounded(size / most, 16))).flatten().dedup().collect()
}
