//! Sorts. Those with parts are indices into the [`Pool`](crate::Pool) that made them.

use crate::Format;

/// The type of a term.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Sort {
    /// Truth values.
    Bool,
    /// Integers of any size.
    Int,
    /// Reals; those that we can name are rational.
    Real,
    /// Bit-vectors of a positive width.
    BitVec(u32),
    /// Floating-point numbers.
    Float(Format),
    /// Their rounding modes.
    Rounding,
    /// Strings of code points.
    String,
    /// Regular languages.
    RegLan,
    /// Finite sequences.
    Seq(ElementId),
    /// Finite sets.
    Set(ElementId),
    /// Arrays.
    Array(ArrayId),
    /// Functions of one argument, which may give further functions. Their values are those of arrays.
    Function(ArrayId),
    /// A datatype or, if it has no constructor, an uninterpreted sort.
    Declared(SortId),
}

impl Sort {
    /// Whether the sort is `Int` or `Real`.
    pub fn is_numeric(self) -> bool {
        matches!(self, Sort::Int | Sort::Real)
    }
}

/// An index sort paired with an element sort.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ArrayId(pub(crate) u32);

/// The sort of the elements of a sequence or a set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ElementId(pub(crate) u32);

/// A declared sort.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SortId(pub(crate) u32);

/// A constructor of a datatype.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ConstructorId(pub(crate) u32);

/// One way to build a value of a datatype.
#[derive(Debug, Clone)]
pub struct Constructor {
    /// Its name.
    pub name: String,
    /// The datatype that it builds.
    pub datatype: SortId,
    /// Each selector's name and sort.
    pub fields: Vec<(String, Sort)>,
}
