//! The meaning of each operator.

use std::cmp::Ordering;

use itertools::Itertools;
use num_bigint::BigInt;

use crate::{BitVec, BvOp, Number, Op, Value, array, float, language, sequence, set, string};

/// The value of `op` on `args`, which must have the sorts that it takes.
///
/// The result is unspecified where an argument that matters is: `false` and anything is `false`.
/// Variables, calls and binders have no value of their own.
#[inline]
pub fn apply<'a>(op: Op, args: impl ExactSizeIterator<Item = &'a Value> + Clone) -> Value {
    let result = match op {
        Op::Not | Op::And | Op::Or | Op::Xor | Op::Implies => logic(op, args).map(Value::Bool),
        Op::Eq | Op::Distinct => equality(op, args).map(Value::Bool),
        Op::Ite => choice(args),
        Op::Le => ordered(args, Ordering::is_le),
        Op::Lt => ordered(args, Ordering::is_lt),
        Op::Ge => ordered(args, Ordering::is_ge),
        Op::Gt => ordered(args, Ordering::is_gt),
        Op::Add | Op::Sub | Op::Mul | Op::Divide | Op::Div | Op::Mod => {
            arithmetic(op, args).map(Value::Number)
        }
        Op::Abs | Op::ToReal | Op::Coerce | Op::ToInt | Op::IsInt | Op::IntToBv(_) => conversion(op, args),
        Op::Float(op) => float::apply(op, args),
        Op::Seq(op) => sequence::apply(op, args),
        Op::Set(op) => set::apply(op, args),
        Op::Str(op) => string::apply(op, args),
        Op::Construct(_) | Op::Field(..) | Op::Is(_) => datatype(op, args),
        Op::Const(_) | Op::Var(_) | Op::Call(_) | Op::Recur(_) | Op::Apply => None,
        Op::Forall | Op::Exists | Op::Let | Op::Lambda(_) | Op::Match => None,
        Op::Tabulated(_) => args.last().cloned(),
        Op::Re(_) | Op::ReLoop(..) => language::apply(op, args),
        Op::Select | Op::Store | Op::ConstArray(_) => array::apply(op, args),
        _ => bit_vector(op, args),
    };
    result.unwrap_or(Value::Unspecified)
}

#[inline]
fn logic<'a>(op: Op, args: impl ExactSizeIterator<Item = &'a Value>) -> Option<bool> {
    let last = args.len().saturating_sub(1);
    let mut truths = args.map(Value::as_bool);
    match op {
        Op::Not => Some(!truths.next()??),
        Op::And => Value::all(truths),
        Op::Or => Some(!Value::all(truths.map(|truth| Some(!truth?)))?),
        Op::Implies => {
            Some(!Value::all(truths.enumerate().map(|(position, truth)| Some(truth? != (position == last))))?)
        }
        _ => truths.try_fold(false, |parity, truth| Some(parity != truth?)),
    }
}

#[inline]
fn equality<'a>(op: Op, args: impl Iterator<Item = &'a Value> + Clone) -> Option<bool> {
    match op {
        Op::Eq => Value::all(args.tuple_windows().map(|(a, b)| a.same(b))),
        _ => Value::all(args.tuple_combinations().map(|(a, b)| Some(!a.same(b)?))),
    }
}

#[inline]
fn choice<'a>(mut args: impl Iterator<Item = &'a Value>) -> Option<Value> {
    let (condition, then, otherwise) = args.next_tuple()?;
    match condition.as_bool() {
        Some(truth) => Some(if truth { then } else { otherwise }.clone()),
        None => (then == otherwise).then(|| then.clone()),
    }
}

#[inline]
fn ordered<'a>(mut args: impl Iterator<Item = &'a Value>, holds: impl Fn(Ordering) -> bool) -> Option<Value> {
    let mut previous = args.next()?.as_number()?;
    for next in args {
        let next = next.as_number()?;
        if !holds(previous.cmp(next)) {
            return Some(false.into());
        }
        previous = next;
    }
    Some(true.into())
}

#[inline]
fn arithmetic<'a>(op: Op, mut args: impl ExactSizeIterator<Item = &'a Value>) -> Option<Number> {
    let first = args.next()?.as_number()?;
    if op == Op::Sub && args.len() == 0 {
        return Some(-first);
    }
    args.try_fold(first.clone(), |left, right| {
        let right = right.as_number()?;
        match op {
            Op::Add => Some(left + right),
            Op::Sub => Some(left - right),
            Op::Mul | Op::Divide if left.is_huge() || right.is_huge() => None,
            Op::Mul => Some(left * right),
            Op::Divide => (!right.is_zero()).then(|| left / right),
            Op::Div => left.div_euclid(right),
            _ => left.rem_euclid(right),
        }
    })
}

fn conversion<'a>(op: Op, mut args: impl Iterator<Item = &'a Value>) -> Option<Value> {
    let number = args.next()?.as_number()?;
    Some(match op {
        Op::Abs => number.abs().into(),
        Op::ToInt => number.floor().into(),
        Op::IsInt => number.is_integer().into(),
        Op::IntToBv(width) => BitVec::from_integer(width, &number.to_big().to_integer()).into(),
        _ => number.clone().into(),
    })
}

fn datatype<'a>(op: Op, mut args: impl Iterator<Item = &'a Value> + Clone) -> Option<Value> {
    if let Op::Construct(constructor) = op {
        return args
            .clone()
            .all(Value::is_specified)
            .then(|| Value::Data(constructor, args.cloned().collect()));
    }
    let Value::Data(found, fields) = args.next()? else { return None };
    match op {
        Op::Field(constructor, field) => (*found == constructor).then(|| fields[field as usize].clone()),
        _ => Some((op == Op::Is(*found)).into()),
    }
}

fn bit_vector<'a>(op: Op, args: impl Iterator<Item = &'a Value>) -> Option<Value> {
    let mut args = args.map(Value::as_bitvec);
    let first = args.next()??;
    let width = first.width();
    Some(match op {
        Op::Bv(op) => args.try_fold(first.clone(), |left, right| Some(left.combine(op, right?)))?.into(),
        Op::BvCompare(relation) => first.compare(relation, args.next()??).into(),
        Op::BvNot => first.complement().into(),
        Op::BvNeg => BitVec::from_word(width, 0).combine(BvOp::Sub, first).into(),
        Op::BvComp => BitVec::from_word(1, (first == args.next()??).into()).into(),
        Op::BvRedOr => (!first.is_zero()).into(),
        Op::BvRedAnd => first.complement().is_zero().into(),
        Op::BvToNat => Number::from(BigInt::from(first.to_unsigned())).into(),
        Op::Concat => args.try_fold(first.clone(), |high, low| Some(high.concat(low?)))?.into(),
        Op::Extract(high, low) => first.extract(high, low).into(),
        Op::ZeroExtend(extra) => first.extend(extra, false).into(),
        Op::SignExtend(extra) => first.extend(extra, true).into(),
        Op::Repeat(count) => (1..count).fold(first.clone(), |high, _| high.concat(first)).into(),
        Op::RotateLeft(count) => first.rotate_left(count).into(),
        Op::RotateRight(count) => first.rotate_left(width - count % width).into(),
        _ => unreachable!("{op:?} is not a bit-vector operator"),
    })
}
