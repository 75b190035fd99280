//! Bit-vectors. Each operator is defined once, over [`Bits`], for machine words and wider vectors.

use std::sync::Arc;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, ToPrimitive, Zero};

use crate::{BvOp, BvRelation};

/// A bit-vector of any positive width.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BitVec(Repr);

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Repr {
    Word(u32, u64),
    Wide(u32, Arc<BigUint>),
}

impl BitVec {
    /// The low `width` bits of `bits`.
    pub fn new(width: u32, bits: BigUint) -> BitVec {
        let bits = bits & BigUint::ones(width);
        match bits.to_u64() {
            Some(word) if width <= u64::BITS => BitVec(Repr::Word(width, word)),
            _ => BitVec(Repr::Wide(width, Arc::new(bits))),
        }
    }

    /// The low `width` bits of `word`.
    pub fn from_word(width: u32, word: u64) -> BitVec {
        match width {
            ..=u64::BITS => BitVec(Repr::Word(width, word & u64::ones(width))),
            _ => BitVec::new(width, word.into()),
        }
    }

    /// `integer` in two's complement, modulo two to the `width`.
    pub(crate) fn from_integer(width: u32, integer: &BigInt) -> BitVec {
        BitVec::new(width, integer.mod_floor(&(BigInt::one() << width)).into_parts().1)
    }

    /// The number of bits.
    pub fn width(&self) -> u32 {
        let (Repr::Word(width, _) | Repr::Wide(width, _)) = self.0;
        width
    }

    /// The bits, if the width is at most 64.
    pub fn as_word(&self) -> Option<u64> {
        if let Repr::Word(_, word) = self.0 { Some(word) } else { None }
    }

    /// The bits as an unsigned number.
    pub fn to_unsigned(&self) -> BigUint {
        match &self.0 {
            Repr::Word(_, word) => (*word).into(),
            Repr::Wide(_, bits) => (**bits).clone(),
        }
    }

    /// The bits as a number in two's complement.
    pub(crate) fn to_signed(&self) -> BigInt {
        let (width, bits) = (self.width(), self.to_unsigned());
        let borrowed = BigInt::from(u8::from(bits.is_negative(width))) << width;
        BigInt::from(bits) - borrowed
    }

    /// The result of `op` on this vector and another of its width.
    pub fn combine(&self, op: BvOp, other: &BitVec) -> BitVec {
        let width = self.width();
        match self.as_word().zip(other.as_word()) {
            Some((left, right)) => BitVec(Repr::Word(width, combine(op, width, &left, &right))),
            None => BitVec::new(width, combine(op, width, &self.to_unsigned(), &other.to_unsigned())),
        }
    }

    /// Whether this vector and another of its width are in `relation`.
    pub fn compare(&self, relation: BvRelation, other: &BitVec) -> bool {
        match self.as_word().zip(other.as_word()) {
            Some((left, right)) => compare(relation, self.width(), &left, &right),
            None => compare(relation, self.width(), &self.to_unsigned(), &other.to_unsigned()),
        }
    }

    /// Every bit flipped.
    pub fn complement(&self) -> BitVec {
        self.combine(BvOp::Nand, self)
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.to_unsigned().is_zero()
    }

    pub(crate) fn concat(&self, low: &BitVec) -> BitVec {
        BitVec::new(self.width() + low.width(), self.to_unsigned() << low.width() | low.to_unsigned())
    }

    pub(crate) fn extract(&self, high: u32, low: u32) -> BitVec {
        BitVec::new(high - low + 1, self.to_unsigned() >> low)
    }

    pub(crate) fn extend(&self, extra: u32, signed: bool) -> BitVec {
        let (width, bits) = (self.width(), self.to_unsigned());
        let fill = if signed && bits.is_negative(width) { BigUint::ones(extra) } else { BigUint::ZERO };
        BitVec::new(width + extra, fill << width | bits)
    }

    pub(crate) fn rotate_left(&self, count: u32) -> BitVec {
        let (width, bits) = (self.width(), self.to_unsigned());
        BitVec::new(width, &bits << (count % width) | &bits >> (width - count % width))
    }
}

/// Unsigned numbers that hold a bit-vector. Results may have junk above the width, which
/// [`combine`] masks off.
#[allow(missing_docs, reason = "each method is the arithmetic that it is named after")]
pub trait Bits: Clone + Ord {
    fn ones(width: u32) -> Self;
    fn is_null(&self) -> bool;
    fn is_negative(&self, width: u32) -> bool;
    /// The number itself, if it is below `width`.
    fn shift_count(&self, width: u32) -> Option<u32>;
    fn and(&self, other: &Self) -> Self;
    fn or(&self, other: &Self) -> Self;
    fn xor(&self, other: &Self) -> Self;
    fn plus(&self, other: &Self) -> Self;
    fn minus(&self, other: &Self, width: u32) -> Self;
    fn times(&self, other: &Self) -> Self;
    fn quotient(&self, other: &Self) -> Self;
    fn remainder(&self, other: &Self) -> Self;
    fn shifted_left(&self, count: u32) -> Self;
    fn shifted_right(&self, count: u32) -> Self;
}

/// The methods of [`Bits`] that Rust's operators spell alike for both kinds of number.
macro_rules! plain_operators {
    ($($method:ident($other:ty) = $operator:tt,)*) => {
        $(#[inline]
        fn $method(&self, other: $other) -> Self {
            self $operator other
        })*
    };
}

macro_rules! shared_operators {
    () => {
        plain_operators! {
            and(&Self) = &, or(&Self) = |, xor(&Self) = ^, quotient(&Self) = /, remainder(&Self) = %,
            shifted_left(u32) = <<, shifted_right(u32) = >>,
        }

        #[inline]
        fn is_null(&self) -> bool {
            self.is_zero()
        }

        #[inline]
        fn shift_count(&self, width: u32) -> Option<u32> {
            self.to_u32().filter(|&count| count < width)
        }
    };
}

impl Bits for u64 {
    shared_operators!();

    #[inline]
    fn ones(width: u32) -> u64 {
        u64::MAX.unbounded_shr(u64::BITS - width)
    }

    #[inline]
    fn is_negative(&self, width: u32) -> bool {
        self >> (width - 1) != 0
    }

    #[inline]
    fn plus(&self, other: &u64) -> u64 {
        self.wrapping_add(*other)
    }

    #[inline]
    fn minus(&self, other: &u64, _width: u32) -> u64 {
        self.wrapping_sub(*other)
    }

    #[inline]
    fn times(&self, other: &u64) -> u64 {
        self.wrapping_mul(*other)
    }
}

impl Bits for BigUint {
    shared_operators!();
    plain_operators! { plus(&Self) = +, times(&Self) = *, }

    fn ones(width: u32) -> BigUint {
        (BigUint::one() << width) - 1u8
    }

    fn is_negative(&self, width: u32) -> bool {
        self.bit(u64::from(width) - 1)
    }

    fn minus(&self, other: &BigUint, width: u32) -> BigUint {
        (BigUint::one() << width) + self - other
    }
}

/// The meaning of `op` on two vectors of `width` bits. Inlined, so that a loop over words with a
/// fixed `op` compiles to vector instructions.
#[inline(always)]
pub fn combine<B: Bits>(op: BvOp, width: u32, a: &B, b: &B) -> B {
    let ones = B::ones(width);
    let negated_if = |flip: bool, x: B| if flip { B::ones(0).minus(&x, width).and(&ones) } else { x };
    let magnitude = |x: &B| negated_if(x.is_negative(width), x.clone());
    let udiv = |a: &B, b: &B| if b.is_null() { ones.clone() } else { a.quotient(b) };
    let urem = |a: &B, b: &B| if b.is_null() { a.clone() } else { a.remainder(b) };
    let srem = || negated_if(a.is_negative(width), urem(&magnitude(a), &magnitude(b)));
    let lshr = |a: &B| b.shift_count(width).map_or(B::ones(0), |count| a.shifted_right(count));
    let signs_differ = || a.is_negative(width) != b.is_negative(width);
    let result = match op {
        BvOp::And => a.and(b),
        BvOp::Or => a.or(b),
        BvOp::Xor => a.xor(b),
        BvOp::Nand => a.and(b).xor(&ones),
        BvOp::Nor => a.or(b).xor(&ones),
        BvOp::Xnor => a.xor(b).xor(&ones),
        BvOp::Add => a.plus(b),
        BvOp::Sub => a.minus(b, width),
        BvOp::Mul => a.times(b),
        BvOp::Udiv => udiv(a, b),
        BvOp::Urem => urem(a, b),
        BvOp::Sdiv => negated_if(signs_differ(), udiv(&magnitude(a), &magnitude(b))),
        BvOp::Srem => srem(),
        BvOp::Smod => match srem() {
            rest if signs_differ() && !rest.is_null() => rest.plus(b),
            rest => rest,
        },
        BvOp::Shl => b.shift_count(width).map_or(B::ones(0), |count| a.shifted_left(count)),
        BvOp::Ashr if a.is_negative(width) => lshr(&a.xor(&ones)).xor(&ones),
        BvOp::Lshr | BvOp::Ashr => lshr(a),
    };
    result.and(&ones)
}

/// The meaning of `relation` on two vectors of `width` bits.
#[inline(always)]
pub fn compare<B: Bits>(relation: BvRelation, width: u32, a: &B, b: &B) -> bool {
    let signed_less = |a: &B, b: &B| (a < b) != (a.is_negative(width) != b.is_negative(width));
    match relation {
        BvRelation::Ult => a < b,
        BvRelation::Ule => a <= b,
        BvRelation::Ugt => a > b,
        BvRelation::Uge => a >= b,
        BvRelation::Slt => signed_less(a, b),
        BvRelation::Sle => !signed_less(b, a),
        BvRelation::Sgt => signed_less(b, a),
        BvRelation::Sge => !signed_less(a, b),
    }
}
