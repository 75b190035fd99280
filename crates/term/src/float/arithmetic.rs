//! Arithmetic on floats: the cases of NaN, the infinities and division by zero, around the exact operations.

use std::cmp::Ordering;

use super::{Class, Float, Format, Rounding};

/// Returns the processor's own result where it has the format and the mode, as that is many times quicker.
macro_rules! try_native {
    ($mode:expr, |$($operand:ident),*| $result:expr) => {
        if $mode == Rounding::NearestTiesToEven && $(let Some($operand) = $operand.as_single())&&* {
            return Float::from_word(Format::SINGLE, $result.to_bits().into());
        } else if $mode == Rounding::NearestTiesToEven && $(let Some($operand) = $operand.as_double())&&* {
            return Float::from_word(Format::DOUBLE, $result.to_bits());
        }
    };
}

impl Float {
    fn as_single(&self) -> Option<f32> {
        self.as_word().filter(|_| self.format == Format::SINGLE).map(|word| f32::from_bits(word as u32))
    }

    fn as_double(&self) -> Option<f64> {
        self.as_word().filter(|_| self.format == Format::DOUBLE).map(f64::from_bits)
    }

    /// The number of the other sign.
    pub fn negated(&self) -> Float {
        self.with_sign(!self.is_negative)
    }

    /// The number in another format.
    pub(super) fn convert(&self, format: Format, mode: Rounding) -> Float {
        match self.exact() {
            Some(exact) => exact.round(format, mode),
            None if self.class == Class::NaN => Float::nan(format),
            None => Float::infinity(format, self.is_negative),
        }
    }

    pub(super) fn integral(&self, mode: Rounding) -> Float {
        self.exact().map_or_else(|| self.clone(), |exact| exact.quantised(0, mode).round(self.format, mode))
    }
}

pub(super) fn add(mode: Rounding, x: &Float, y: &Float) -> Float {
    try_native!(mode, |x, y| x + y);
    match (x.exact(), y.exact()) {
        (Some(left), Some(right)) => left.plus(&right, mode).round(x.format, mode),
        (Some(_), None) => y.clone(),
        (None, Some(_)) => x.clone(),
        (None, None) if x == y => x.clone(),
        (None, None) => Float::nan(x.format),
    }
}

pub(super) fn multiply(mode: Rounding, x: &Float, y: &Float) -> Float {
    try_native!(mode, |x, y| x * y);
    match (x.exact(), y.exact()) {
        (Some(left), Some(right)) => left.times(&right).round(x.format, mode),
        _ if [x, y].iter().any(|it| matches!(it.class, Class::NaN | Class::Zero)) => Float::nan(x.format),
        _ => Float::infinity(x.format, x.is_negative != y.is_negative),
    }
}

pub(super) fn divide(mode: Rounding, x: &Float, y: &Float) -> Float {
    use Class::{Infinite, NaN, Zero};
    try_native!(mode, |x, y| x / y);
    let is_negative = x.is_negative != y.is_negative;
    match (x.class, y.class, x.exact().zip(y.exact())) {
        (NaN, ..) | (_, NaN, _) | (Zero, Zero, _) | (Infinite, Infinite, _) => Float::nan(x.format),
        (Infinite, ..) | (_, Zero, _) => Float::infinity(x.format, is_negative),
        (.., None) => Float::zero(x.format, is_negative),
        (.., Some((left, right))) => left.over(&right, x.format).round(x.format, mode),
    }
}

/// `x * y + z`, rounded once.
pub(super) fn fuse(mode: Rounding, x: &Float, y: &Float, z: &Float) -> Float {
    match (x.exact().zip(y.exact()), z.exact()) {
        (Some((left, right)), Some(addend)) => left.times(&right).plus(&addend, mode).round(x.format, mode),
        (Some(_), None) => z.clone(),
        (None, _) => add(mode, &multiply(mode, x, y), z),
    }
}

pub(super) fn root(mode: Rounding, x: &Float) -> Float {
    try_native!(mode, |x| x.sqrt());
    if x.is_negative && x.class != Class::Zero {
        return Float::nan(x.format);
    }
    x.exact().map_or_else(|| x.clone(), |exact| exact.root(x.format).round(x.format, mode))
}

pub(super) fn remainder(x: &Float, y: &Float) -> Float {
    match (x.exact(), y.exact()) {
        _ if matches!(y.class, Class::NaN | Class::Zero) => Float::nan(x.format),
        (None, _) => Float::nan(x.format),
        (Some(_), None) => x.clone(),
        // A remainder is always exact, so any mode will do.
        (Some(left), Some(right)) => left.remainder(&right).round(x.format, Rounding::TowardZero),
    }
}

/// The one that lies to the `side` of the other, or that is not NaN. Of two zeros it may be either.
pub(super) fn extreme(side: Ordering, x: &Float, y: &Float) -> Option<Float> {
    match x.compare(y) {
        None => Some(if x.class == Class::NaN { y } else { x }.clone()),
        Some(Ordering::Equal) => (x == y).then(|| x.clone()),
        Some(order) => Some(if order == side { x } else { y }.clone()),
    }
}
