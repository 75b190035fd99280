//! Decision trees over bit sets, by information gain, with a list wherever that is smaller.

use fixedbitset::FixedBitSet;

use crate::{Column, Decision, Literal, Part, Shape, Table, list};

/// Makes up a guard that tells some of the parts apart.
pub type Inventor<'a> = &'a mut dyn FnMut(&[Part]) -> Option<Column>;

/// A small decision that is right on `rows`, given their cover. Guards that `invent` makes up are
/// added to the table.
pub fn learn(table: &mut Table, rows: &FixedBitSet, cover: &[Part], invent: Inventor) -> Option<Shape> {
    grow(table, rows, cover, usize::MAX, invent)
}

fn grow(
    table: &mut Table,
    rows: &FixedBitSet,
    cover: &[Part],
    limit: usize,
    invent: Inventor,
) -> Option<Shape> {
    if least_size(table, cover) >= limit {
        return None;
    }
    let list = list::learn(table, rows, cover, limit);
    let limit = list.as_ref().map_or(limit, |list| table.size(list));
    if least_size(table, cover) >= limit {
        return list;
    }
    split(table, rows, cover, limit, invent).or(list)
}

/// No decision over `cover` is smaller than this.
fn least_size(table: &Table, cover: &[Part]) -> usize {
    const SMALLEST_BRANCH: usize = 4;
    let leaves: usize = cover.iter().map(|part| table.labels[part.label].size).sum();
    leaves + SMALLEST_BRANCH * cover.len().saturating_sub(1)
}

fn split(
    table: &mut Table,
    rows: &FixedBitSet,
    cover: &[Part],
    limit: usize,
    invent: Inventor,
) -> Option<Shape> {
    let mut guards: Vec<usize> =
        cover.iter().flat_map(|part| &table.labels[part.label].guards).copied().collect();
    guards.sort_unstable();
    guards.dedup();
    if let Some(column) = invent(cover) {
        guards.push(table.guards.len());
        table.guards.push(column);
    }
    let totals: Vec<usize> = cover.iter().map(|part| part.rows.count_ones(..)).collect();
    let scored = guards.into_iter().filter_map(|guard| {
        let column = &table.guards[guard];
        Some((entropy_after(&column.rows, cover, &totals)?, column.size, guard))
    });
    let (_, size, guard) = scored.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))?;
    let (inside, mut outside) = (rows & &table.guards[guard].rows, rows.clone());
    outside.difference_with(&inside);
    let labels = || cover.iter().map(|part| part.label);
    let (inner, outer) = (table.cover(labels(), &inside)?, table.cover(labels(), &outside)?);
    let left = limit.checked_sub(1 + size)?;
    let then = grow(table, &inside, &inner, left.checked_sub(least_size(table, &outer))?, invent)?;
    let otherwise = grow(table, &outside, &outer, left - table.size(&then), invent)?;
    Some(Decision::branch(vec![Literal { guard, positive: true }], then, otherwise))
}

/// The bits that it takes to name each row's part once `holds` is known; `None` if that is constant.
fn entropy_after(holds: &FixedBitSet, cover: &[Part], totals: &[usize]) -> Option<f64> {
    let weighted = |count: usize| if count < 2 { 0.0 } else { count as f64 * (count as f64).log2() };
    let (mut inside, mut outside, mut within) = (0, 0, 0.0);
    for (part, total) in cover.iter().zip(totals) {
        let count = part.rows.intersection_count(holds);
        (inside, outside) = (inside + count, outside + total - count);
        within += weighted(count) + weighted(total - count);
    }
    (inside > 0 && outside > 0).then(|| weighted(inside) + weighted(outside) - within)
}
