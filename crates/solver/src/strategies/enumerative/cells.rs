//! Values as machine words, so that a behaviour is a flat slice and equal values are equal words.

use std::hash::{BuildHasher, Hash};

use alchemist_term::{BitVec, Sort, Value};
use hashbrown::HashTable;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// One value. A bit-vector that fits is its bits. For other sorts the top two bits tell a plain
/// value (a truth, an integer, or the position of a string) from a boxed or an unspecified one.
pub(super) type Cell = u64;

const BOXED: Cell = 1 << 62;
const UNSPECIFIED: Cell = 2 << 62;
pub(super) const EMPTY_TEXT: Cell = 0;

/// The width of a sort whose values are the bits of a cell.
pub(super) fn word_width(sort: Sort) -> Option<u32> {
    if let Sort::BitVec(width @ ..=64) = sort { Some(width) } else { None }
}

/// Whether none of `cells`, which are not bit-vectors, is boxed or unspecified.
#[inline]
pub(super) fn are_plain(cells: &[Cell]) -> bool {
    cells.iter().fold(0, |seen, cell| seen | cell.wrapping_add(BOXED)) < UNSPECIFIED
}

pub(super) fn is_specified(cell: Cell, sort: Sort) -> bool {
    cell >> 62 != UNSPECIFIED >> 62 || word_width(sort).is_some()
}

/// The unspecified result of one operation on some values. It equals only itself, just as
/// `(div 5 0)` does. A bit-vector has no room for the mark, and gets arbitrary bits.
pub(super) fn unspecified(origin: impl Hash, sort: Sort) -> Cell {
    let bits = FxBuildHasher.hash_one(origin);
    word_width(sort).map_or(UNSPECIFIED | bits >> 2, |width| bits >> (64 - width))
}

/// Owns what does not fit in a cell, and counts the work done on cells.
pub(super) struct Cells {
    boxed: IndexSet<Value, FxBuildHasher>,
    /// All strings, end to end, each once.
    codes: Vec<u32>,
    bounds: Vec<usize>,
    /// Part of each string's hash, and its position.
    texts: HashTable<(u32, u32)>,
    /// Registers that no kernel is using.
    pub spare: Vec<Vec<Cell>>,
    /// An estimate of the nanoseconds that all work so far has taken.
    pub work: usize,
}

impl Cells {
    pub fn new() -> Cells {
        let (boxed, codes, texts, spare) = Default::default();
        Cells { boxed, codes, bounds: vec![0, 0], texts, spare, work: 0 }
    }

    pub fn encode(&mut self, value: &Value, sort: Sort) -> Cell {
        let plain = match value {
            Value::Bool(truth) => Some(Cell::from(*truth)),
            Value::Number(number) => number.to_i64().map(|n| n as Cell).filter(|&cell| are_plain(&[cell])),
            Value::BitVec(bits) => bits.as_word(),
            Value::String(text) => Some(self.intern(text)),
            Value::Unspecified => Some(unspecified((), sort)),
            _ => None,
        };
        plain.unwrap_or_else(|| BOXED | self.boxed.insert_full(value.clone()).0 as Cell)
    }

    pub fn decode(&self, cell: Cell, sort: Sort) -> Value {
        match sort {
            Sort::BitVec(width @ ..=64) => BitVec::from_word(width, cell).into(),
            _ if !is_specified(cell, sort) => Value::Unspecified,
            _ if !are_plain(&[cell]) => self.boxed[(cell - BOXED) as usize].clone(),
            Sort::Bool => (cell != 0).into(),
            Sort::String => Value::String(self.text(cell).into()),
            _ => (cell as i64).into(),
        }
    }

    /// The code points of a specified string.
    #[inline]
    pub fn text(&self, cell: Cell) -> &[u32] {
        &self.codes[self.bounds[cell as usize]..self.bounds[cell as usize + 1]]
    }

    #[inline]
    pub fn intern(&mut self, text: &[u32]) -> Cell {
        if text.is_empty() {
            return EMPTY_TEXT;
        }
        let tag = FxBuildHasher.hash_one(text) as u32;
        let spread = |tag: u32| u64::from(tag) << 32 | u64::from(tag);
        let is_same = |&(other, cell): &(u32, u32)| other == tag && self.text(cell.into()) == text;
        if let Some(&(_, cell)) = self.texts.find(spread(tag), is_same) {
            return cell.into();
        }
        let cell = self.bounds.len() as u32 - 1;
        self.codes.extend_from_slice(text);
        self.bounds.push(self.codes.len());
        self.texts.insert_unique(spread(tag), (tag, cell), |&(tag, _)| spread(tag));
        cell.into()
    }

    /// Roughly the memory in use.
    pub fn bytes(&self) -> usize {
        4 * self.codes.len() + 24 * self.bounds.len() + 128 * self.boxed.len()
    }
}
