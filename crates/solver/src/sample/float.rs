//! Random floats. Nearly every false identity fails at a zero, an infinity or NaN, at an end of the range,
//! or where a rounding shows, and uniform bits seldom give any of those.

use alchemist_term::{BitVec, BvOp, Float, Format, Number, Rounding};
use fastrand::Rng;

/// Halves up to this size give ties for rounding to an integer, and make equal values common.
const MOST_HALVES: i64 = 7;

/// A float, at times one next to `near`. `bits` draws a bit-vector of a given width.
pub(super) fn float(
    rng: &mut Rng,
    format: Format,
    near: Option<&Float>,
    bits: impl Fn(&mut Rng, u32) -> BitVec,
) -> Float {
    let rounded = |number| Float::from_number(format, Rounding::NearestTiesToEven, &number);
    let special = |name| Float::special(name, format).expect("it is the name of a special value");
    let float = match (rng.u8(..12), near) {
        (0 | 1, _) => special("+zero"),
        (2, _) => special("+oo"),
        (3, _) => special("NaN"),
        // The least number and the greatest are next to these.
        (4, _) => {
            let (end, op) = if rng.bool() { ("+zero", BvOp::Add) } else { ("+oo", BvOp::Sub) };
            stepped(&special(end), op, rng.u64(1..=3))
        }
        (5 | 6, Some(near)) => stepped(near, if rng.bool() { BvOp::Add } else { BvOp::Sub }, rng.u64(..=1)),
        (5..=7, _) => rounded(Number::ratio(rng.i64(1..=MOST_HALVES), 2)),
        // These fill the significand, and are so close in size that their sums round.
        (8 | 9, _) => rounded(Number::ratio(rng.i64(1..1000), rng.i64(1..100))),
        _ => Float::from_bits(format, &bits(rng, format.width())),
    };
    float.with_sign(rng.bool())
}

/// The float whose encoding is so many `steps` up or down from that of `float`.
fn stepped(float: &Float, op: BvOp, steps: u64) -> Float {
    let format = float.format();
    Float::from_bits(format, &float.to_bits().combine(op, &BitVec::from_word(format.width(), steps)))
}
