//! What a default grammar offers for floats.

use alchemist_term::{Float, FloatOp, Format, Number, Op, Rounding, Sort, Value};

/// The usual operators on floats of `format`, each with the sorts of its arguments.
pub(crate) fn operators(format: Format) -> Vec<(Op, Vec<Sort>)> {
    use FloatOp::*;
    let (float, mode) = (Sort::Float(format), Sort::Rounding);
    let groups: [(&[FloatOp], &[Sort]); 4] = [
        (&[Neg, Abs, IsNaN, IsZero, IsInfinite, IsNegative], &[float]),
        (&[Lt, Le, Eq, Min, Max], &[float, float]),
        (&[Sqrt, RoundToIntegral], &[mode, float]),
        (&[Add, Sub, Mul, Div], &[mode, float, float]),
    ];
    groups.iter().flat_map(|(ops, sorts)| ops.iter().map(|&op| (Op::Float(op), sorts.to_vec()))).collect()
}

/// The operators that lead from a float of `format` to `other`, or back.
pub(crate) fn conversions(format: Format, other: Sort) -> Vec<(Op, Vec<Sort>)> {
    let (float, mode) = (Sort::Float(format), Sort::Rounding);
    let from_other = (FloatOp::Convert(format), vec![mode, other]);
    let shapes = match other {
        Sort::Float(_) if other != float => vec![from_other],
        Sort::Real => vec![from_other, (FloatOp::ToReal, vec![float])],
        Sort::BitVec(width) => vec![
            from_other,
            (FloatOp::Convert(format), vec![other]),
            (FloatOp::FromUnsigned(format), vec![mode, other]),
            (FloatOp::ToSigned(width), vec![mode, float]),
            (FloatOp::ToUnsigned(width), vec![mode, float]),
        ],
        _ => Vec::new(),
    };
    shapes.into_iter().map(|(op, sorts)| (Op::Float(op), sorts)).collect()
}

/// Zero and one.
pub(crate) fn simplest(format: Format) -> Vec<Value> {
    let float = |number| Value::Float(Float::from_number(format, Rounding::NearestTiesToEven, &number));
    vec![float(Number::ZERO), float(Number::ONE)]
}
