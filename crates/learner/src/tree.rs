//! Decision trees over bit sets, by information gain, with a list wherever that is smaller.

use fixedbitset::FixedBitSet;

use crate::{Column, Decision, Literal, Part, Shape, Table, list};

/// Makes up a guard that tells some of the parts apart.
pub type Inventor<'a> = &'a mut dyn FnMut(&[Part]) -> Option<Column>;

/// A small decision that is right on `rows`, given their cover. Guards that `invent` makes up are
/// added to the table.
pub fn learn(table: &mut Table, rows: &FixedBitSet, cover: &[Part], invent: Inventor) -> Option<Shape> {
    grow(table, rows, cover, usize::MAX, &mut |table, _, cover, _| most_informative(table, cover, invent))
}

/// Like [`learn`], with one guard in every test, for a language that has no conjunction.
pub fn learn_splits(table: &mut Table, rows: &FixedBitSet, cover: &[Part]) -> Option<Shape> {
    if let [only] = cover {
        return Some(Decision::Leaf(only.label));
    }
    let guard = most_informative(table, cover, &mut |_| None)?;
    let (inside, mut outside) = (rows & &table.guards[guard].rows, rows.clone());
    outside.difference_with(&inside);
    let mut side = |rows| learn_splits(table, rows, &table.cover(cover.iter().map(|part| part.label), rows)?);
    Some(Decision::branch(vec![Literal { guard, positive: true }], side(&inside)?, side(&outside)?))
}

/// Picks the guard to test on some rows, given their cover and the limit on size. It may add guards
/// to the table.
pub(crate) type Chooser<'a> = &'a mut dyn FnMut(&mut Table, &FixedBitSet, &[Part], usize) -> Option<usize>;

/// A decision that is right on `rows` and has fewer than `limit` symbols.
pub(crate) fn grow(
    table: &mut Table,
    rows: &FixedBitSet,
    cover: &[Part],
    mut limit: usize,
    choose: Chooser,
) -> Option<Shape> {
    let (mut list, mut guard) = (None, None);
    // New guards may make a shorter list, and so are worth a second look.
    for _ in 0..2 {
        if least_size(table, cover) >= limit {
            return list;
        }
        list = list::learn(table, rows, cover, limit).or(list);
        limit = list.as_ref().map_or(limit, |list| table.size(list));
        // A list of single tests is a tree already, and as a rule the best one.
        if least_size(table, cover) >= limit || list.as_ref().is_some_and(|list| !list.has_conjunction()) {
            return list;
        }
        let known = table.guards.len();
        guard = choose(table, rows, cover, limit);
        if table.guards.len() == known {
            break;
        }
    }
    guard.and_then(|guard| split(table, rows, cover, guard, limit, choose)).or(list)
}

/// No decision over `cover` is smaller than this.
fn least_size(table: &Table, cover: &[Part]) -> usize {
    const SMALLEST_BRANCH: usize = 4;
    let leaves: usize = cover.iter().map(|part| table.labels[part.label].size).sum();
    leaves + SMALLEST_BRANCH * cover.len().saturating_sub(1)
}

/// The guards that are worth testing before some label of `cover`.
pub(crate) fn guards_of(table: &Table, cover: &[Part]) -> Vec<usize> {
    let mut guards: Vec<usize> =
        cover.iter().flat_map(|part| &table.labels[part.label].guards).copied().collect();
    guards.sort_unstable();
    guards.dedup();
    guards
}

fn most_informative(table: &mut Table, cover: &[Part], invent: Inventor) -> Option<usize> {
    let mut guards = guards_of(table, cover);
    if let Some(column) = invent(cover) {
        guards.push(table.guards.len());
        table.guards.push(column);
    }
    let totals: Vec<usize> = cover.iter().map(|part| part.rows.count_ones(..)).collect();
    let scored = guards.into_iter().filter_map(|guard| {
        let column = &table.guards[guard];
        Some((entropy_after(&column.rows, cover, &totals)?, column.size, guard))
    });
    scored.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map(|(_, _, guard)| guard)
}

fn split(
    table: &mut Table,
    rows: &FixedBitSet,
    cover: &[Part],
    guard: usize,
    limit: usize,
    choose: Chooser,
) -> Option<Shape> {
    let (inside, mut outside) = (rows & &table.guards[guard].rows, rows.clone());
    outside.difference_with(&inside);
    let labels = || cover.iter().map(|part| part.label);
    let (inner, outer) = (table.cover(labels(), &inside)?, table.cover(labels(), &outside)?);
    // A test that leaves most labels on both sides starts an exponential tree, which no list loses to.
    if limit < usize::MAX / 2 && inner.len() + outer.len() > cover.len() + (cover.len() / 2).max(4) {
        return None;
    }
    let left = limit.checked_sub(1 + table.guards[guard].size)?;
    let then = grow(table, &inside, &inner, left.checked_sub(least_size(table, &outer))?, choose)?;
    let otherwise = grow(table, &outside, &outer, left - table.size(&then), choose)?;
    Some(Decision::branch(vec![Literal { guard, positive: true }], then, otherwise))
}

/// The bits that it takes to name each row's part once `holds` is known; `None` if that is constant.
pub(crate) fn entropy_after(holds: &FixedBitSet, cover: &[Part], totals: &[usize]) -> Option<f64> {
    let weighted = |count: usize| if count < 2 { 0.0 } else { count as f64 * (count as f64).log2() };
    let (mut inside, mut outside, mut within) = (0, 0, 0.0);
    for (part, total) in cover.iter().zip(totals) {
        let count = part.rows.intersection_count(holds);
        (inside, outside) = (inside + count, outside + total - count);
        within += weighted(count) + weighted(total - count);
    }
    (inside > 0 && outside > 0).then(|| weighted(inside) + weighted(outside) - within)
}
