//! The evaluator's floats against Z3's circuits and its rewriter.
//!
//! `FLOAT_CASES=100` makes the run longer.

use alchemist_smt::{Context, Engine, Outcome, Smt};
use alchemist_term::{
    BitVec, BvOp, Float, FloatOp, Format, Number, Op, Pool, Rounding, Sort, Term, Value, apply,
};
use fastrand::Rng;

/// Bits in long runs, which give the special values, ties and carries.
fn bits(rng: &mut Rng, width: u32) -> BitVec {
    let flips = [2, 4, 16][rng.usize(..3)];
    let mut bit = rng.bool();
    let digits = (0..width).map(|_| {
        bit ^= rng.u32(..flips) == 0;
        u8::from(bit)
    });
    BitVec::new(width, num_bigint::BigUint::from_radix_be(&digits.collect::<Vec<_>>(), 2).unwrap())
}

fn value(rng: &mut Rng, sort: Sort) -> Value {
    match sort {
        Sort::Float(format) if rng.u8(..8) == 0 => {
            Value::Float(Float::special(Float::SPECIALS[rng.usize(..5)], format).unwrap())
        }
        Sort::Float(format) => Value::Float(Float::from_bits(format, &bits(rng, format.width()))),
        Sort::Rounding => Value::Rounding(Rounding::ALL[rng.usize(..5)]),
        Sort::BitVec(width) => bits(rng, width).into(),
        _ => Number::ratio(rng.i64(-5000..5000), rng.i64(1..3000)).into(),
    }
}

/// Every operator that takes or gives a float of `format`, with the sorts of its arguments.
fn shapes(pool: &mut Pool, format: Format) -> Vec<(Op, Vec<Sort>)> {
    let (float, mode) = (Sort::Float(format), Sort::Rounding);
    let mut lists = vec![vec![float], vec![float; 2], vec![float; 3], vec![Sort::BitVec(format.width())]];
    lists.extend((1..=3).map(|count| [vec![mode], vec![float; count]].concat()));
    lists.push([1, format.exponent(), format.fraction()].map(Sort::BitVec).into());
    let others = [Sort::BitVec(2), Sort::BitVec(5), Sort::BitVec(33), Sort::Real, Sort::Float(Format::HALF)];
    lists.extend(others.map(|other| vec![mode, other]));
    let mut ops: Vec<FloatOp> = FloatOp::NAMED.iter().map(|named| named.0).collect();
    ops.extend([FloatOp::Convert(format), FloatOp::Convert(Format::HALF), FloatOp::FromUnsigned(format)]);
    ops.extend(
        [2, 5, 32].into_iter().flat_map(|width| [FloatOp::ToSigned(width), FloatOp::ToUnsigned(width)]),
    );
    let mut shapes = Vec::new();
    for (op, sorts) in ops.into_iter().flat_map(|op| lists.iter().map(move |sorts| (Op::Float(op), sorts))) {
        let args: Vec<Term> = sorts.iter().map(|&sort| pool.variable("x", sort)).collect();
        if pool.try_app(op, &args).is_ok_and(|term| pool.sort(term) == float || sorts.contains(&float)) {
            shapes.push((op, sorts.clone()));
        }
    }
    shapes
}

/// Arguments for `op`. A fused product is often cancelled, as only that shows its lowest bits.
fn arguments(rng: &mut Rng, op: Op, sorts: &[Sort]) -> Vec<Value> {
    let mut values: Vec<Value> = sorts.iter().map(|&sort| value(rng, sort)).collect();
    if op == Op::Float(FloatOp::Fma) && rng.bool() {
        let product = apply(Op::Float(FloatOp::Mul), values[..3].iter());
        values[3] = apply(Op::Float(FloatOp::Neg), [product].iter());
    } else if op == Op::Float(FloatOp::Add) && rng.u8(..4) == 0 {
        values[2] = values[1].clone();
    }
    values
}

/// A formula that is true, but not by rewriting: no square is 2 modulo 4.
fn hidden_truth(pool: &mut Pool) -> Term {
    let word = pool.variable("w", Sort::BitVec(2));
    let square = pool.app(Op::Bv(BvOp::Mul), &[word, word]);
    let two = pool.constant(BitVec::from_word(2, 2).into(), Sort::BitVec(2));
    pool.app(Op::Distinct, &[square, two])
}

/// Z3 must prove each value that the evaluator gives, and allow any where that gives none.
fn assert_agreement(exponent: u32, significand: u32, cases: usize) {
    let cases = std::env::var("FLOAT_CASES").map_or(cases, |text| text.parse().unwrap());
    let (mut pool, mut rng) = (Pool::default(), Rng::with_seed(1));
    let mut solver = Smt::new(Context::new()).solver(Engine::Incremental);
    solver.limit(20_000_000);
    let truth = hidden_truth(&mut pool);
    let (mut decided, mut open) = (0, 0);
    for (op, sorts) in shapes(&mut pool, Format::new(exponent, significand).unwrap()) {
        for _ in 0..cases {
            let values = arguments(&mut rng, op, &sorts);
            let mut args = Vec::new();
            for (real, &sort) in values.iter().zip(&sorts) {
                // On constants alone, Z3 does without its circuits.
                let [real, decoy] = [real.clone(), value(&mut rng, sort)].map(|it| pool.constant(it, sort));
                args.push(if rng.bool() { real } else { pool.app(Op::Ite, &[truth, real, decoy]) });
            }
            let term = pool.app(op, &args);
            let (sort, result) = (pool.sort(term), apply(op, values.iter()));
            let is_specified = result.is_specified();
            let claimed = match op {
                _ if is_specified => result,
                Op::Float(FloatOp::Min | FloatOp::Max) => values[rng.usize(..2)].clone(),
                _ => value(&mut rng, sort),
            };
            let claimed = pool.constant(claimed, sort);
            let equation = pool.app(Op::Eq, &[term, claimed]);
            let formula = if is_specified || rng.bool() { pool.not(equation) } else { equation };
            match (solver.check_with(&pool, formula), is_specified) {
                (Outcome::Unsat, true) | (Outcome::Sat(_), false) => decided += 1,
                (Outcome::Unknown, _) => open += 1,
                _ => panic!("Z3 disagrees on {}", pool.show(formula)),
            }
        }
    }
    assert!(open < decided / 20, "Z3 decided {decided} cases and left {open} open");
}

#[test]
fn standard_formats_agree_with_z3() {
    assert_agreement(5, 11, 6);
    assert_agreement(8, 24, 4);
    assert_agreement(11, 53, 1);
}

#[test]
fn other_formats_agree_with_z3() {
    for (exponent, significand) in [(4, 4), (8, 8), (5, 3), (3, 12), (2, 6)] {
        assert_agreement(exponent, significand, 4);
    }
}

#[test]
fn models_give_floats_back() {
    let (mut pool, mut rng) = (Pool::default(), Rng::with_seed(2));
    let mut solver = Smt::new(Context::new()).solver(Engine::Incremental);
    let sorts = [Format::HALF, Format::DOUBLE, Format::QUADRUPLE].map(Sort::Float);
    for sort in sorts.into_iter().chain([Sort::Rounding]).cycle().take(100) {
        let (variable, expected) = (pool.variable("v", sort), value(&mut rng, sort));
        let constant = pool.constant(expected.clone(), sort);
        let equation = pool.app(Op::Eq, &[variable, constant]);
        let Outcome::Sat(model) = solver.check_with(&pool, equation) else {
            panic!("{}", pool.show(equation))
        };
        assert_eq!(model.value(&pool, variable), expected);
    }
}

/// Z3's own circuits have each of these wrong, in 4.8.12 or in 5.5.
#[test]
fn no_proof_rests_on_a_faulty_circuit() {
    let mut pool = Pool::default();
    let mut solver = Smt::new(Context::new()).solver(Engine::Incremental);
    let truth = hidden_truth(&mut pool);
    let cramped = Format::new(3, 12).unwrap();
    let float = |format, word| Value::Float(Float::from_word(format, word));
    let mode = Value::Rounding(Rounding::NearestTiesToEven);
    let cases = [
        (FloatOp::Sqrt, [Value::Rounding(Rounding::TowardNegative), float(cramped, 1)]),
        (FloatOp::RoundToIntegral, [mode.clone(), float(cramped, 31)]),
        (FloatOp::Convert(cramped), [mode, float(Format::HALF, 0x3ff)]),
        (FloatOp::Rem, [float(cramped, 0x1c87), float(cramped, 7)]),
    ];
    for (op, values) in cases {
        let [first, second] = values.clone().map(|value| {
            let sort = value.as_float().map_or(Sort::Rounding, |float| Sort::Float(float.format()));
            pool.constant(value, sort)
        });
        let decoy = pool.app(Op::Float(FloatOp::Neg), &[second]);
        let second = pool.app(Op::Ite, &[truth, second, decoy]);
        let term = pool.app(Op::Float(op), &[first, second]);
        let expected = pool.constant(apply(Op::Float(op), values.iter()), pool.sort(term));
        let equation = pool.app(Op::Eq, &[term, expected]);
        assert!(matches!(solver.check_with(&pool, equation), Outcome::Sat(_)), "{}", pool.show(equation));
    }
}

/// Sums, products and quotients reach Z3 in a normal form, which must keep their values.
#[test]
fn signs_and_powers_of_two_may_move() {
    let (mut pool, mut rng) = (Pool::default(), Rng::with_seed(3));
    let mut solver = Smt::new(Context::new()).solver(Engine::Incremental);
    let format = Format::new(4, 4).unwrap();
    let sort = Sort::Float(format);
    for op in [FloatOp::Add, FloatOp::Sub, FloatOp::Mul, FloatOp::Div].into_iter().cycle().take(600) {
        let mode = pool.constant(value(&mut rng, Sort::Rounding), Sort::Rounding);
        let signs = [&[][..], &[FloatOp::Abs], &[FloatOp::Neg], &[FloatOp::Abs, FloatOp::Neg]];
        let [left, right] = [(); 2].map(|()| {
            let power = Value::Float(Float::from_word(format, rng.u64(..32) << format.fraction()));
            let constant = pool.constant(if rng.u8(..3) == 0 { power } else { value(&mut rng, sort) }, sort);
            signs[rng.usize(..4)]
                .iter()
                .fold(constant, |operand, &sign| pool.app(Op::Float(sign), &[operand]))
        });
        let term = pool.app(Op::Float(op), &[mode, left, if rng.u8(..8) == 0 { left } else { right }]);
        let expected = pool.constant(pool.evaluate(term), sort);
        let violation = pool.app(Op::Distinct, &[term, expected]);
        assert!(matches!(solver.check_with(&pool, violation), Outcome::Unsat), "{}", pool.show(violation));
    }
}
