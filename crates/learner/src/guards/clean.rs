//! Clean cuts: guards that leave each class of rows whole on one side.
//!
//! In a function whose leaves all differ every guard is clean, and by chance few are, so a clean cut
//! is taken before any other. It is also quick to rule one out, as a few rows of each class show an
//! overlap.

use fixedbitset::FixedBitSet;

use super::attribute::Attribute;
use super::{Classifier, hyperplane};
use crate::Guard;
use crate::cloud::{Cloud, dot};
use crate::effort::Effort;
use crate::table::in_just_one;

/// Sets of rows to tell apart. A row in several sets may go with any of them.
pub(super) struct Classes<'a> {
    pub cloud: &'a Cloud,
    sets: &'a [FixedBitSet],
    /// The rows that are in each set alone, in random order.
    pub members: Vec<Vec<usize>>,
    points: Vec<Vec<&'a [f64]>>,
    /// The least and greatest value of the last attribute on each class, with the class's position.
    extents: Vec<(f64, f64, usize)>,
}

/// Where an attribute falls between two groups of classes.
struct Gap {
    /// Whether each class lies below it.
    below: Vec<bool>,
    /// The rows on the side that has fewer. Information gain grows with it.
    support: usize,
    width: f64,
    /// Whether the attribute's likely threshold is in it.
    has_bend: bool,
}

impl<'a> Classes<'a> {
    pub fn new(cloud: &'a Cloud, sets: &'a [FixedBitSet], effort: &mut Effort) -> Classes<'a> {
        let alone = in_just_one(sets.iter(), &cloud.rows);
        let members: Vec<_> =
            sets.iter().map(|set| effort.some_of(set.intersection(&alone), usize::MAX)).collect();
        let points = members.iter().map(|rows| rows.iter().map(|&row| cloud.floats(row)).collect()).collect();
        Classes { cloud, sets, members, points, extents: Vec::new() }
    }

    /// The rows that must be below a cut and those that must be above, given the classes `below`.
    pub fn sides(&self, below: &[bool]) -> [FixedBitSet; 2] {
        let mut sides = [(); 2].map(|_| FixedBitSet::with_capacity(self.cloud.samples.len()));
        self.sets.iter().zip(below).for_each(|(set, &below)| sides[usize::from(!below)].union_with(set));
        let either = &sides[0] & &sides[1];
        sides.map(|side| &side ^ &either)
    }

    /// The best gap between classes along `attribute`. Ever more rows are tried, until none is left.
    fn gap(&mut self, attribute: &Attribute, effort: &mut Effort) -> Option<Gap> {
        self.extents.clear();
        self.extents.extend((0..self.sets.len()).map(|class| (f64::INFINITY, f64::NEG_INFINITY, class)));
        let (mut from, mut to) = (0, 5);
        loop {
            let mut is_last = true;
            for (low, high, class) in &mut self.extents {
                let points = &self.points[*class];
                let points = &points[from.min(points.len())..to.min(points.len())];
                for value in points.iter().map(|point| dot(&attribute.terms, point)) {
                    *low = if value < *low { value } else { *low };
                    *high = if value > *high { value } else { *high };
                }
                effort.work += 8 + points.len() * (attribute.terms.len() + 2);
                is_last &= to >= self.points[*class].len();
            }
            self.extents.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            self.gaps().next()?;
            if is_last {
                break;
            }
            (from, to) = (to, 3 * to);
        }
        let total: usize = self.points.iter().map(Vec::len).sum();
        let supported = self.gaps().map(|(classes, rows, width)| (rows.min(total - rows), classes, width));
        let (support, classes, width) = supported.max_by_key(|&(support, ..)| support)?;
        let mut below = vec![false; self.sets.len()];
        self.extents[..classes].iter().for_each(|&(.., class)| below[class] = true);
        let length = attribute.terms.iter().map(|(_, factor)| factor * factor).sum::<f64>().sqrt();
        let high = self.extents[classes].0;
        let slack = 1e-9 * high.abs().max(width);
        let has_bend = attribute
            .bend
            .as_ref()
            .is_some_and(|bend| (high - width - slack..=high + slack).contains(&bend.to_f64()));
        Some(Gap { below, support, width: width / length, has_bend })
    }

    /// For each gap between the extents, the classes and the rows below it, and its width.
    fn gaps(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let (mut reach, mut rows) = (f64::NEG_INFINITY, 0);
        self.extents.windows(2).zip(1..).filter_map(move |(pair, classes)| {
            (reach, rows) = (reach.max(pair[0].1), rows + self.points[pair[0].2].len());
            // Floats this large cannot tell neighbouring integers apart.
            let doubt = if reach.abs() > 1e14 { 1e-14 * reach.abs() } else { 0.0 };
            (pair[1].0 + doubt > reach).then_some((classes, rows, pair[1].0 - reach))
        })
    }

    /// The best clean cut along any of `attributes`.
    pub fn cut_among<'b>(
        &mut self,
        attributes: impl IntoIterator<Item = &'b Attribute>,
        effort: &mut Effort,
    ) -> Option<Guard> {
        let mut gaps = Vec::new();
        for attribute in attributes {
            if effort.is_cancelled() {
                return None;
            }
            gaps.extend(self.gap(attribute, effort).map(|gap| (attribute, gap)));
        }
        let cost = |attribute: &Attribute, gap: &Gap| {
            // The place where two leaves meet costs nothing to name, once enough rows bear it out.
            let is_bend = gap.has_bend && gap.support >= attribute.terms.len();
            if is_bend { 0.0 } else { attribute.cost() }
        };
        gaps.sort_by(|(a, first), (b, second)| {
            let simpler = cost(a, first).total_cmp(&cost(b, second));
            second.support.cmp(&first.support).then(simpler).then(second.width.total_cmp(&first.width))
        });
        gaps.iter().take(16).find_map(|(attribute, gap)| {
            let ([below, above], form) = (self.sides(&gap.below), attribute.form());
            attribute.cut(&self.cloud.maximum(&form, &below)?, &-self.cloud.maximum(&-&form, &above)?)
        })
    }
}

impl Classifier<'_> {
    /// A simple clean cut of `sets`: along one of `likely`, else along the attributes of each level
    /// in turn, else along any hyperplane.
    pub(super) fn clean_cut(&mut self, sets: &[FixedBitSet], likely: &[Attribute]) -> Option<Guard> {
        let (inputs, is_tired) = (self.cloud.inputs(), self.is_tired());
        let mut classes = Classes::new(self.cloud, sets, self.effort);
        let axes = self.memory.levels.get(0, inputs)?;
        let first = classes.cut_among(axes.iter().chain(likely), self.effort);
        // Where floats fail, every attribute looks promising and needs a slow exact check.
        let is_too_large =
            classes.points.iter().flatten().any(|point| point[..inputs].iter().any(|value| value.is_nan()));
        if first.is_some() || is_tired || is_too_large || inputs == 1 {
            return first;
        }
        let mut levels = 1..;
        let mut by_level = |count: usize, classes: &mut Classes, effort: &mut Effort| {
            for level in levels.by_ref().take(count) {
                let cut = classes.cut_among(self.memory.levels.get(level, inputs)?, effort);
                if cut.is_some() {
                    return cut;
                }
            }
            None
        };
        by_level(1, &mut classes, self.effort).or_else(|| {
            // For two classes one linear program says whether the search can succeed.
            if sets.len() == 2 && !hyperplane::exists(&classes, self.effort) {
                return None;
            }
            by_level(usize::MAX, &mut classes, self.effort)
                .or_else(|| hyperplane::cut(&mut classes, self.effort))
        })
    }
}
