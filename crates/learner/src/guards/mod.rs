//! Phase 2, the classifier: guards that send each point to a plane that is right there.

mod attribute;
mod clean;
mod envelope;
mod gain;
mod hyperplane;
mod prune;

use alchemist_term::{Number, Relation};
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::attribute::{Attribute, Levels};
use crate::cloud::Cloud;
use crate::effort::Effort;
use crate::planes::{Leaf, exact};
use crate::{Column, Guard, Hypothesis, Label, Part, Plane, Shape, Table, size, tree};

/// The most labels for which anything is tried pair by pair.
const FEW_LABELS: usize = 24;
/// The most trees that are grown in search of a small one.
const TREES: usize = 12;
/// The work after which nothing is tried just to make a tree smaller.
const CURIOSITY: usize = 1 << 26;
/// The work after which only the cheapest guards are tried.
const PATIENCE: usize = 1 << 30;

/// So many sets of rows with no clean cut are a sign of noise, which no search for guards will help.
const MOST_MIXED: usize = 256;

/// What lasts from one round to the next.
#[derive(Debug, Clone, Default)]
pub(crate) struct Memory {
    levels: Levels,
    /// The attributes of the last hypothesis. Most will serve again, with no search.
    recent: Vec<Attribute>,
    /// Whether more hypotheses are to be expected, so that each may be a hasty one. The first may be
    /// the only one, and then deserves a longer search.
    pub is_hasty: bool,
}

/// A small function over `leaves` that is right on `rows`. Each leaf comes with hinted guards.
pub(crate) fn learn(
    cloud: &Cloud,
    rows: &FixedBitSet,
    leaves: Vec<(Vec<Guard>, Leaf)>,
    memory: &mut Memory,
    effort: &mut Effort,
) -> Option<Hypothesis> {
    let (planes, guards, choices) = Default::default();
    let mut classifier =
        Classifier { cloud, rows, planes, guards, choices, start: effort.work, mixed: 0, memory, effort };
    let mut table = Table::default();
    for (hinted, Leaf { plane, rows }) in leaves {
        let guards = hinted.iter().map(|guard| classifier.intern(&mut table, guard)).collect();
        table.labels.push(Label { rows, size: size::of_plane(&plane), guards });
        classifier.planes.push(plane);
    }
    let cover = table.cover(0..table.labels.len(), rows)?;
    let hinted = tree::learn(&mut table, rows, &cover, &mut |_| None);
    if hinted.is_none()
        && let Some(envelope) = envelope::learn(cloud, rows, &classifier.planes)
    {
        return Some(envelope);
    }
    let shape = hinted.or_else(|| classifier.smallest_tree(&mut table, &cover))?;
    let Classifier { planes, guards, memory, .. } = classifier;
    let mut used = Vec::new();
    let mut guard = |&position: &usize| {
        used.push(position);
        guards[position].clone()
    };
    let hypothesis = shape.map(&mut guard, &mut |&label| planes[label].clone());
    // A long attribute is made anew each time, as a shorter one may do by then.
    let attributes =
        used.into_iter().unique().filter_map(|position| Attribute::along(&guards[position].form));
    memory.recent = attributes
        .filter(|attribute| attribute.terms.len() > 1 && attribute.cost() < 24.0)
        .take(64)
        .collect();
    Some(hypothesis)
}

/// What is worth testing on some rows.
enum Choice {
    Clean(usize),
    /// Every two leaves part where they meet, as those of a maximum do. A list of these borders beats
    /// any tree, so the guard is only for when there is no list.
    Convex(usize),
    /// The best come first.
    Ranked(Vec<usize>),
}

struct Classifier<'a> {
    cloud: &'a Cloud,
    rows: &'a FixedBitSet,
    /// The meaning of each label of the table.
    planes: Vec<Plane>,
    /// The meaning of each guard of the table.
    guards: IndexSet<Guard, FxBuildHasher>,
    choices: FxHashMap<FixedBitSet, Choice>,
    memory: &'a mut Memory,
    effort: &'a mut Effort,
    /// The work done before this hypothesis.
    start: usize,
    /// The sets of rows so far that had no clean cut.
    mixed: usize,
}

impl Classifier<'_> {
    /// A tree of clean cuts has each leaf once, and cannot be bettered. Otherwise greed may mislead,
    /// so further trees take a runner-up now and then.
    fn smallest_tree(&mut self, table: &mut Table, cover: &[Part]) -> Option<Shape> {
        let rows = self.rows;
        let mut best = None;
        for attempt in 0..TREES {
            let size = best.as_ref().map_or(usize::MAX, |best| table.size(best));
            let mut first = Some(attempt % 6);
            let grown =
                tree::grow(table, rows, cover, size.saturating_mul(2), &mut |table, rows, cover, limit| {
                    self.choose(table, rows, cover, limit, |effort| {
                        first.take().unwrap_or_else(|| if attempt < 6 { 0 } else { effort.rng.usize(..3) })
                    })
                });
            if self.choices.values().all(|choice| !matches!(choice, Choice::Ranked(_))) {
                return grown;
            }
            let pruned = grown.map(|shape| self.prune(table, shape, rows));
            best = pruned.filter(|shape| table.size(shape) < size).or(best);
            let has_no_repeats = best.as_ref().is_some_and(|best| best.leaves().len() == cover.len());
            if has_no_repeats || !self.is_curious() {
                break;
            }
        }
        best
    }

    /// The guard to test on `rows`: a clean cut, or else the one at the place that `rank` gives.
    fn choose(
        &mut self,
        table: &mut Table,
        rows: &FixedBitSet,
        cover: &[Part],
        limit: usize,
        rank: impl FnOnce(&mut Effort) -> usize,
    ) -> Option<usize> {
        // Under a limit, some other answer is in hand already.
        let is_optional = limit < usize::MAX / 2;
        if self.effort.is_cancelled() || is_optional && self.is_tired() {
            return None;
        }
        // This pays for the covers, and for the list that has just been sought, rule by rule.
        let guards: usize = cover.iter().map(|part| table.labels[part.label].guards.len()).sum();
        let rules = if is_optional { limit.min(rows.count_ones(..)) / 8 } else { 1 };
        self.effort.work += (8 * cover.len() + 4 * guards * rules) * (32 + rows.len() / 64);
        if self.is_tired() {
            table.labels.iter_mut().for_each(|label| label.guards = Vec::new());
        }
        if !self.choices.contains_key(rows) {
            let choice = self.choice(table, rows, cover);
            self.choices.insert(rows.clone(), choice);
        }
        match &self.choices[rows] {
            Choice::Clean(guard) => Some(*guard),
            Choice::Convex(guard) => (!is_optional).then_some(*guard),
            Choice::Ranked(guards) => guards.get(rank(self.effort)).or(guards.first()).copied(),
        }
    }

    fn choice(&mut self, table: &mut Table, rows: &FixedBitSet, cover: &[Part]) -> Choice {
        let is_thorough = cover.len() <= FEW_LABELS && !self.is_tired();
        let sets = cover.iter().map(|part| rows & &table.labels[part.label].rows).collect_vec();
        let likely = if is_thorough { self.likely_attributes(table, cover) } else { Vec::new() };
        if let Some(guard) = self.clean_cut(&sets, &likely) {
            return Choice::Clean(self.intern(table, &guard));
        }
        self.mixed += 1;
        let (mut guards, is_convex) =
            if is_thorough { self.borders(cover, &sets) } else { (Vec::new(), false) };
        if !is_convex {
            guards.extend(self.informative(cover, likely, is_thorough));
        }
        let mut positions = guards.iter().map(|guard| self.intern(table, guard)).collect_vec();
        if is_thorough {
            positions.extend(tree::guards_of(table, cover));
            positions = positions.into_iter().sorted_unstable().dedup().collect();
            // Decision lists draw on these too.
            cover.iter().for_each(|part| table.labels[part.label].guards.clone_from(&positions));
        }
        let mut ranked = ranked(table, cover, positions);
        if ranked.is_empty() {
            ranked.extend(gain::last_resort(self.cloud, cover).map(|guard| self.intern(table, &guard)));
        }
        match ranked.first() {
            Some(&guard) if is_convex => Choice::Convex(guard),
            _ => Choice::Ranked(ranked),
        }
    }

    fn informative(
        &mut self,
        cover: &[Part],
        mut attributes: Vec<Attribute>,
        is_thorough: bool,
    ) -> Vec<Guard> {
        if self.is_tired() {
            return Vec::new();
        }
        for level in 0..=usize::from(is_thorough && self.cloud.inputs() <= 16) {
            attributes
                .extend_from_slice(self.memory.levels.get(level, self.cloud.inputs()).unwrap_or_default());
        }
        gain::guards(self.cloud, cover, attributes, is_thorough, self.effort)
    }

    /// The differences of leaves, the directions of known guards, and the attributes that served last.
    fn likely_attributes(&self, table: &Table, cover: &[Part]) -> Vec<Attribute> {
        let planes = cover.iter().map(|part| &self.planes[part.label]);
        let is_rounded = cover[0].rows.minimum().is_some_and(|row| self.cloud.is_rounded(row));
        let bends = planes.tuple_combinations().filter_map(|(first, second)| {
            let mut attribute = Attribute::across(&(first - second))?;
            // Leaves fitted to rounded outputs are a little off, and then meet at an unlikely number.
            attribute.bend.take_if(|bend| is_rounded && !(&*bend * Number::from(300)).is_integer());
            Some(attribute)
        });
        let known = tree::guards_of(table, cover).into_iter().take(256);
        let known = known.filter_map(|guard| Attribute::across(&self.guards[guard].form));
        let mut likely = bends.collect_vec();
        for attribute in
            known.filter(|attribute| attribute.cost() < 24.0).chain(self.memory.recent.iter().cloned())
        {
            if !likely.contains(&attribute) {
                likely.push(attribute);
            }
        }
        likely
    }

    /// Guards that may bound the region of one leaf: the equations that its rows satisfy, where it
    /// meets another leaf, or else a cut between the two. With them, whether no such cut was needed.
    fn borders(&mut self, cover: &[Part], sets: &[FixedBitSet]) -> (Vec<Guard>, bool) {
        let (mut guards, mut is_convex) = (Vec::new(), true);
        for part in cover {
            let rows = part.rows.ones().collect_vec();
            let equations = exact::equations(self.cloud, &rows).into_iter();
            guards.extend(equations.filter(|equation| equation.form.terms().len() <= rows.len().div_ceil(2)));
        }
        for (first, second) in (0..cover.len()).tuple_combinations() {
            let (a, b) = (&cover[first], &cover[second]);
            let form = &self.planes[a.label] - &self.planes[b.label];
            let bend = Guard { form: form.clone(), relation: Relation::Le };
            let holds = self.cloud.holding(&bend);
            self.effort.work += holds.len() * (form.terms().len() + 8);
            let parts = |a: &Part, b: &Part| a.rows.is_subset(&holds) && b.rows.is_disjoint(&holds);
            let is_border = parts(a, b) || parts(b, a);
            is_convex &= is_border;
            if form.as_constant().is_none() && (is_border || size::of_guard(&bend) <= 7) {
                guards.push(bend);
            }
            if !is_border && cover.len() > 2 && (cover.len() <= 8 || self.is_curious()) {
                guards.extend(self.clean_cut(&[sets[first].clone(), sets[second].clone()], &[]));
            }
        }
        (guards, is_convex)
    }

    fn intern(&mut self, table: &mut Table, guard: &Guard) -> usize {
        let (position, is_new) = self.guards.insert_full(self.cloud.space.canonical(guard));
        if is_new {
            let guard = &self.guards[position];
            self.effort.work += self.cloud.samples.len() * (guard.form.terms().len() + 8);
            table.guards.push(Column { rows: self.cloud.holding(guard), size: size::of_guard(guard) });
        }
        position
    }

    fn is_curious(&self) -> bool {
        let curiosity = if self.memory.is_hasty { CURIOSITY } else { 6 * CURIOSITY };
        self.effort.work - self.start < curiosity && !self.is_tired() && !self.effort.is_cancelled()
    }

    fn is_tired(&self) -> bool {
        self.effort.work - self.start > PATIENCE || self.mixed > MOST_MIXED
    }
}

/// Those of `guards` that split `cover`, by the bits that they leave plus the bits that they take.
fn ranked(table: &Table, cover: &[Part], guards: Vec<usize>) -> Vec<usize> {
    let totals = cover.iter().map(|part| part.rows.count_ones(..)).collect_vec();
    let scored = guards.into_iter().filter_map(|guard| {
        let Column { rows, size } = &table.guards[guard];
        Some((tree::entropy_after(rows, cover, &totals)? + 2.0 * *size as f64, guard))
    });
    scored.sorted_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, guard)| guard).collect()
}
