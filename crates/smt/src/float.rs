//! Floating point to Z3 and back.

use alchemist_term::{BitVec, Class, Float, FloatOp, Format, Number, Op, Pool, Rounding, Sort, Term, Value};
use num_bigint::BigInt;
use z3_sys::{Z3_ast, Z3_sort};

use crate::Smt;
use crate::write::Writer;

/// Whether `formula` is about floats and bits alone, and so is best blasted whole to a circuit.
pub(crate) fn is_circuit(pool: &Pool, formula: Term) -> bool {
    let is_literal = |term| matches!(pool.op(term), Op::Float(_)) && pool.literal(term).is_some();
    let is_finite = |term| {
        matches!(pool.sort(term), Sort::Bool | Sort::BitVec(_) | Sort::Float(_) | Sort::Rounding)
            && !matches!(pool.op(term), Op::Call(_) | Op::Forall | Op::Exists)
            && (is_literal(term) || is_native(pool, term))
    };
    let parts = pool.walk(&[formula], |term| is_finite(term) && !is_literal(term));
    parts.iter().all(|&term| is_finite(term))
        && parts.iter().any(|&term| matches!(pool.sort(term), Sort::Float(_)))
}

/// Whether the exponent has bits enough for Z3 to count those of the significand in it.
fn is_roomy(format: Format) -> bool {
    format.exponent() > 3 && format.significand() < 1 << (format.exponent() - 1)
}

/// Whether the significand is no shorter than the exponent, without which Z3 refuses to add.
fn is_long(format: Format) -> bool {
    format.significand() >= format.exponent()
}

/// A long format to compute in for one that is not. With over twice the precision, and room for any quotient,
/// a sum, a quotient or a root that is rounded there and then back is what it would be if rounded once (Figueroa).
fn wider(format: Format) -> Option<Format> {
    Format::new(format.exponent() + 2, 2 * format.exponent() + 2)
        .filter(|_| is_roomy(format) && !is_long(format))
}

/// Whether Z3 can be left to work out the head of `term`. Its circuits are wrong for `fp.rem` by a subnormal number,
/// and for several operators where an exponent has too few bits to count a significand's. Others it refuses.
fn is_native(pool: &Pool, term: Term) -> bool {
    use FloatOp::*;
    let Op::Float(op) = pool.op(term) else { return true };
    let sorts = || pool.args(term).iter().chain([&term]).map(|&part| pool.sort(part));
    let mut formats =
        sorts().filter_map(|sort| if let Sort::Float(format) = sort { Some(format) } else { None });
    match op {
        Rem => false,
        Convert(_) if pool.args(term).len() == 1 => true,
        // Z3 4.8.12 gives up on a real that is not a numeral, and 5.5 seldom ends.
        Convert(_) if sorts().any(|sort| sort == Sort::Real) => false,
        Convert(_) | FromUnsigned(_) => formats.all(is_roomy),
        Add | Sub | Div | Sqrt | RoundToIntegral if formats.clone().all(|format| wider(format).is_some()) => {
            true
        }
        Add | Sub => formats.all(is_long),
        Div | Fma | Sqrt | RoundToIntegral => formats.all(|format| is_long(format) && is_roomy(format)),
        FromFields | Abs | Neg | Mul | Min | Max | Le | Lt | Ge | Gt | Eq => true,
        IsNormal | IsSubnormal | IsZero | IsInfinite | IsNaN | IsNegative | IsPositive => true,
        ToReal | ToUnsigned(_) | ToSigned(_) => true,
    }
}

impl Writer<'_> {
    pub fn float_constant(&mut self, float: &Float) -> Option<Z3_ast> {
        let c = self.c;
        if float.class() == Class::NaN {
            let sort = self.sort(Sort::Float(float.format()))?;
            return z3!(Z3_mk_fpa_nan(c, sort));
        }
        let [sign, exponent, fraction] =
            float.fields().map(|bits| self.constant(&bits.clone().into(), Sort::BitVec(bits.width())));
        z3!(Z3_mk_fpa_fp(c, sign?, exponent?, fraction?))
    }

    pub fn rounding_mode(&self, mode: Rounding) -> Option<Z3_ast> {
        match mode {
            Rounding::NearestTiesToEven => z3!(Z3_mk_fpa_rne(self.c)),
            Rounding::NearestTiesToAway => z3!(Z3_mk_fpa_rna(self.c)),
            Rounding::TowardPositive => z3!(Z3_mk_fpa_rtp(self.c)),
            Rounding::TowardNegative => z3!(Z3_mk_fpa_rtn(self.c)),
            Rounding::TowardZero => z3!(Z3_mk_fpa_rtz(self.c)),
        }
    }

    pub fn float(&mut self, op: FloatOp, term: Term, args: &[Z3_ast]) -> Option<Z3_ast> {
        let (c, pool) = (self.c, self.pool);
        if let Some(value) = pool.literal(term) {
            return self.constant(&value, pool.sort(term));
        }
        let sort = self.sort(pool.sort(term))?;
        let last = *pool.args(term).last()?;
        if !is_native(pool, term) {
            let lemma = match pool.sort(last) {
                Sort::Real => "(and (not (fp.isNaN a0)) (= (fp.isNegative a0) (< a2 0.0)))",
                _ => "true",
            };
            return self.stand_in(term, args, lemma);
        }
        if let (
            FloatOp::Add | FloatOp::Sub | FloatOp::Div | FloatOp::Sqrt | FloatOp::RoundToIntegral,
            Sort::Float(format),
        ) = (op, pool.sort(term))
            && let Some(wide) = wider(format)
        {
            let result = self.widened(op, args, wide)?;
            return z3!(Z3_mk_fpa_to_fp_float(c, args[0], result, sort));
        }
        let chain = |link: &dyn Fn(Z3_ast, Z3_ast) -> Option<Z3_ast>| crate::write::chain(c, args, link);
        match op {
            FloatOp::Abs => z3!(Z3_mk_fpa_abs(c, args[0])),
            FloatOp::Neg => z3!(Z3_mk_fpa_neg(c, args[0])),
            FloatOp::Add => self.sum(args[0], args[1], args[2], pool.sort(term)),
            FloatOp::Sub => self.sum(args[0], args[1], z3!(Z3_mk_fpa_neg(c, args[2]))?, pool.sort(term)),
            FloatOp::Mul | FloatOp::Div => self.with_signs_outside(op, pool.args(term)),
            FloatOp::Fma => {
                let [left, right] = self.in_order(args[1], args[2]);
                self.by_mode(args[0], |mode| z3!(Z3_mk_fpa_fma(c, mode, left, right, args[3])))
            }
            FloatOp::Sqrt => z3!(Z3_mk_fpa_sqrt(c, args[0], args[1])),
            FloatOp::Rem => None,
            FloatOp::RoundToIntegral => z3!(Z3_mk_fpa_round_to_integral(c, args[0], args[1])),
            FloatOp::Min => z3!(Z3_mk_fpa_min(c, args[0], args[1])),
            FloatOp::Max => z3!(Z3_mk_fpa_max(c, args[0], args[1])),
            FloatOp::Le => chain(&|left, right| z3!(Z3_mk_fpa_leq(c, left, right))),
            FloatOp::Lt => chain(&|left, right| z3!(Z3_mk_fpa_lt(c, left, right))),
            FloatOp::Ge => chain(&|left, right| z3!(Z3_mk_fpa_geq(c, left, right))),
            FloatOp::Gt => chain(&|left, right| z3!(Z3_mk_fpa_gt(c, left, right))),
            FloatOp::Eq => chain(&|left, right| z3!(Z3_mk_fpa_eq(c, left, right))),
            FloatOp::IsNormal => z3!(Z3_mk_fpa_is_normal(c, args[0])),
            FloatOp::IsSubnormal => z3!(Z3_mk_fpa_is_subnormal(c, args[0])),
            FloatOp::IsZero => z3!(Z3_mk_fpa_is_zero(c, args[0])),
            FloatOp::IsInfinite => z3!(Z3_mk_fpa_is_infinite(c, args[0])),
            FloatOp::IsNaN => z3!(Z3_mk_fpa_is_nan(c, args[0])),
            FloatOp::IsNegative => z3!(Z3_mk_fpa_is_negative(c, args[0])),
            FloatOp::IsPositive => z3!(Z3_mk_fpa_is_positive(c, args[0])),
            FloatOp::FromFields => z3!(Z3_mk_fpa_fp(c, args[0], args[1], args[2])),
            FloatOp::Convert(_) => match pool.sort(last) {
                _ if args.len() == 1 => z3!(Z3_mk_fpa_to_fp_bv(c, args[0], sort)),
                Sort::Float(_) => z3!(Z3_mk_fpa_to_fp_float(c, args[0], args[1], sort)),
                _ => z3!(Z3_mk_fpa_to_fp_signed(c, args[0], args[1], sort)),
            },
            FloatOp::FromUnsigned(_) => z3!(Z3_mk_fpa_to_fp_unsigned(c, args[0], args[1], sort)),
            FloatOp::ToUnsigned(width) => z3!(Z3_mk_fpa_to_ubv(c, args[0], args[1], width)),
            FloatOp::ToSigned(width) => z3!(Z3_mk_fpa_to_sbv(c, args[0], args[1], width)),
            FloatOp::ToReal => {
                let Sort::Float(format) = pool.sort(last) else { return None };
                self.real(args[0], format, sort)
            }
        }
    }

    /// `op` on a mode and its operands, in the [`wider`] format.
    fn widened(&mut self, op: FloatOp, args: &[Z3_ast], wide: Format) -> Option<Z3_ast> {
        let (c, mode, sort) = (self.c, args[0], self.sort(Sort::Float(wide))?);
        let widen = |operand| z3!(Z3_mk_fpa_to_fp_float(c, mode, operand, sort));
        let first = widen(args[1])?;
        match op {
            FloatOp::Add => self.sum(mode, first, widen(args[2])?, Sort::Float(wide)),
            FloatOp::Sub => self.sum(mode, first, widen(z3!(Z3_mk_fpa_neg(c, args[2]))?)?, Sort::Float(wide)),
            FloatOp::Div => z3!(Z3_mk_fpa_div(c, mode, first, widen(args[2])?)),
            FloatOp::Sqrt => z3!(Z3_mk_fpa_sqrt(c, mode, first)),
            _ => z3!(Z3_mk_fpa_round_to_integral(c, mode, first)),
        }
    }

    /// Two circuits for one function can take very long to be proved equal, so sums and products have one spelling.
    fn in_order(&self, left: Z3_ast, right: Z3_ast) -> [Z3_ast; 2] {
        let mut operands = [left, right];
        operands.sort_by_key(|&operand| z3!(Z3_get_ast_id(self.c, operand)));
        operands
    }

    /// `rounded` at `mode`, by cases. Z3 4.8.12 fails an assertion on `fp.fma` where the mode is an `ite`.
    fn by_mode(&self, mode: Z3_ast, rounded: impl Fn(Z3_ast) -> Option<Z3_ast>) -> Option<Z3_ast> {
        let modes: Vec<Z3_ast> =
            Rounding::ALL.iter().map(|&it| self.rounding_mode(it)).collect::<Option<_>>()?;
        if modes.contains(&mode) {
            return rounded(mode);
        }
        let case =
            |rest, &known| z3!(Z3_mk_ite(self.c, z3!(Z3_mk_eq(self.c, mode, known))?, rounded(known)?, rest));
        modes[1..].iter().try_fold(rounded(modes[0])?, case)
    }

    fn sum(&mut self, mode: Z3_ast, left: Z3_ast, right: Z3_ast, sort: Sort) -> Option<Z3_ast> {
        if let (true, Sort::Float(format)) = (left == right, sort) {
            let two = self.float_constant(&Float::from_number(format, Rounding::TowardZero, &2.into()))?;
            return self.product(mode, left, two);
        }
        let [left, right] = self.in_order(left, right);
        z3!(Z3_mk_fpa_add(self.c, mode, left, right))
    }

    /// A product or a quotient. Where the mode treats both signs alike, `fp.neg` and `fp.abs` move to the result.
    fn with_signs_outside(&mut self, op: FloatOp, args: &[Term]) -> Option<Z3_ast> {
        use Rounding::{NearestTiesToAway, NearestTiesToEven, TowardZero};
        let (c, pool, &[mode, left, right]) = (self.c, self.pool, args) else { return None };
        let is_symmetric = matches!(
            pool.value(mode),
            Some(Value::Rounding(NearestTiesToEven | NearestTiesToAway | TowardZero))
        );
        let within =
            |sign, term| (is_symmetric && pool.op(term) == Op::Float(sign)).then(|| pool.args(term)[0]);
        let mut operands = [left, right];
        let mut is_negated = false;
        for operand in &mut operands {
            while let Some(inner) = within(FloatOp::Neg, *operand) {
                *operand = inner;
                is_negated = !is_negated;
            }
        }
        let mut result = match operands.map(|operand| within(FloatOp::Abs, operand)) {
            [Some(left), Some(right)] => {
                self.scaled(op, mode, [left, right]).and_then(|it| z3!(Z3_mk_fpa_abs(c, it)))?
            }
            _ => self.scaled(op, mode, operands)?,
        };
        if is_negated {
            result = z3!(Z3_mk_fpa_neg(c, result))?;
        }
        Some(result)
    }

    /// The product or the quotient of two terms as they are.
    fn scaled(&mut self, op: FloatOp, mode: Term, operands: [Term; 2]) -> Option<Z3_ast> {
        let (mode, [left, right]) = (self.written(mode), operands.map(|operand| self.written(operand)));
        if op == FloatOp::Mul {
            return self.product(mode, left, right);
        }
        match self.pool.literal(operands[1]).and_then(|divisor| reciprocal(divisor.as_float()?)) {
            Some(factor) => self.float_constant(&factor).and_then(|factor| self.product(mode, left, factor)),
            None => z3!(Z3_mk_fpa_div(self.c, mode, left, right)),
        }
    }

    fn product(&self, mode: Z3_ast, left: Z3_ast, right: Z3_ast) -> Option<Z3_ast> {
        let [left, right] = self.in_order(left, right);
        z3!(Z3_mk_fpa_mul(self.c, mode, left, right))
    }

    /// `fp.to_real` in linear arithmetic. Z3's own raises 2 to a variable power, on which it often gives up.
    fn real(&mut self, float: Z3_ast, format: Format, sort: Z3_sort) -> Option<Z3_ast> {
        let c = self.c;
        let encoding = z3!(Z3_mk_fpa_to_ieee_bv(c, float))?;
        let is_set = |position| format!("(= ((_ extract {position} {position}) a1) #b1)");
        let power = |exponent: u64| format!("{}.0", BigInt::from(1) << exponent);
        let digits =
            (0..format.fraction()).map(|at| format!(" (ite {} {} 0.0)", is_set(at), power(at.into())));
        let (digits, hidden): (String, _) = (digits.collect(), power(format.fraction().into()));
        // A subnormal number has the unit of the exponent field 1.
        let units = format!("(let ((x (+ 0.0{digits}))) (ite (fp.isNormal a0) (+ {hidden} x) (* 2.0 x)))");
        let mut real = self.fill(&units, &[float, encoding])?;
        for at in 0..format.exponent() {
            let scaled = format!("(ite {} (* {} a0) a0)", is_set(format.fraction() + at), power(1 << at));
            real = self.fill(&scaled, &[real, encoding])?;
        }
        let unspecified = self.uninterpreted(Op::Float(FloatOp::ToReal), &[float], sort)?;
        let divisor = power((1 - format.least_power()) as u64);
        let whole = format!(
            "(ite (or (fp.isNaN a0) (fp.isInfinite a0)) a2 (/ (ite (fp.isNegative a0) (- a1) a1) {divisor}))"
        );
        self.fill(&whole, &[float, real, unspecified])
    }
}

/// One over `divisor`, if that is a float exactly. To multiply by it is then to divide, in a far smaller circuit.
fn reciprocal(divisor: &Float) -> Option<Float> {
    let exact = Number::ONE / divisor.to_number().filter(|number| !number.is_zero())?;
    let float = Float::from_number(divisor.format(), Rounding::TowardZero, &exact);
    (float.to_number()? == exact).then_some(float)
}

impl Smt {
    /// The float that `ast` is, if it is a numeral.
    pub(crate) fn read_float(&self, ast: Z3_ast, sort: Z3_sort) -> Option<(Value, Sort)> {
        let c = self.raw();
        let format = Format::new(z3!(Z3_fpa_get_ebits(c, sort)), z3!(Z3_fpa_get_sbits(c, sort)))?;
        if !z3!(Z3_is_numeral_ast(c, ast)) {
            return None;
        }
        let bits = if z3!(Z3_fpa_is_numeral_nan(c, ast)) {
            BitVec::from_word(format.width(), 0).complement().into()
        } else {
            self.read_value(z3!(Z3_simplify(c, z3!(Z3_mk_fpa_to_ieee_bv(c, ast))?))?)?
        };
        Some((Value::Float(Float::from_bits(format, bits.as_bitvec()?)), Sort::Float(format)))
    }

    /// The rounding mode that `ast` is, if it is a constant.
    pub(crate) fn read_rounding_mode(&self, ast: Z3_ast) -> Option<(Value, Sort)> {
        let mode = Rounding::from_name(&self.name(self.application(ast)?.0)?)?;
        Some((Value::Rounding(mode), Sort::Rounding))
    }
}
