//! Joins terms that are each right on some rows, with guards from the bank and the tree learner.

use alchemist_learner::{Column, Label, Shape, Table, tree};
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::cells::{Cell, Cells};
use super::conditional::Conditional;
use super::rules::Rules;
use super::tree::Tree;

/// Terms that are right on the same rows of the sample may differ on the others, so a few are tried.
const TRIES_A_PATTERN: u8 = 3;
const MOST_LABELS: usize = 256;

/// Which guards a tree may test.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guards {
    /// Those that imitate the specification's own.
    Seeds,
    All,
}

pub(super) struct Unifier {
    pub conditional: Conditional,
    /// It has a bit for every row, in the sample or not.
    table: Table,
    labels: Vec<Tree>,
    guards: Vec<Tree>,
    /// The guards that are seeds.
    seeds: Vec<usize>,
    /// The guard for each way of splitting the rows.
    splits: FxHashMap<FixedBitSet, usize>,
    /// The sets of sample rows on which terms of this bank have been right, and how many.
    patterns: FxHashMap<u64, u8>,
    widest: Vec<u64>,
    /// Whether a label or a guard has come since the last tree.
    pub has_news: bool,
}

impl Unifier {
    pub fn new(conditional: Conditional) -> Unifier {
        let (table, labels, guards, seeds, splits, patterns, widest) = Default::default();
        Unifier { conditional, table, labels, guards, seeds, splits, patterns, widest, has_news: false }
    }

    /// Gives up the labels, whose rows are out of date, and forgets the guards.
    pub fn reset(&mut self) -> Vec<Tree> {
        (self.table, self.guards, self.seeds, self.splits) = Default::default();
        std::mem::take(&mut self.labels)
    }

    pub fn start_bank(&mut self) {
        (self.patterns, self.widest) = Default::default();
    }

    /// Whether a term that is right on this `pattern` of sample rows is worth trying on all rows.
    pub fn is_promising(&mut self, cells: &mut Cells, pattern: u64) -> bool {
        let tries = self.patterns.entry(pattern).or_default();
        cells.work += 10 + if *tries == 0 { self.widest.len() } else { 0 };
        if *tries == 0 && self.widest.iter().any(|&wider| pattern & !wider == 0) {
            *tries = TRIES_A_PATTERN;
        } else if *tries == 0 {
            self.widest.retain(|&narrower| narrower & !pattern != 0);
            self.widest.push(pattern);
        }
        *tries = (*tries + 1).min(TRIES_A_PATTERN + 1);
        *tries <= TRIES_A_PATTERN
    }

    pub fn add_label(&mut self, cells: &mut Cells, tree: Tree, rows: FixedBitSet) {
        let labels = &mut self.table.labels;
        cells.work += labels.len() * (10 + rows.len() / 64);
        if rows.is_clear()
            || labels.iter().any(|label| label.size <= tree.size && rows.is_subset(&label.rows))
        {
            return;
        }
        labels.push(Label { rows, size: tree.size, guards: Vec::new() });
        self.labels.push(tree);
        self.has_news = true;
        if labels.len() > MOST_LABELS {
            // Each row keeps its widest label.
            let kept = (0..labels[0].rows.len())
                .filter_map(|row| self.widest_label(row))
                .sorted()
                .dedup()
                .collect_vec();
            let kept = &kept[..];
            self.table.labels = kept.iter().map(|&label| self.table.labels[label].clone()).collect();
            self.labels = kept.iter().map(|&label| self.labels[label].clone()).collect();
        }
    }

    fn widest_label(&self, row: usize) -> Option<usize> {
        let right = self.table.labels.iter().enumerate().rev().filter(|(_, label)| label.rows.contains(row));
        right.max_by_key(|(_, label)| label.rows.count_ones(..)).map(|(position, _)| position)
    }

    /// On how many rows the widest label that is right on `row` is right.
    pub fn support(&self, row: usize) -> usize {
        self.widest_label(row).map_or(0, |label| self.table.labels[label].rows.count_ones(..))
    }

    /// The rows, of `count`, on which no label is right.
    pub fn uncovered(&self, count: usize) -> Vec<usize> {
        let mut covered = FixedBitSet::with_capacity(count);
        self.table.labels.iter().for_each(|label| covered.union_with(&label.rows));
        covered.zeroes().collect()
    }

    /// For the widest label of a cover of `count` rows, the rows that need it and those where it is wrong.
    pub fn main_split(&self, count: usize) -> Option<[FixedBitSet; 2]> {
        let mut rows = FixedBitSet::with_capacity(count);
        rows.insert_range(..);
        let part = self
            .table
            .cover(0..self.labels.len(), &rows)?
            .into_iter()
            .max_by_key(|part| part.rows.count_ones(..))?;
        rows.difference_with(&self.table.labels[part.label].rows);
        Some([part.rows, rows])
    }

    pub fn add_guard(&mut self, tree: Tree, truths: &[Cell], kind: Guards) {
        let block =
            |truths: &[Cell]| truths.iter().rfold(0, |bits, &truth| bits << 1 | usize::from(truth == 1));
        let rows = FixedBitSet::with_capacity_and_blocks(
            truths.len(),
            truths.chunks(usize::BITS as usize).map(block),
        );
        if rows.is_clear() || rows.is_full() || truths.iter().any(|&truth| truth > 1) {
            return;
        }
        // A seed stays, even where another guard splits the rows as it does: it is no accident.
        if kind == Guards::Seeds {
            self.seeds.push(self.guards.len());
            self.table.guards.push(Column { rows, size: tree.size });
            return self.guards.push(tree);
        }
        let mut split = rows.clone();
        if split.contains(0) {
            split.toggle_range(..);
        }
        let (position, column) =
            (*self.splits.entry(split).or_insert(self.guards.len()), Column { rows, size: tree.size });
        if position == self.guards.len() {
            self.table.guards.push(column);
            self.guards.push(tree);
        } else if tree.size < self.guards[position].size {
            (self.table.guards[position], self.guards[position]) = (column, tree);
        } else {
            return;
        }
        self.has_news = true;
    }

    /// A body that is right on `rows`, and its number of leaves.
    pub fn learn(
        &mut self,
        rules: &Rules,
        cells: &mut Cells,
        rows: &FixedBitSet,
        kind: Guards,
    ) -> Option<(Tree, usize)> {
        let guards = if kind == Guards::All { (0..self.guards.len()).collect() } else { self.seeds.clone() };
        if guards.is_empty() {
            return None;
        }
        let cover = self.table.cover(0..self.labels.len(), rows)?;
        self.table.labels.iter_mut().for_each(|label| label.guards.clear());
        let has_lists = self.conditional.connectives.is_some();
        for part in cover.iter().take(if has_lists { cover.len() } else { cover.len().min(64) }) {
            self.table.labels[part.label].guards = guards.clone();
        }
        let shape: Option<Shape> = match has_lists {
            true => tree::learn(&mut self.table, rows, &cover, &mut |_| None),
            false => tree::learn_splits(&mut self.table, rows, &cover),
        };
        let leaves = shape.as_ref().map_or(2 * cover.len(), |shape| shape.leaves().len());
        let scans = leaves * cover.len().min(8) * if has_lists { 4 } else { 1 };
        cells.work += (self.labels.len() + guards.len()) * scans * (20 + rows.len() / 64);
        Some((self.conditional.spell(rules, &shape?, &self.guards, &self.labels), leaves))
    }
}
