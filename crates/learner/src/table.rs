//! Leaves and guards as sets of rows. From here on, learning knows no theory.

use fixedbitset::FixedBitSet;

use crate::Decision;

/// A decision over the guards and labels of a [`Table`], by their positions.
pub type Shape = Decision<usize, usize>;

/// What is known of each row. Every set has one bit for each row.
#[derive(Debug, Clone, Default)]
pub struct Table {
    /// The possible leaves. A row may carry several.
    pub labels: Vec<Label>,
    /// The possible guards.
    pub guards: Vec<Column>,
}

/// A possible leaf.
#[derive(Debug, Clone)]
pub struct Label {
    /// The rows where it is right.
    pub rows: FixedBitSet,
    /// Its number of symbols.
    pub size: usize,
    /// The guards that are worth testing before it, by position.
    pub guards: Vec<usize>,
}

/// A possible guard.
#[derive(Debug, Clone)]
pub struct Column {
    /// The rows where it holds.
    pub rows: FixedBitSet,
    /// Its number of symbols.
    pub size: usize,
}

/// A label that is needed, with the rows that need it.
#[derive(Debug, Clone)]
pub struct Part {
    /// The label's position.
    pub label: usize,
    /// The rows where no other label of the cover is right.
    pub rows: FixedBitSet,
}

impl Table {
    /// Few of `labels` that between them are right on all `rows`, in order; `None` if there are none.
    pub fn cover(&self, labels: impl IntoIterator<Item = usize>, rows: &FixedBitSet) -> Option<Vec<Part>> {
        let labels: Vec<usize> = labels.into_iter().collect();
        let mut chosen: Vec<usize> = self.parts(&labels, rows).iter().map(|part| part.label).collect();
        let mut open = rows.clone();
        chosen.iter().for_each(|&label| open.difference_with(&self.labels[label].rows));
        while !open.is_clear() {
            let gains =
                labels.iter().map(|&label| (label, self.labels[label].rows.intersection_count(&open)));
            let (best, _) = (gains.filter(|&(_, gain)| gain > 0))
                .min_by_key(|&(label, gain)| (std::cmp::Reverse(gain), self.labels[label].size))?;
            open.difference_with(&self.labels[best].rows);
            chosen.push(best);
        }
        // Later choices can make an earlier one needless. Dropping one can make another needed.
        chosen.sort_unstable();
        loop {
            let parts = self.parts(&chosen, rows);
            let needless = chosen.iter().filter(|&&label| parts.iter().all(|part| part.label != label));
            match needless.max_by_key(|&&label| self.labels[label].size) {
                Some(&dropped) => chosen.retain(|&label| label != dropped),
                None => return Some(parts),
            }
        }
    }

    /// Those of `labels` that are the only right one on some of `rows`.
    fn parts(&self, labels: &[usize], rows: &FixedBitSet) -> Vec<Part> {
        let alone = in_just_one(labels.iter().map(|&label| &self.labels[label].rows), rows);
        let parts = labels.iter().map(|&label| Part { label, rows: &alone & &self.labels[label].rows });
        parts.filter(|part| !part.rows.is_clear()).collect()
    }

    /// The number of symbols in `shape`.
    pub fn size(&self, shape: &Shape) -> usize {
        shape.size(&|&guard| self.guards[guard].size, &|&label| self.labels[label].size)
    }
}

/// The members of `rows` that are in exactly one of `sets`.
pub(crate) fn in_just_one<'a>(
    sets: impl Iterator<Item = &'a FixedBitSet>,
    rows: &FixedBitSet,
) -> FixedBitSet {
    let (mut never, mut once) = (rows.clone(), FixedBitSet::with_capacity(rows.len()));
    for set in sets {
        for ((never, once), set) in
            never.as_mut_slice().iter_mut().zip(once.as_mut_slice()).zip(set.as_slice())
        {
            *once = *once & !set | *never & set;
            *never &= !set;
        }
    }
    once
}
