//! Mends a tree that greed made too large.
//!
//! A guard that is nearly right leaves a few rows on the wrong side, and the subtrees grow patches
//! for them. Taking a patch away shows which side those rows belong on, and the guard is fitted anew.

use fixedbitset::FixedBitSet;

use super::Classifier;
use crate::list::passing;
use crate::{Decision, Literal, Shape, Table};

/// A larger tree is a lookup table, which no mending will save.
const LARGEST_TREE: usize = 2000;
/// The work that one tree may take.
const PATIENCE: usize = 1 << 26;

impl Classifier<'_> {
    pub(super) fn prune(&mut self, table: &mut Table, mut shape: Shape, rows: &FixedBitSet) -> Shape {
        let limit = self.effort.work + PATIENCE;
        let mut size = table.size(&shape);
        while size <= LARGEST_TREE {
            shape = self.prune_below(table, shape, rows, limit);
            if std::mem::replace(&mut size, table.size(&shape)) == size {
                break;
            }
        }
        shape
    }

    fn prune_below(
        &mut self,
        table: &mut Table,
        mut shape: Shape,
        rows: &FixedBitSet,
        limit: usize,
    ) -> Shape {
        while let Some(smaller) = self.smaller(table, &shape, rows, limit) {
            shape = smaller;
        }
        let Decision::Branch { test, then, otherwise } = shape else { return shape };
        let inside = passing(table, &test, rows);
        let then = self.prune_below(table, *then, &inside, limit);
        let otherwise = self.prune_below(table, *otherwise, &(rows ^ &inside), limit);
        Decision::branch(test, then, otherwise)
    }

    /// A smaller tree for `rows`, with at most one piece removed and one guard of the root changed.
    fn smaller(
        &mut self,
        table: &mut Table,
        shape: &Shape,
        rows: &FixedBitSet,
        limit: usize,
    ) -> Option<Shape> {
        let size = table.size(shape);
        for variant in removals(shape).into_iter().chain([shape.clone()]) {
            if self.effort.work > limit || self.effort.is_cancelled() {
                break;
            }
            self.effort.work += size * (16 + rows.len() / 256);
            if table.size(&variant) < size && right(table, &variant, rows) == *rows {
                return Some(variant);
            }
            if let Some(mended) = self.refit(table, variant, rows, size) {
                return Some(mended);
            }
        }
        None
    }

    /// `shape` with a literal of its root replaced, so that it is right and smaller than `limit`.
    fn refit(&mut self, table: &mut Table, shape: Shape, rows: &FixedBitSet, limit: usize) -> Option<Shape> {
        let size = table.size(&shape);
        let Decision::Branch { mut test, then, otherwise } = shape else { return None };
        let [inside, outside] = [&otherwise, &then].map(|side| rows ^ &right(table, side, rows));
        let first = inside.minimum().filter(|_| inside.is_disjoint(&outside))?;
        for position in 0..test.len() {
            let old = test.remove(position);
            let room = limit + table.guards[old.guard].size - size;
            let sets = [&inside, &outside].map(|side| passing(table, &test, side));
            if room > 3
                && sets[0] == inside
                && !sets[1].is_clear()
                && let Some(guard) = self.clean_cut(&sets, &[])
            {
                let guard = self.intern(table, &guard);
                if table.guards[guard].size < room {
                    test.insert(position, Literal { guard, positive: table.guards[guard].rows[first] });
                    return Some(Decision::Branch { test, then, otherwise });
                }
            }
            test.insert(position, old);
        }
        None
    }
}

/// The members of `rows` on which `shape` is right.
fn right(table: &Table, shape: &Shape, rows: &FixedBitSet) -> FixedBitSet {
    match shape {
        Decision::Leaf(label) => rows & &table.labels[*label].rows,
        Decision::Branch { test, then, otherwise } => {
            let inside = passing(table, test, rows);
            let mut right_rows = right(table, otherwise, &(rows ^ &inside));
            right_rows.union_with(&right(table, then, &inside));
            right_rows
        }
    }
}

/// Each tree that is `shape` less one literal, or less one test and one of its sides.
fn removals(shape: &Shape) -> Vec<Shape> {
    let Decision::Branch { test, then, otherwise } = shape else { return Vec::new() };
    let (then, otherwise) = (&**then, &**otherwise);
    let mut variants = vec![then.clone(), otherwise.clone()];
    for position in (0..test.len()).filter(|_| test.len() > 1) {
        let rest = [&test[..position], &test[position + 1..]].concat();
        variants.push(Decision::branch(rest, then.clone(), otherwise.clone()));
    }
    variants.extend(
        removals(then).into_iter().map(|then| Decision::branch(test.clone(), then, otherwise.clone())),
    );
    variants.extend(
        removals(otherwise)
            .into_iter()
            .map(|otherwise| Decision::branch(test.clone(), then.clone(), otherwise)),
    );
    variants
}
