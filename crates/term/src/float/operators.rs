//! The sorts, the meanings and the spellings of the operators on floats.

use std::cmp::Ordering;
use std::fmt;

use itertools::Itertools;
use num_bigint::BigInt;

use super::arithmetic::{add, divide, extreme, fuse, multiply, remainder, root};
use super::exact::Exact;
use super::{Class, Float, Format};
use crate::signature::{Check, Checked, MANY, vector};
use crate::{BitVec, FloatOp, Op, Sort, SortError, Value};

pub(crate) fn sort(op: FloatOp, check: &Check) -> Checked {
    use FloatOp::*;
    let float = |position| match check.sort(position) {
        sort @ Sort::Float(_) => Ok(sort),
        _ => check.mismatch(position, "a float"),
    };
    let floats = |count| check.arity(count).and_then(|_| check.all(float(0)?));
    let rounded = |count: usize| {
        check.arity(count + 1..=count + 1)?.expect(0, Sort::Rounding)?;
        (1..=count).try_fold(float(1)?, |sort, position| check.expect(position, sort))
    };
    match op {
        Abs | Neg => floats(1..=1),
        Rem | Min | Max => floats(2..=2),
        Sqrt | RoundToIntegral => rounded(1),
        Add | Sub | Mul | Div => rounded(2),
        Fma => rounded(3),
        Le | Lt | Ge | Gt | Eq => floats(2..=MANY).and(Ok(Sort::Bool)),
        IsNormal | IsSubnormal | IsZero | IsInfinite | IsNaN | IsNegative | IsPositive => {
            floats(1..=1).and(Ok(Sort::Bool))
        }
        ToReal => floats(1..=1).and(Ok(Sort::Real)),
        ToUnsigned(width) | ToSigned(width) => rounded(1).and(vector(Some(width))),
        FromFields => {
            check.arity(3..=3)?.expect(0, Sort::BitVec(1))?;
            let format = Format::new(check.width(1)?, check.width(2)?.saturating_add(1));
            format.map(Sort::Float).ok_or(SortError::Index)
        }
        Convert(format) if check.args.len() == 1 && check.sort(0) != Sort::Rounding => {
            check.expect(0, Sort::BitVec(format.width())).and(Ok(Sort::Float(format)))
        }
        Convert(format) => {
            check.arity(2..=2)?.expect(0, Sort::Rounding)?;
            match check.sort(1) {
                Sort::Float(_) | Sort::Real | Sort::BitVec(_) => Ok(Sort::Float(format)),
                _ => check.mismatch(1, "a float, a Real or a bit-vector"),
            }
        }
        FromUnsigned(format) => {
            check.arity(2..=2)?.expect(0, Sort::Rounding)?;
            check.width(1).and(Ok(Sort::Float(format)))
        }
    }
}

pub(crate) fn apply<'a>(op: FloatOp, args: impl Iterator<Item = &'a Value> + Clone) -> Option<Value> {
    let arg = |position: usize| args.clone().nth(position);
    let float = |position| arg(position)?.as_float();
    let mode = || if let Value::Rounding(mode) = arg(0)? { Some(*mode) } else { None };
    let is = |class| Some((float(0)?.class == class).into());
    let chain = |holds: fn(Ordering) -> bool| {
        let link = |(a, b): (&Value, &Value)| Some(a.as_float()?.compare(b.as_float()?).is_some_and(holds));
        Value::all(args.clone().tuple_windows().map(link)).map(Value::Bool)
    };
    let integer = || Some(float(1)?.exact()?.to_integer(mode()?));
    Some(Value::Float(match op {
        FloatOp::Abs => float(0)?.with_sign(false),
        FloatOp::Neg => float(0)?.negated(),
        FloatOp::Add => add(mode()?, float(1)?, float(2)?),
        FloatOp::Sub => add(mode()?, float(1)?, &float(2)?.negated()),
        FloatOp::Mul => multiply(mode()?, float(1)?, float(2)?),
        FloatOp::Div => divide(mode()?, float(1)?, float(2)?),
        FloatOp::Fma => fuse(mode()?, float(1)?, float(2)?, float(3)?),
        FloatOp::Sqrt => root(mode()?, float(1)?),
        FloatOp::Rem => remainder(float(0)?, float(1)?),
        FloatOp::RoundToIntegral => float(1)?.integral(mode()?),
        FloatOp::Min => extreme(Ordering::Less, float(0)?, float(1)?)?,
        FloatOp::Max => extreme(Ordering::Greater, float(0)?, float(1)?)?,
        FloatOp::FromFields => {
            let (sign, exponent, fraction) = args.clone().map_while(Value::as_bitvec).next_tuple()?;
            let format = Format::new(exponent.width(), fraction.width() + 1)?;
            Float::new(format, !sign.is_zero(), exponent.concat(fraction))
        }
        FloatOp::Convert(format) => match arg(1) {
            None => Float::from_bits(format, arg(0)?.as_bitvec()?),
            Some(Value::Float(float)) => float.convert(format, mode()?),
            Some(Value::Number(number)) => Float::from_number(format, mode()?, number),
            Some(bits) => Exact::integer(bits.as_bitvec()?.to_signed()).round(format, mode()?),
        },
        FloatOp::FromUnsigned(format) => {
            Exact::integer(arg(1)?.as_bitvec()?.to_unsigned().into()).round(format, mode()?)
        }
        FloatOp::Le => return chain(Ordering::is_le),
        FloatOp::Lt => return chain(Ordering::is_lt),
        FloatOp::Ge => return chain(Ordering::is_ge),
        FloatOp::Gt => return chain(Ordering::is_gt),
        FloatOp::Eq => return chain(Ordering::is_eq),
        FloatOp::IsNormal => return is(Class::Normal),
        FloatOp::IsSubnormal => return is(Class::Subnormal),
        FloatOp::IsZero => return is(Class::Zero),
        FloatOp::IsInfinite => return is(Class::Infinite),
        FloatOp::IsNaN => return is(Class::NaN),
        FloatOp::IsNegative => return Some(float(0)?.is_negative.into()),
        FloatOp::IsPositive => return Some(float(0)?.negated().is_negative.into()),
        FloatOp::ToReal => return float(0)?.to_number().map(Value::Number),
        FloatOp::ToUnsigned(width) => return encode(integer()?, width, |bits| bits.to_unsigned().into()),
        FloatOp::ToSigned(width) => return encode(integer()?, width, BitVec::to_signed),
    }))
}

/// `integer` in so many bits, if `decode` gives it back.
fn encode(integer: BigInt, width: u32, decode: fn(&BitVec) -> BigInt) -> Option<Value> {
    let bits = BitVec::from_integer(width, &integer);
    (decode(&bits) == integer).then(|| bits.into())
}

pub(crate) fn write(op: FloatOp, out: &mut fmt::Formatter) -> fmt::Result {
    match op {
        FloatOp::Convert(format) => write!(out, "(_ to_fp {format})"),
        FloatOp::FromUnsigned(format) => write!(out, "(_ to_fp_unsigned {format})"),
        FloatOp::ToUnsigned(width) => write!(out, "(_ fp.to_ubv {width})"),
        FloatOp::ToSigned(width) => write!(out, "(_ fp.to_sbv {width})"),
        _ => out.write_str(Op::Float(op).name().expect("every other operator has a plain name")),
    }
}
