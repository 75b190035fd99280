//! SMT-LIB's floating point: IEEE 754's binary numbers of any format, with a single NaN.

mod arithmetic;
mod exact;
mod operators;

use std::cmp::Ordering;
use std::fmt;

use num_bigint::BigUint;

use crate::bitvec::Bits;
use crate::{BitVec, Number, Pool};
pub(crate) use operators::{apply, sort, write};

/// The sizes of a float's parts, as in `(_ FloatingPoint exponent significand)`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Format {
    exponent: u16,
    significand: u16,
}

impl Format {
    /// `Float16`
    pub const HALF: Format = Format { exponent: 5, significand: 11 };
    /// `Float32`
    pub const SINGLE: Format = Format { exponent: 8, significand: 24 };
    /// `Float64`
    pub const DOUBLE: Format = Format { exponent: 11, significand: 53 };
    /// `Float128`
    pub const QUADRUPLE: Format = Format { exponent: 15, significand: 113 };

    /// An exact sum can have a bit for each value of the exponent. IEEE's format of 256 bits has 19.
    pub const MAX_EXPONENT_BITS: u32 = 20;
    /// Division and roots take time quadratic in the significand.
    pub const MAX_SIGNIFICAND_BITS: u32 = 4096;

    /// The format with parts of so many bits, if each has at least 2 and is within its limit.
    pub fn new(exponent: u32, significand: u32) -> Option<Format> {
        let fits = (2..=Format::MAX_EXPONENT_BITS).contains(&exponent)
            && (2..=Format::MAX_SIGNIFICAND_BITS).contains(&significand);
        fits.then_some(Format { exponent: exponent as u16, significand: significand as u16 })
    }

    /// The bits of the exponent.
    pub fn exponent(self) -> u32 {
        self.exponent.into()
    }

    /// The bits of the significand, with the hidden one.
    pub fn significand(self) -> u32 {
        self.significand.into()
    }

    /// The bits of the significand that are stored.
    pub fn fraction(self) -> u32 {
        self.significand() - 1
    }

    /// The bits of a whole number.
    pub fn width(self) -> u32 {
        self.exponent() + self.significand()
    }

    /// The power of two that the least positive number is.
    pub fn least_power(self) -> i64 {
        2 - (1 << (self.exponent - 1)) - i64::from(self.fraction())
    }

    /// The bits of an infinity, less the sign. Those of each finite number are less, and a NaN's greater.
    fn infinite_magnitude(self) -> BigUint {
        BigUint::ones(self.exponent()) << self.fraction()
    }
}

/// The two indices.
impl fmt::Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.exponent, self.significand)
    }
}

impl Pool {
    /// Notes that the sort of `format` has been written as `name`, or else in full. It prints as a name that has
    /// always been used, as a client may compare an answer's signature with its own.
    pub fn note_format(&mut self, format: Format, name: Option<&'static str>) {
        let known = self.format_names.entry(format).or_insert(name);
        *known = known.and(name);
    }

    pub(crate) fn write_format(&self, out: &mut fmt::Formatter, format: Format) -> fmt::Result {
        match self.format_names.get(&format) {
            Some(Some(name)) => out.write_str(name),
            _ => write!(out, "(_ FloatingPoint {format})"),
        }
    }
}

/// A rounding mode.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[expect(missing_docs, reason = "they are named as in SMT-LIB")]
pub enum Rounding {
    NearestTiesToEven,
    NearestTiesToAway,
    TowardPositive,
    TowardNegative,
    TowardZero,
}

impl Rounding {
    /// Every mode, in the order of their declaration.
    pub const ALL: [Rounding; 5] = [
        Rounding::NearestTiesToEven,
        Rounding::NearestTiesToAway,
        Rounding::TowardPositive,
        Rounding::TowardNegative,
        Rounding::TowardZero,
    ];

    /// Its short name and its long one.
    pub fn names(self) -> [&'static str; 2] {
        match self {
            Rounding::NearestTiesToEven => ["RNE", "roundNearestTiesToEven"],
            Rounding::NearestTiesToAway => ["RNA", "roundNearestTiesToAway"],
            Rounding::TowardPositive => ["RTP", "roundTowardPositive"],
            Rounding::TowardNegative => ["RTN", "roundTowardNegative"],
            Rounding::TowardZero => ["RTZ", "roundTowardZero"],
        }
    }

    /// The mode that has `name`.
    pub fn from_name(name: &str) -> Option<Rounding> {
        Rounding::ALL.into_iter().find(|mode| mode.names().contains(&name))
    }
}

/// The kinds of float.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[expect(missing_docs, reason = "they are named as in SMT-LIB")]
pub enum Class {
    Zero,
    Subnormal,
    Normal,
    Infinite,
    NaN,
}

/// A floating-point number. Two are equal as for `=`, and so the zeros differ and NaN is itself.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Float {
    format: Format,
    class: Class,
    is_negative: bool,
    /// The exponent and the fraction, which order the numbers of one sign.
    magnitude: BitVec,
}

impl Float {
    /// The names of the values that are written as `(_ NAME exponent significand)`.
    pub const SPECIALS: [&str; 5] = ["+zero", "-zero", "+oo", "-oo", "NaN"];

    /// The value that is written as `(_ name exponent significand)`.
    pub fn special(name: &str, format: Format) -> Option<Float> {
        match name {
            "+zero" | "-zero" => Some(Float::zero(format, name == "-zero")),
            "+oo" | "-oo" => Some(Float::infinity(format, name == "-oo")),
            "NaN" => Some(Float::nan(format)),
            _ => None,
        }
    }

    /// The number that IEEE 754 encodes as `bits`, which have the width of `format`.
    pub fn from_bits(format: Format, bits: &BitVec) -> Float {
        match bits.as_word() {
            Some(word) => Float::from_word(format, word),
            None => {
                let bits = bits.to_unsigned();
                Float::new(format, bits.is_negative(format.width()), BitVec::new(format.width() - 1, bits))
            }
        }
    }

    /// The same for a format of up to 64 bits.
    pub fn from_word(format: Format, word: u64) -> Float {
        Float::new(format, word.is_negative(format.width()), BitVec::from_word(format.width() - 1, word))
    }

    /// `number`, rounded to `format`.
    pub fn from_number(format: Format, mode: Rounding, number: &Number) -> Float {
        exact::Exact::near(number, format).round(format, mode)
    }

    fn new(format: Format, is_negative: bool, magnitude: BitVec) -> Float {
        fn classify<B: Bits>(format: Format, magnitude: &B) -> Class {
            let infinite = B::ones(format.exponent()).shifted_left(format.fraction());
            match magnitude.cmp(&infinite) {
                Ordering::Greater => Class::NaN,
                Ordering::Equal => Class::Infinite,
                Ordering::Less if magnitude.is_null() => Class::Zero,
                Ordering::Less if magnitude.shifted_right(format.fraction()).is_null() => Class::Subnormal,
                Ordering::Less => Class::Normal,
            }
        }
        let class = match magnitude.as_word() {
            Some(word) => classify(format, &word),
            None => classify(format, &magnitude.to_unsigned()),
        };
        if class == Class::NaN { Float::nan(format) } else { Float { format, class, is_negative, magnitude } }
    }

    fn nan(format: Format) -> Float {
        let magnitude = BitVec::from_word(format.width() - 1, 0).complement();
        Float { format, class: Class::NaN, is_negative: false, magnitude }
    }

    fn zero(format: Format, is_negative: bool) -> Float {
        Float::new(format, is_negative, BitVec::from_word(format.width() - 1, 0))
    }

    fn infinity(format: Format, is_negative: bool) -> Float {
        Float::new(format, is_negative, BitVec::new(format.width() - 1, format.infinite_magnitude()))
    }

    /// Its format.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Its kind.
    pub fn class(&self) -> Class {
        self.class
    }

    /// Whether its sign is set. That of NaN is not.
    pub fn is_negative(&self) -> bool {
        self.is_negative
    }

    /// The same magnitude with the given sign.
    pub fn with_sign(&self, is_negative: bool) -> Float {
        Float { is_negative: is_negative && self.class != Class::NaN, ..self.clone() }
    }

    /// Its encoding, if that has at most 64 bits.
    pub fn as_word(&self) -> Option<u64> {
        let sign = u64::from(self.is_negative).checked_shl(self.format.width() - 1)?;
        Some(sign | self.magnitude.as_word()?)
    }

    /// Its encoding.
    pub fn to_bits(&self) -> BitVec {
        BitVec::from_word(1, self.is_negative.into()).concat(&self.magnitude)
    }

    /// Its sign, exponent and fraction, as `fp` takes them.
    pub fn fields(&self) -> [BitVec; 3] {
        let fraction = self.format.fraction();
        [
            BitVec::from_word(1, self.is_negative.into()),
            self.magnitude.extract(self.magnitude.width() - 1, fraction),
            self.magnitude.extract(fraction - 1, 0),
        ]
    }

    /// The real that it stands for, if it is finite.
    pub fn to_number(&self) -> Option<Number> {
        Some(self.exact()?.to_number())
    }

    /// IEEE 754's order, in which the zeros are equal and NaN has no place.
    fn compare(&self, other: &Float) -> Option<Ordering> {
        Some(match (self.class, other.class, self.is_negative, other.is_negative) {
            (Class::NaN, ..) | (_, Class::NaN, ..) => return None,
            (Class::Zero, Class::Zero, ..) => Ordering::Equal,
            (.., false, false) => self.magnitude.cmp(&other.magnitude),
            (.., true, true) => other.magnitude.cmp(&self.magnitude),
            (.., true, false) => Ordering::Less,
            (.., false, true) => Ordering::Greater,
        })
    }
}

impl fmt::Display for Float {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let is_own = |name: &&str| Float::special(name, self.format).as_ref() == Some(self);
        if let Some(name) = Float::SPECIALS.into_iter().find(is_own) {
            return write!(out, "(_ {name} {})", self.format);
        }
        out.write_str("(fp")?;
        for field in self.fields() {
            write!(out, " #b{:01$b}", field.to_unsigned(), field.width() as usize)?;
        }
        out.write_str(")")
    }
}
