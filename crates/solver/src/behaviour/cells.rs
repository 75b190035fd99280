//! Values as machine words, so that a behaviour is a flat slice and equal values are equal words.

use std::hash::{BuildHasher, Hash};

use alchemist_term::bitvec::Bits;
use alchemist_term::{BitVec, Float, Op, Rounding, Sort, Value};
use hashbrown::HashTable;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::context::Work;

/// One value. A bit-vector that fits is its bits. For other sorts the top two bits tell a plain
/// value (a truth, an integer, a float's bits, or the position of a string or a mode) from a boxed or an unspecified one.
pub(crate) type Cell = u64;

/// The inputs of one call.
pub(crate) type Point = SmallVec<[Cell; 8]>;

const BOXED: Cell = 1 << 62;
const UNSPECIFIED: Cell = 2 << 62;
pub(crate) const EMPTY_TEXT: Cell = 0;
/// About what a boxed value takes with its place in the table, and what each entry of an array adds.
const BOX_BYTES: usize = 128;

/// Some points, as a column for each parameter.
pub(crate) struct Points {
    pub len: usize,
    pub columns: Vec<Vec<Cell>>,
}

impl Points {
    pub fn new<'a>(arity: usize, points: impl IntoIterator<Item = &'a Point>) -> Points {
        let mut all = Points { len: 0, columns: vec![Vec::new(); arity] };
        points.into_iter().for_each(|point| all.push(point));
        all
    }

    pub fn push(&mut self, point: &[Cell]) {
        self.columns.iter_mut().zip(point).for_each(|(column, &cell)| column.push(cell));
        self.len += 1;
    }
}

/// The width of a sort whose values are the bits of a cell.
pub(crate) fn word_width(sort: Sort) -> Option<u32> {
    if let Sort::BitVec(width @ ..=Cell::BITS) = sort { Some(width) } else { None }
}

/// The bits of a cell that a value of `sort` can set.
pub(crate) fn all_bits(sort: Sort) -> Cell {
    if sort == Sort::Bool { 1 } else { Cell::ones(word_width(sort).unwrap_or(Cell::BITS)) }
}

/// Whether none of `cells`, which are not bit-vectors, is boxed or unspecified.
#[inline]
pub(crate) fn are_plain(cells: &[Cell]) -> bool {
    cells.iter().fold(0, |seen, cell| seen | cell.wrapping_add(BOXED)) < UNSPECIFIED
}

pub(crate) fn is_specified(cell: Cell, sort: Sort) -> bool {
    cell & (BOXED | UNSPECIFIED) != UNSPECIFIED || word_width(sort).is_some()
}

/// The unspecified result of one operation on some values. It equals only itself, just as
/// `(div 5 0)` does. A bit-vector has no room for the mark, and gets arbitrary bits.
pub(super) fn unspecified(origin: impl Hash, sort: Sort) -> Cell {
    let bits = FxBuildHasher.hash_one(origin);
    word_width(sort).map_or(UNSPECIFIED | bits >> 2, |width| bits >> (Cell::BITS - width))
}

/// Owns what does not fit in a cell, and counts the work done on cells.
pub(crate) struct Cells {
    boxed: IndexSet<Value, FxBuildHasher>,
    boxed_bytes: usize,
    /// All strings, end to end, each once, and where each starts and ends.
    codes: Vec<u32>,
    bounds: Vec<usize>,
    /// Part of each string's hash, and its position.
    texts: HashTable<(u32, u32)>,
    /// Registers that no kernel is using.
    pub(super) spare: Vec<Vec<Cell>>,
    /// The results of some calls of recursive functions.
    pub(super) results: FxHashMap<(Op, Point), Cell>,
    pub work: Work,
}

impl Default for Cells {
    fn default() -> Cells {
        let (boxed, codes, texts, spare, results) = Default::default();
        // The first string is the empty one.
        Cells { boxed, boxed_bytes: 0, codes, bounds: vec![0, 0], texts, spare, results, work: Work::ZERO }
    }
}

impl Cells {
    pub fn encode(&mut self, value: &Value, sort: Sort) -> Cell {
        let plain = match value {
            Value::Bool(truth) => Some(Cell::from(*truth)),
            Value::Number(number) => number.to_i64().map(|n| n as Cell).filter(|&cell| are_plain(&[cell])),
            Value::BitVec(bits) => bits.as_word(),
            Value::Float(float) => float.as_word().filter(|&cell| are_plain(&[cell])),
            Value::Rounding(mode) => Some(*mode as Cell),
            Value::String(text) => Some(self.intern(text)),
            Value::Unspecified => Some(unspecified((), sort)),
            _ => None,
        };
        plain.unwrap_or_else(|| {
            let (position, is_new) = self.boxed.insert_full(value.clone());
            if is_new {
                self.boxed_bytes += BOX_BYTES + heap_bytes(value);
            }
            BOXED | position as Cell
        })
    }

    pub fn encode_all(&mut self, values: &[Value], sorts: &[Sort]) -> Point {
        values.iter().zip(sorts).map(|(value, &sort)| self.encode(value, sort)).collect()
    }

    pub fn decode(&self, cell: Cell, sort: Sort) -> Value {
        match sort {
            Sort::BitVec(width @ ..=Cell::BITS) => BitVec::from_word(width, cell).into(),
            _ if !is_specified(cell, sort) => Value::Unspecified,
            _ if !are_plain(&[cell]) => self.boxed[(cell - BOXED) as usize].clone(),
            Sort::Bool => (cell != 0).into(),
            Sort::Float(format) => Value::Float(Float::from_word(format, cell)),
            Sort::Rounding => Value::Rounding(Rounding::ALL[cell as usize]),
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
        let spread = |tag: u32| u64::from(tag) << u32::BITS | u64::from(tag);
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
        let table = self.texts.capacity() * size_of::<(u32, u32)>();
        size_of_val(&self.codes[..]) + size_of_val(&self.bounds[..]) + table + self.boxed_bytes
    }
}

/// Roughly what `value` holds that it does not share with the values that it was made from.
fn heap_bytes(value: &Value) -> usize {
    match value {
        Value::Number(number) => {
            let ratio = number.to_big();
            (ratio.numer().bits() + ratio.denom().bits()) as usize / 8
        }
        Value::BitVec(bits) => bits.width() as usize / 8,
        Value::String(text) => size_of_val(&text[..]),
        Value::Data(_, parts) | Value::Language(_, parts) | Value::Seq(parts) | Value::Set(parts) => {
            let texts = parts.iter().filter(|part| part.as_string().is_some());
            size_of_val(&parts[..]) + texts.map(heap_bytes).sum::<usize>()
        }
        // A `store` copies one path of a balanced tree.
        Value::Array(array) => BOX_BYTES * (2 * array.entries.size() + 1).ilog2() as usize,
        Value::Closure(_) => BOX_BYTES,
        Value::Float(float) => float.format().width() as usize / 8,
        Value::Bool(_) | Value::Rounding(_) | Value::Unspecified => 0,
    }
}
