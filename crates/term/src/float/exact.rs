//! Signed dyadic numbers of any size, and their rounding. Each operation on floats is exact here, or
//! close enough to round alike, and is then rounded once.

use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Zero};

use super::{Class, Float, Format, Rounding};
use crate::bitvec::Bits;
use crate::{BitVec, Number};

/// With two bits more than a significand, and one that tells whether any follow, a number rounds as it would whole.
const GUARD_BITS: u64 = 2;

/// `units` times two to the `power`. A zero has a sign.
#[derive(Debug, Clone)]
pub(super) struct Exact {
    pub is_negative: bool,
    pub units: BigUint,
    pub power: i64,
}

impl Float {
    /// Its value, if it is finite.
    pub(super) fn exact(&self) -> Option<Exact> {
        if self.class >= Class::Infinite {
            return None;
        }
        let (bits, fraction) = (self.magnitude.to_unsigned(), self.format.fraction());
        // The least exponent field is that of the subnormals, whose unit is also that of the next.
        let doublings = u32::try_from(&bits >> fraction).ok()?.saturating_sub(1);
        let units = bits - (BigUint::from(doublings) << fraction);
        Some(Exact {
            is_negative: self.is_negative,
            units,
            power: self.format.least_power() + i64::from(doublings),
        })
    }
}

impl Exact {
    pub fn integer(integer: BigInt) -> Exact {
        let (sign, units) = integer.into_parts();
        Exact { is_negative: sign == Sign::Minus, units, power: 0 }
    }

    /// What rounds to `format` as `number` does.
    pub fn near(number: &Number, format: Format) -> Exact {
        let (top, bottom) = number.to_big().into_raw();
        Exact::integer(top).over(&Exact::integer(bottom), format)
    }

    pub fn to_number(&self) -> Number {
        let power = self.power.min(0);
        BigRational::new(self.in_units_of(power), BigInt::one() << -power).into()
    }

    /// The number as a multiple of two to a `power` that is no greater than its own.
    fn in_units_of(&self, power: i64) -> BigInt {
        let sign = if self.is_negative { Sign::Minus } else { Sign::Plus };
        BigInt::from_biguint(sign, &self.units << (self.power - power))
    }

    pub fn times(&self, other: &Exact) -> Exact {
        let is_negative = self.is_negative != other.is_negative;
        Exact { is_negative, units: &self.units * &other.units, power: self.power + other.power }
    }

    /// The sum. Where its parts cancel, `mode` decides the sign of the zero.
    pub fn plus(&self, other: &Exact, mode: Rounding) -> Exact {
        let power = self.power.min(other.power);
        let mut sum = Exact { power, ..Exact::integer(self.in_units_of(power) + other.in_units_of(power)) };
        if sum.units.is_zero() {
            let signs_agree = self.is_negative == other.is_negative;
            sum.is_negative = if signs_agree { self.is_negative } else { mode == Rounding::TowardNegative };
        }
        sum
    }

    /// What rounds to `format` as the quotient does. The `divisor` is not zero.
    pub fn over(&self, divisor: &Exact, format: Format) -> Exact {
        let shift = divisor.units.bits() + u64::from(format.significand()) + GUARD_BITS;
        let (units, rest) = (&self.units << shift).div_rem(&divisor.units);
        let is_negative = self.is_negative != divisor.is_negative;
        Exact { is_negative, units, power: self.power - divisor.power - shift as i64 }.sticky(!rest.is_zero())
    }

    /// What rounds to `format` as the square root does.
    pub fn root(&self, format: Format) -> Exact {
        let shift = 2 * (i64::from(format.significand()) + GUARD_BITS as i64) + self.power.rem_euclid(2);
        let square = &self.units << shift;
        let units = square.sqrt();
        let is_inexact = &units * &units != square;
        Exact { is_negative: self.is_negative, units, power: (self.power - shift) / 2 }.sticky(is_inexact)
    }

    /// What is left after the nearest multiple of `divisor`, which is not zero, and the even one at a tie.
    pub fn remainder(&self, divisor: &Exact) -> Exact {
        let power = self.power.min(divisor.power);
        let [dividend, divisor] = [self, divisor].map(|number| &number.units << (number.power - power));
        let (quotient, rest) = dividend.div_rem(&divisor);
        let short = divisor - &rest;
        if short < rest || short == rest && quotient.is_odd() {
            Exact { is_negative: !self.is_negative, units: short, power }
        } else {
            Exact { is_negative: self.is_negative, units: rest, power }
        }
    }

    /// With one more bit, which is set if something has been cut off.
    fn sticky(self, is_inexact: bool) -> Exact {
        Exact { units: (self.units << 1u8) + u8::from(is_inexact), power: self.power - 1, ..self }
    }

    /// The number rounded to a multiple of two to the `power`.
    pub fn quantised(&self, power: i64, mode: Rounding) -> Exact {
        let Ok(cut @ 1..) = u64::try_from(power - self.power) else {
            return Exact { units: &self.units << (self.power - power), power, ..*self };
        };
        let kept = &self.units >> cut;
        let lowest = self.units.trailing_zeros().unwrap_or(cut);
        let against_half = if self.units.bit(cut - 1) { (cut - 1).cmp(&lowest) } else { Ordering::Less };
        let grows = match mode {
            Rounding::NearestTiesToEven => against_half.is_gt() || against_half.is_eq() && kept.is_odd(),
            Rounding::NearestTiesToAway => against_half.is_ge(),
            Rounding::TowardPositive => lowest < cut && !self.is_negative,
            Rounding::TowardNegative => lowest < cut && self.is_negative,
            Rounding::TowardZero => false,
        };
        Exact { units: kept + u8::from(grows), power, ..*self }
    }

    /// The number rounded to an integer.
    pub fn to_integer(&self, mode: Rounding) -> BigInt {
        self.quantised(0, mode).in_units_of(0)
    }

    /// The number rounded to `format`.
    pub fn round(&self, format: Format, mode: Rounding) -> Float {
        if self.units.is_null() {
            return Float::zero(format, self.is_negative);
        }
        let power = self.power + self.units.bits() as i64 - i64::from(format.significand());
        let power = power.max(format.least_power());
        // The hidden bit, and any carry out of the significand, add themselves to the exponent.
        let doublings = BigUint::from((power - format.least_power()) as u64);
        let magnitude = (doublings << format.fraction()) + self.quantised(power, mode).units;
        let stays_finite = match mode {
            Rounding::NearestTiesToEven | Rounding::NearestTiesToAway => false,
            Rounding::TowardPositive => self.is_negative,
            Rounding::TowardNegative => !self.is_negative,
            Rounding::TowardZero => true,
        };
        let magnitude = magnitude.min(format.infinite_magnitude() - u8::from(stays_finite));
        Float::new(format, self.is_negative, BitVec::new(format.width() - 1, magnitude))
    }
}
