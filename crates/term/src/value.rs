//! What terms evaluate to.

use std::sync::Arc;

use crate::{Array, BitVec, Closure, ConstructorId, Float, Number, Op, Rounding};

/// An exact value. Integers and reals share one representation: the term has the sort.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    /// A truth value.
    Bool(bool),
    /// An integer or a real.
    Number(Number),
    /// A bit-vector.
    BitVec(BitVec),
    /// A floating-point number.
    Float(Float),
    /// A rounding mode.
    Rounding(Rounding),
    /// A string of code points.
    String(Arc<[u32]>),
    /// A sequence, none of whose elements is unspecified.
    Seq(Arc<[Value]>),
    /// A set, as [`Value::set_of`] makes it.
    Set(Arc<[Value]>),
    /// A constructor with its fields, none of them unspecified.
    Data(ConstructorId, Arc<[Value]>),
    /// An array, or a function by its table.
    Array(Arc<Array>),
    /// A function by its `lambda`.
    Closure(Arc<Closure>),
    /// A regular language, as the operator and the arguments that made it.
    Language(Op, Arc<[Value]>),
    /// The inputs do not settle the value, as in division by zero, or the evaluator cannot work it
    /// out, as with a quantifier. It proves nothing and refutes nothing.
    Unspecified,
}

impl Value {
    /// The truth value, if this is one.
    #[inline]
    pub fn as_bool(&self) -> Option<bool> {
        if let Value::Bool(truth) = self { Some(*truth) } else { None }
    }

    /// The number, if this is one.
    #[inline]
    pub fn as_number(&self) -> Option<&Number> {
        if let Value::Number(number) = self { Some(number) } else { None }
    }

    /// The bit-vector, if this is one.
    #[inline]
    pub fn as_bitvec(&self) -> Option<&BitVec> {
        if let Value::BitVec(bits) = self { Some(bits) } else { None }
    }

    /// The float, if this is one.
    #[inline]
    pub fn as_float(&self) -> Option<&Float> {
        if let Value::Float(float) = self { Some(float) } else { None }
    }

    /// The code points, if this is a string.
    #[inline]
    pub fn as_string(&self) -> Option<&[u32]> {
        if let Value::String(text) = self { Some(text) } else { None }
    }

    /// The elements, if this is a sequence.
    pub fn as_sequence(&self) -> Option<&[Value]> {
        if let Value::Seq(items) = self { Some(items) } else { None }
    }

    /// The members, if this is a set.
    pub fn as_set(&self) -> Option<&[Value]> {
        if let Value::Set(members) = self { Some(members) } else { None }
    }

    /// Whether the two are equal, if that can be told. One array, function or language has many spellings.
    #[inline]
    pub fn same(&self, other: &Value) -> Option<bool> {
        match (self, other) {
            (Value::Unspecified, _) | (_, Value::Unspecified) => None,
            (Value::Data(a, left), Value::Data(b, right)) if a == b => {
                Value::all(left.iter().zip(right.iter()).map(|(left, right)| left.same(right)))
            }
            (Value::Seq(left), Value::Seq(right)) if left.len() == right.len() => {
                Value::all(left.iter().zip(right.iter()).map(|(left, right)| left.same(right)))
            }
            (Value::Array(left), Value::Array(right)) => left.same(right),
            (Value::Language(..) | Value::Closure(_), _) | (_, Value::Closure(_)) => {
                (self == other).then_some(true)
            }
            _ => Some(self == other),
        }
    }

    pub(crate) fn has_one_spelling(&self) -> bool {
        match self {
            Value::Data(_, parts) | Value::Seq(parts) => parts.iter().all(Value::has_one_spelling),
            other => !matches!(
                other,
                Value::Array(_) | Value::Closure(_) | Value::Language(..) | Value::Unspecified
            ),
        }
    }

    /// Whether all of `truths` hold, in three-valued logic.
    #[inline]
    pub(crate) fn all(truths: impl Iterator<Item = Option<bool>>) -> Option<bool> {
        let mut result = Some(true);
        for truth in truths {
            match truth {
                Some(true) => {}
                Some(false) => return truth,
                None => result = None,
            }
        }
        result
    }

    /// Whether this is a value at all.
    #[inline]
    pub fn is_specified(&self) -> bool {
        !matches!(self, Value::Unspecified)
    }
}

impl From<bool> for Value {
    #[inline]
    fn from(truth: bool) -> Value {
        Value::Bool(truth)
    }
}

impl From<Number> for Value {
    #[inline]
    fn from(number: Number) -> Value {
        Value::Number(number)
    }
}

impl From<i64> for Value {
    fn from(integer: i64) -> Value {
        Value::Number(integer.into())
    }
}

impl From<BitVec> for Value {
    fn from(bits: BitVec) -> Value {
        Value::BitVec(bits)
    }
}

impl From<Array> for Value {
    fn from(array: Array) -> Value {
        Value::Array(Arc::new(array))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::String(text.chars().map(u32::from).collect())
    }
}
