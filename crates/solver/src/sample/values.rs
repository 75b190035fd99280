//! Random inputs, at the scales that a formula cares about.

use alchemist_term::{
    ArrayId, BitVec, BvOp, ConstructorId, ElementId, Number, Op, Pool, Rounding, Sort, SortId, Term, Value,
    apply,
};
use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::float::float;

/// Below this depth a datatype's value takes the constructor with the fewest parts.
const FREE_DEPTH: usize = 3;
/// A datatype that still has not ended here has no small value.
const MOST_DEPTH: usize = 8;
/// Products of larger numbers would leave the machine's words, and slow evaluation down.
const LARGEST_SCALE: i64 = 1 << 40;
/// A few parts make a string or an array differ from most others, and still overlap with some.
const MOST_PARTS: usize = 7;
/// Letters of both cases, digits and separators, and so few that they repeat.
const ALPHABET: &[u8] = b"abcAB019 -";
/// With so few elements of an uninterpreted sort, equal ones are common.
const TOKENS: i64 = 4;

/// The largest magnitude of a constant in `roots`, and at least 1.
pub(crate) fn largest_constant(pool: &Pool, roots: &[Term]) -> Number {
    let constants = pool.subterms(roots).into_iter().filter_map(|term| pool.value(term)?.as_number());
    constants.map(|constant| constant.abs().ceil()).fold(Number::ONE, Number::max)
}

/// Draws points for variables of some sorts.
pub(crate) struct Sampler {
    sorts: Vec<Sort>,
    /// One radius serves a whole point, so that comparisons among its numbers go either way. The
    /// first makes ties common, the second just covers the formula's constants, and the third is well past them.
    radii: [i64; 3],
    /// The formula's bit-vectors, floats and strings, near which its cases change.
    constants: FxHashMap<Sort, Vec<Value>>,
    /// Each datatype's constructors with the sorts of their fields, the least nested first.
    datatypes: FxHashMap<SortId, Vec<(ConstructorId, Vec<Sort>)>>,
    /// Each array's sorts of index and element.
    arrays: FxHashMap<ArrayId, (Sort, Sort)>,
    /// The sort of the elements of each sequence and set.
    elements: FxHashMap<ElementId, Sort>,
    has_tokens: bool,
}

impl Sampler {
    pub fn new(pool: &Pool, variables: &[Term], roots: &[Term]) -> Sampler {
        let largest = largest_constant(pool, roots).to_i64().unwrap_or(i64::MAX).min(LARGEST_SCALE);
        let sorts: Vec<Sort> = variables.iter().map(|&variable| pool.sort(variable)).collect();
        let mut constants: FxHashMap<Sort, Vec<Value>> = FxHashMap::default();
        if sorts.iter().any(|&sort| sort != Sort::Bool && !sort.is_numeric()) {
            for term in pool.subterms(roots) {
                let is_float = matches!(pool.sort(term), Sort::Float(_));
                let value = if is_float { pool.literal(term) } else { pool.value(term).cloned() };
                constants.entry(pool.sort(term)).or_default().extend(value);
            }
        }
        let mut datatypes = FxHashMap::default();
        let mut waiting = sorts.clone();
        let mut arrays = FxHashMap::default();
        let mut elements = FxHashMap::default();
        while let Some(sort) = waiting.pop() {
            if let Sort::Seq(id) | Sort::Set(id) = sort
                && elements.insert(id, pool.element(id)).is_none()
            {
                waiting.push(pool.element(id));
            }
            if let Sort::Array(id) | Sort::Function(id) = sort
                && arrays.insert(id, pool.array_parts(id)).is_none()
            {
                waiting.extend(<[Sort; 2]>::from(arrays[&id]));
            }
            if let Sort::Declared(id) = sort
                && !datatypes.contains_key(&id)
            {
                let fields = |id| pool.constructor(id).fields.iter().map(|field| field.1).collect::<Vec<_>>();
                let mut shapes: Vec<_> = pool.constructors(id).iter().map(|&id| (id, fields(id))).collect();
                shapes.sort_by_key(|(_, fields)| {
                    fields.iter().filter(|sort| matches!(sort, Sort::Declared(_))).count()
                });
                waiting.extend(shapes.iter().flat_map(|(_, fields)| fields));
                datatypes.insert(id, shapes);
            }
        }
        Sampler {
            sorts,
            radii: [3, largest + 8, 4 * largest + 100],
            constants,
            datatypes,
            arrays,
            elements,
            has_tokens: false,
        }
    }

    /// Lets small numbers stand for the elements of uninterpreted sorts. Evaluation only compares
    /// those, but such points must not reach Z3.
    pub fn with_tokens(self) -> Sampler {
        Sampler { has_tokens: true, ..self }
    }

    /// A value for each variable; unspecified for languages and uninterpreted sorts.
    pub fn draw(&self, rng: &mut Rng) -> Vec<Value> {
        let radius = self.radii[rng.usize(..self.radii.len())];
        self.sorts
            .iter()
            .map(|&sort| self.value(rng, sort, radius, 0).unwrap_or(Value::Unspecified))
            .collect()
    }

    fn value(&self, rng: &mut Rng, sort: Sort, radius: i64, depth: usize) -> Option<Value> {
        let constant = |rng: &mut Rng| rng.choice(self.constants.get(&sort)?);
        Some(match sort {
            Sort::Bool => rng.bool().into(),
            Sort::Int | Sort::Real => rng.i64(-radius..=radius).into(),
            Sort::BitVec(width) => {
                let near = constant(rng).and_then(Value::as_bitvec);
                bit_vector(rng, width, near).into()
            }
            Sort::Float(format) => {
                let near = constant(rng).and_then(Value::as_float);
                Value::Float(float(rng, format, near, |rng, width| bit_vector(rng, width, None)))
            }
            Sort::Rounding => Value::Rounding(rng.choice(Rounding::ALL)?),
            Sort::String => {
                let mut text = Vec::new();
                for _ in 0..rng.usize(..MOST_PARTS) {
                    match constant(rng).and_then(Value::as_string).filter(|_| rng.u8(..3) == 0) {
                        Some(known) => text.extend(known),
                        None => text.extend(rng.choice(ALPHABET).map(|&letter| u32::from(letter))),
                    }
                }
                Value::String(text.into())
            }
            Sort::Array(id) | Sort::Function(id) if depth < MOST_DEPTH => {
                let (index, element) = self.arrays[&id];
                let stores = rng.usize(2..=MOST_PARTS);
                let mut part = |sort| self.value(rng, sort, radius, depth + 1);
                let mut array = apply(Op::ConstArray(id), [part(element)?].iter());
                for _ in 0..stores {
                    array = apply(Op::Store, [array, part(index)?, part(element)?].iter());
                }
                Some(array).filter(Value::is_specified)?
            }
            Sort::Seq(id) | Sort::Set(id) => {
                // Fewer with depth, so that a datatype which recurs through a collection ends.
                let count = rng.usize(..(MOST_PARTS >> depth.min(FREE_DEPTH)).max(1));
                let items = (0..count).map(|_| self.value(rng, self.elements[&id], radius, depth + 1));
                let items: Vec<Value> = items.collect::<Option<_>>()?;
                if let Sort::Seq(_) = sort { Value::Seq(items.into()) } else { Value::set_of(items)? }
            }
            Sort::Declared(id) if self.has_tokens && self.datatypes[&id].is_empty() => {
                rng.i64(0..TOKENS).into()
            }
            Sort::Declared(id) if depth < MOST_DEPTH => {
                let shapes = &self.datatypes[&id];
                let (constructor, fields) =
                    if depth < FREE_DEPTH { rng.choice(shapes) } else { shapes.first() }?;
                let fields = fields.iter().map(|&sort| self.value(rng, sort, radius, depth + 1));
                Value::Data(*constructor, fields.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}

/// Uniform bits seldom reach a shift's range, an overflow or an equality, so half are edge values.
fn bit_vector(rng: &mut Rng, width: u32, near: Option<&BitVec>) -> BitVec {
    let word = |word| BitVec::from_word(width, word);
    let power = |exponent: u32| word(1).combine(BvOp::Shl, &word(exponent.into()));
    let edge = match rng.u8(..12) {
        0 => word(0),
        1 => power(width - 1),
        2 => power(rng.u32(..width)),
        3 => near.cloned().unwrap_or_else(|| word(2)),
        4 | 5 => return word(rng.u64(..=u64::from(width))),
        _ => {
            let append =
                |high: BitVec, _| high.combine(BvOp::Shl, &word(64)).combine(BvOp::Or, &word(rng.u64(..)));
            return (0..width.div_ceil(64)).fold(word(0), append);
        }
    };
    edge.combine(BvOp::Add, &word(rng.u64(..3))).combine(BvOp::Sub, &word(1))
}
