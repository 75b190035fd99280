//! What a body may be where no grammar says.

use alchemist_term::{Op, Pool, Sort, Term};

/// The parts of an SMT-LIB logic's name that stand before its arithmetic, in their order.
const THEORIES: [&str; 7] = ["AX", "A", "UF", "BV", "FP", "DT", "S"];
const ARITHMETICS: [&str; 9] = ["", "LIA", "NIA", "IDL", "LRA", "NRA", "RDL", "LIRA", "NIRA"];

/// The theories of a logic. An absent or unknown logic has them all, and any has what its script declares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Logic {
    /// Whether it has integer arithmetic. Where it has only reals, numerals are real.
    pub integers: bool,
    /// Whether it has the sort `Real`.
    pub reals: bool,
    /// Whether products and quotients need a constant side.
    pub linear: bool,
    /// Whether it has bit-vectors.
    pub bit_vectors: bool,
    /// Whether it has floating point.
    pub floats: bool,
    /// Whether it has strings and regular languages. They bring numerals, but no arithmetic.
    pub strings: bool,
    /// Whether it has sequences, which come with strings. They too bring numerals.
    pub sequences: bool,
    /// Whether it has finite sets.
    pub sets: bool,
    /// Whether it has arrays.
    pub arrays: bool,
    /// Whether every reader takes `(/ 1 3)` for a real in it. Where not, `(/ 1.0 3.0)` is safe.
    pub numeral_fractions: bool,
    /// Whether the unknowns are the predicates of Horn clauses in SMT-LIB, whose models may have quantifiers.
    pub is_horn: bool,
}

impl Default for Logic {
    fn default() -> Logic {
        Logic::named("ALL")
    }
}

impl Logic {
    /// The logic with a name such as `LIA`, `QF_UFNRA` or `Inv_LIA`.
    pub fn named(name: &str) -> Logic {
        let base = name.rsplit('_').next().unwrap_or(name);
        let arithmetic = THEORIES.iter().fold(base, |rest, theory| rest.strip_prefix(theory).unwrap_or(rest));
        let theories = &base[..base.len() - arithmetic.len()];
        let is_known = !base.is_empty() && ARITHMETICS.contains(&arithmetic);
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        let integers = has(&["LIA", "NIA", "IDL", "LIRA", "NIRA"]);
        let reals = has(&["LRA", "NRA", "RDL", "LIRA", "NIRA"]);
        let has_any_arithmetic = !(is_known || integers || reals);
        Logic {
            integers: integers || has_any_arithmetic,
            reals: reals || has_any_arithmetic,
            linear: (integers || reals) && !has(&["NIA", "NRA", "NIRA"]),
            bit_vectors: !is_known || theories.contains("BV"),
            floats: !is_known || theories.contains("FP"),
            strings: !is_known || theories.contains('S'),
            sequences: !is_known || theories.contains('S'),
            sets: !is_known,
            arrays: !is_known || theories.contains('A'),
            numeral_fractions: base == "ALL" || is_known && reals && (integers || theories.is_empty()),
            is_horn: name == "HORN",
        }
    }

    /// The logic with the theory of each of `sorts` that it lacks.
    pub fn with_sorts(mut self, sorts: impl IntoIterator<Item = Sort>) -> Logic {
        let lacks_integers = !self.has(Sort::Int);
        for sort in sorts {
            match sort {
                Sort::Int => self.integers |= lacks_integers,
                Sort::Real => self.reals = true,
                Sort::BitVec(_) => self.bit_vectors = true,
                Sort::Float(_) | Sort::Rounding => self.floats = true,
                Sort::Seq(_) => self.sequences = true,
                Sort::Set(_) => self.sets = true,
                Sort::String | Sort::RegLan => self.strings = true,
                Sort::Array(_) => self.arrays = true,
                Sort::Bool | Sort::Declared(_) | Sort::Function(_) => {}
            }
        }
        self
    }

    /// The outermost part of `body`, which has no macro, that is outside the logic.
    pub fn fault(self, pool: &Pool, body: Term) -> Option<Term> {
        // A float is spelt with bit-vectors or reals, whether the logic has those or not.
        let is_float = |term| matches!(pool.op(term), Op::Float(_)) && pool.literal(term).is_some();
        let parts = pool.walk(&[body], |term| !is_float(term));
        let foreign = parts.into_iter().rfind(|&term| !self.has_head(pool, term));
        foreign.or((self.linear && !pool.is_linear(body)).then_some(body))
    }

    /// Whether it has the sort and the operator of `term`.
    pub fn has_head(self, pool: &Pool, term: Term) -> bool {
        self.has(pool.sort(term)) && (self.integers || !is_integer_arithmetic(pool, term))
    }

    fn has(self, sort: Sort) -> bool {
        match sort {
            Sort::Int => self.integers || self.strings || self.sequences,
            Sort::Real => self.reals,
            Sort::BitVec(_) => self.bit_vectors,
            Sort::Float(_) | Sort::Rounding => self.floats,
            Sort::Seq(_) => self.sequences,
            Sort::Set(_) => self.sets,
            Sort::String | Sort::RegLan => self.strings,
            Sort::Array(_) => self.arrays,
            Sort::Bool | Sort::Declared(_) | Sort::Function(_) => true,
        }
    }
}

/// Whether the head of `term` computes with integers, as the `-` of a negative constant does too.
pub(crate) fn is_integer_arithmetic(pool: &Pool, term: Term) -> bool {
    use Op::*;
    match pool.op(term) {
        Add | Sub | Mul | Div | Mod | Abs | Le | Lt | Ge | Gt => pool.sort(pool.args(term)[0]) == Sort::Int,
        _ => pool.sort(term) == Sort::Int && pool.value(term).is_some_and(|value| *value < 0.into()),
    }
}
