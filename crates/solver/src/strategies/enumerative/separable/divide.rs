//! Divide and conquer (Alur, Radhakrishna and Udupa, TACAS 2017): terms that are each right on some
//! rows become the leaves of a decision tree, with guards from the bank.

use alchemist_learner::{Column, Decision, Label, Literal, Shape, Table, tree};
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::conditional::Conditional;
use crate::behaviour::{Cell, Cells};
use crate::context::{Work, price};
use crate::grammar::{Derivation, IndexedGrammar};

/// Terms that are right on the same rows of the sample may differ on the others, so a few are tried.
const TRIES_A_PATTERN: u8 = 3;
/// Each new leaf is compared with all others, so past this many, only those that some row needs are kept.
const MOST_LEAVES: usize = 256;
/// Without connectives, each leaf that has the guards costs a scan of them at each node.
const MOST_GUARDED_LEAVES: usize = 64;
/// At each node, the learner scans the table for about so many leaves, and for a list so many times more.
const SCANS_A_NODE: usize = 8;
const SCANS_A_LIST: usize = 4;
/// Each test of whether guards have values costs as much again as the tree without it.
const MOST_CASES: usize = 4;

/// Which guards a tree may test.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guards {
    /// The specification's own.
    Specified,
    All,
}

pub(super) struct Divider {
    pub conditional: Conditional,
    /// It has a bit for every row, in the sample or not.
    table: Table,
    leaves: Vec<Derivation>,
    guards: Vec<Derivation>,
    /// The guards that are the specification's own.
    specified: Vec<usize>,
    /// The rows where some guard has a value, if those are not all; and for each guard, which of these it has.
    domains: IndexSet<FixedBitSet, FxBuildHasher>,
    guard_domains: Vec<Option<usize>>,
    /// The guard for each way of splitting the rows of a domain.
    splits: FxHashMap<(FixedBitSet, Option<usize>), usize>,
    /// The sets of sample rows on which terms of this bank have been right, and how many terms.
    patterns: FxHashMap<u64, u8>,
    /// The patterns that no other contains.
    widest: Vec<u64>,
    /// Whether a leaf or a guard has come since the last tree.
    pub has_news: bool,
}

pub(super) fn all_rows(count: usize) -> FixedBitSet {
    let mut rows = FixedBitSet::with_capacity(count);
    rows.insert_range(..);
    rows
}

/// The work of comparing two sets of rows.
fn comparison(rows: &FixedBitSet) -> Work {
    price::PROBE + price::CELL * rows.as_slice().len()
}

impl Divider {
    pub fn new(conditional: Conditional) -> Divider {
        let (table, leaves, guards, specified, splits, patterns, widest) = Default::default();
        let (domains, guard_domains) = Default::default();
        Divider {
            conditional,
            table,
            leaves,
            guards,
            specified,
            domains,
            guard_domains,
            splits,
            patterns,
            widest,
            has_news: false,
        }
    }

    /// Gives up the leaves, whose rows are out of date, and forgets the guards.
    pub fn reset(&mut self) -> Vec<Derivation> {
        self.table = Table::default();
        self.guards.clear();
        self.specified.clear();
        self.domains.clear();
        self.guard_domains.clear();
        self.splits.clear();
        std::mem::take(&mut self.leaves)
    }

    pub fn forget_patterns(&mut self) {
        self.patterns.clear();
        self.widest.clear();
    }

    /// Whether a term that is right on this `pattern` of sample rows is worth trying on all rows.
    pub fn is_promising(&mut self, cells: &mut Cells, pattern: u64) -> bool {
        cells.work += price::PROBE;
        let tries = self.patterns.entry(pattern).or_insert_with(|| {
            cells.work += price::CELL * self.widest.len();
            if self.widest.iter().any(|&wider| pattern & !wider == 0) {
                return TRIES_A_PATTERN;
            }
            self.widest.retain(|&narrower| narrower & !pattern != 0);
            self.widest.push(pattern);
            0
        });
        *tries = tries.saturating_add(1);
        *tries <= TRIES_A_PATTERN
    }

    pub fn add_leaf(&mut self, cells: &mut Cells, leaf: Derivation, rows: FixedBitSet) {
        let labels = &mut self.table.labels;
        cells.work += comparison(&rows) * labels.len();
        if rows.is_clear()
            || labels.iter().any(|label| label.size <= leaf.size && rows.is_subset(&label.rows))
        {
            return;
        }
        let count = rows.len();
        labels.push(Label { rows, size: leaf.size, guards: Vec::new() });
        self.leaves.push(leaf);
        self.has_news = true;
        if self.leaves.len() > MOST_LEAVES {
            let kept = (0..count).filter_map(|row| self.widest_leaf(row)).sorted().dedup().collect_vec();
            self.table.labels = kept.iter().map(|&leaf| self.table.labels[leaf].clone()).collect();
            self.leaves = kept.iter().map(|&leaf| self.leaves[leaf].clone()).collect();
        }
    }

    fn widest_leaf(&self, row: usize) -> Option<usize> {
        let right = self.table.labels.iter().enumerate().rev().filter(|(_, label)| label.rows.contains(row));
        right.max_by_key(|(_, label)| label.rows.count_ones(..)).map(|(position, _)| position)
    }

    /// On how many rows the widest leaf that is right on `row` is right.
    pub fn support(&self, row: usize) -> usize {
        self.widest_leaf(row).map_or(0, |leaf| self.table.labels[leaf].rows.count_ones(..))
    }

    /// The rows, of `count`, on which no leaf is right.
    pub fn uncovered(&self, count: usize) -> Vec<usize> {
        let mut covered = FixedBitSet::with_capacity(count);
        self.table.labels.iter().for_each(|label| covered.union_with(&label.rows));
        covered.zeroes().collect()
    }

    /// For the widest leaf of a cover of `count` rows, the rows that need it and those where it is wrong.
    pub fn main_split(&self, count: usize) -> Option<[FixedBitSet; 2]> {
        let mut rows = all_rows(count);
        let cover = self.table.cover(0..self.leaves.len(), &rows)?;
        let part = cover.into_iter().max_by_key(|part| part.rows.count_ones(..))?;
        rows.difference_with(&self.table.labels[part.label].rows);
        Some([part.rows, rows])
    }

    pub fn add_guard(&mut self, guard: Derivation, truths: &[Cell], kind: Guards) {
        let rows = rows_where(truths, |truth| truth == 1);
        let domain = rows_where(truths, |truth| truth <= 1);
        if rows.is_clear() || rows == domain {
            return;
        }
        let domain = (!domain.is_full()).then(|| self.domains.insert_full(domain).0);
        let mut position = self.guards.len();
        if kind == Guards::Specified {
            // It stays even where another guard splits the rows as it does: it is no accident.
            self.specified.push(position);
        } else {
            let mut split = rows.clone();
            if split.contains(0) {
                split.toggle_range(..);
            }
            position = *self.splits.entry((split, domain)).or_insert(position);
        }
        let column = Column { rows, size: guard.size };
        if position == self.guards.len() {
            self.table.guards.push(column);
            self.guards.push(guard);
            self.guard_domains.push(domain);
        } else if guard.size < self.guards[position].size {
            self.table.guards[position] = column;
            self.guards[position] = guard;
        } else {
            return;
        }
        self.has_news |= kind == Guards::All;
    }

    /// A body that is right on `rows`, and its number of leaves.
    pub fn learn(
        &mut self,
        grammar: &IndexedGrammar,
        cells: &mut Cells,
        rows: &FixedBitSet,
        kind: Guards,
    ) -> Option<(Derivation, usize)> {
        let guards =
            if kind == Guards::All { (0..self.guards.len()).collect() } else { self.specified.clone() };
        if guards.is_empty() {
            return None;
        }
        let shape = self.by_cases(cells, rows, &guards, MOST_CASES)?;
        Some((self.conditional.spell(grammar, &shape, &self.guards, &self.leaves), shape.leaves().len()))
    }

    /// A tree for `rows`. A guard such as `(< (head l) 0)` has no value on some, so it may pay to test first
    /// whether it has one, as with `((_ is cons) l)`, and to do so up to `depth` times.
    fn by_cases(
        &mut self,
        cells: &mut Cells,
        rows: &FixedBitSet,
        guards: &[usize],
        depth: usize,
    ) -> Option<Shape> {
        let is_whole = self.domains.iter().map(|domain| rows.is_subset(domain)).collect_vec();
        let has_value = |&guard: &usize| self.guard_domains[guard].is_none_or(|domain| is_whole[domain]);
        let usable = guards.iter().copied().filter(has_value).collect_vec();
        let plain = self.tree(cells, rows, &usable);
        let test = (depth > 0 && !matches!(plain, Some(Decision::Leaf(_))))
            .then(|| self.domain_test(cells, rows, &usable));
        let Some(guard) = test.flatten() else { return plain };
        let inside = rows & &self.table.guards[guard].rows;
        let outside = rows ^ &inside;
        let cases = [inside, outside].map(|side| self.by_cases(cells, &side, guards, depth - 1));
        let [Some(then), Some(otherwise)] = cases else { return plain };
        let split = Decision::branch(vec![Literal { guard, positive: true }], then, otherwise);
        plain.into_iter().chain([split]).min_by_key(|shape| self.table.size(shape))
    }

    /// The first of `guards` that parts `rows` just as some domain does.
    fn domain_test(&self, cells: &mut Cells, rows: &FixedBitSet, guards: &[usize]) -> Option<usize> {
        let parts =
            self.domains.iter().map(|domain| rows & domain).filter(|part| !part.is_clear() && part != rows);
        let parts: FxHashSet<FixedBitSet> = parts.flat_map(|part| [rows ^ &part, part]).collect();
        if parts.is_empty() {
            return None;
        }
        cells.work += comparison(rows) * (guards.len() + self.domains.len());
        guards.iter().copied().find(|&guard| parts.contains(&(rows & &self.table.guards[guard].rows)))
    }

    /// A tree for `rows` that tests only `guards`.
    fn tree(&mut self, cells: &mut Cells, rows: &FixedBitSet, guards: &[usize]) -> Option<Shape> {
        let cover = self.table.cover(0..self.leaves.len(), rows)?;
        let has_lists = self.conditional.connectives.is_some();
        self.table.labels.iter_mut().for_each(|label| label.guards.clear());
        for part in cover.iter().take(if has_lists { cover.len() } else { MOST_GUARDED_LEAVES }) {
            self.table.labels[part.label].guards = guards.to_vec();
        }
        let shape = if has_lists {
            tree::learn(&mut self.table, rows, &cover, &mut |_| None)
        } else {
            tree::learn_splits(&mut self.table, rows, &cover)
        };
        let leaves = shape.as_ref().map_or(2 * cover.len(), |shape| shape.leaves().len());
        let scans = leaves * cover.len().min(SCANS_A_NODE) * if has_lists { SCANS_A_LIST } else { 1 };
        cells.work += (price::PROBE + comparison(rows)) * (self.leaves.len() + guards.len()) * scans;
        shape
    }
}

fn rows_where(truths: &[Cell], test: impl Fn(Cell) -> bool) -> FixedBitSet {
    let block = |truths: &[Cell]| truths.iter().rfold(0, |bits, &truth| bits << 1 | usize::from(test(truth)));
    FixedBitSet::with_capacity_and_blocks(truths.len(), truths.chunks(usize::BITS as usize).map(block))
}
