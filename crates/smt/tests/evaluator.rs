//! The evaluator against Z3: whatever value it gives a random term, Z3 must prove.

use alchemist_smt::{Context, Engine, Outcome, Smt};
use alchemist_term::{BitVec, Constructor, Number, Op, Pool, Sort, Term, Value};
use fastrand::Rng;

const WIDTHS: [u32; 5] = [1, 4, 32, 64, 70];

/// Constants at the edges of each sort, and the operators that are not written as one symbol.
fn materials(pool: &mut Pool, rng: &mut Rng) -> (Vec<Term>, Vec<Op>) {
    let mut terms = vec![pool.bool(false), pool.bool(true)];
    let integers = [
        "0",
        "1",
        "-1",
        "2",
        "3",
        "-7",
        "48",
        "9223372036854775807",
        "-9223372036854775808",
        "-36893488147419103232",
    ];
    for text in integers {
        terms.push(pool.number(text.parse().unwrap(), Sort::Int));
    }
    for text in ["0", "1", "-1/3", "5/2", "-0.125", "9223372036854775807/2"] {
        terms.push(pool.number(text.parse().unwrap(), Sort::Real));
    }
    for width in WIDTHS {
        let (one, all) = (BitVec::from_word(width, 1), BitVec::from_word(width, 0).complement());
        let sign = BitVec::new(width, one.to_unsigned() << (width - 1));
        let words = [0, 3, u64::from(width), rng.u64(..)].map(|word| BitVec::from_word(width, word));
        terms.extend(
            [one, all, sign]
                .into_iter()
                .chain(words)
                .map(|bits| pool.constant(bits.into(), Sort::BitVec(width))),
        );
    }
    for text in ["", "a", "ab", "abab", "7", "007", "-1", "\u{e9}\u{1F600}", "\"\\"] {
        terms.push(pool.constant(text.into(), Sort::String));
    }
    let list = pool.declare_sort("List");
    let mut constructor = |name: &str, fields: &[Sort]| {
        let fields = fields.iter().map(|&sort| (format!("{name}{sort:?}"), sort)).collect();
        pool.declare_constructor(Constructor { name: name.into(), datatype: list, fields })
    };
    let (nil, cons) = (constructor("nil", &[]), constructor("cons", &[Sort::Int, Sort::Declared(list)]));
    terms.push(pool.app(Op::Construct(nil), &[]));
    let mut ops =
        vec![Op::Construct(cons), Op::Field(cons, 0), Op::Field(cons, 1), Op::Is(nil), Op::Is(cons)];
    ops.extend([Op::Extract(3, 1), Op::ZeroExtend(6), Op::SignExtend(3), Op::SignExtend(60), Op::Repeat(2)]);
    ops.extend([Op::RotateLeft(5), Op::RotateRight(3), Op::RotateRight(64), Op::IntToBv(4), Op::IntToBv(70)]);
    ops.extend([Op::ReLoop(0, 0), Op::ReLoop(1, 2), Op::ReLoop(2, 1), Op::ReLoop(0, 3)]);
    ops.extend(
        [(Sort::Int, Sort::Int), (Sort::Bool, Sort::Int)]
            .map(|(index, element)| Op::ConstArray(pool.array(index, element))),
    );
    (terms, ops)
}

/// `op` on random earlier terms, most often of one sort.
fn random_application(pool: &mut Pool, rng: &mut Rng, op: Op, terms: &[Vec<Term>]) -> Option<Term> {
    (0..20_000).find_map(|_| {
        let mut kind = rng.choice(terms)?;
        let mut pick = |_| {
            kind = if rng.bool() { kind } else { &terms[rng.usize(..terms.len())] };
            kind[rng.usize(..kind.len())]
        };
        let mut args: Vec<Term> = (0..3).map(&mut pick).collect();
        args.truncate(rng.usize(..=3));
        pool.try_app(op, &args).ok()
    })
}

#[test]
fn every_operator_agrees_with_z3() {
    let (mut pool, mut rng) = (Pool::default(), Rng::with_seed(1));
    let (constants, mut ops) = materials(&mut pool, &mut rng);
    // These theories have tests of their own.
    let is_here = |op: &Op| !matches!(op, Op::Float(_) | Op::Seq(_) | Op::Set(_));
    ops.extend(Op::named().map(|(op, _)| op).filter(is_here));
    let mut by_sort: Vec<Vec<Term>> = Vec::new();
    let add = |by_sort: &mut Vec<Vec<Term>>, pool: &Pool, term| {
        let is_small = pool.size(term) <= 12
            && !matches!(pool.sort(term), Sort::BitVec(width) if !WIDTHS.contains(&width));
        match by_sort.iter_mut().find(|kind| pool.sort(kind[0]) == pool.sort(term)) {
            Some(kind) if is_small => kind.push(term),
            None if is_small => by_sort.push(vec![term]),
            _ => {}
        }
    };
    constants.into_iter().for_each(|term| add(&mut by_sort, &pool, term));
    let mut solver = Smt::new(Context::new()).solver(Engine::Incremental);
    solver.limit(200_000);
    let (mut proved, mut open) = (0, 0);
    for op in ops.iter().cycle().take(60 * ops.len()).copied() {
        let Some(term) = random_application(&mut pool, &mut rng, op, &by_sort) else { continue };
        add(&mut by_sort, &pool, term);
        let (value, sort) = (pool.evaluate(term), pool.sort(term));
        if !value.is_specified() || matches!(sort, Sort::RegLan) {
            continue;
        }
        let (constant, simple) = (pool.constant(value, sort), pool.simplify(term));
        let (claim, shown) = (pool.app(Op::Eq, &[term, constant, simple]), pool.show(constant).to_string());
        let violation = pool.not(claim);
        match solver.check_with(&pool, violation) {
            Outcome::Unsat => proved += 1,
            Outcome::Unknown => open += 1,
            Outcome::Sat(_) => panic!("Z3 denies that {} is {shown}", pool.show(term)),
        }
    }
    assert!(proved > 3_000 && open < proved / 20, "Z3 proved {proved} values and left {open} open");
}

#[test]
fn division_by_zero_is_unspecified() {
    let mut pool = Pool::default();
    let mut solver = Smt::new(Context::new()).solver(Engine::Incremental);
    for (op, sort) in [(Op::Div, Sort::Int), (Op::Mod, Sort::Int), (Op::Divide, Sort::Real)] {
        let [zero, five] = [0, 5].map(|integer| pool.number(Number::from(integer), sort));
        let quotient = pool.app(op, &[five, zero]);
        assert_eq!(pool.evaluate(quotient), Value::Unspecified);
        let is_zero = pool.app(Op::Eq, &[quotient, zero]);
        assert_eq!(pool.evaluate(is_zero), Value::Unspecified);
        for formula in [is_zero, pool.not(is_zero)] {
            assert!(matches!(solver.check_with(&pool, formula), Outcome::Sat(_)));
        }
    }
}

#[test]
fn models_give_values_of_any_size_back() {
    let (mut pool, mut rng) = (Pool::default(), Rng::with_seed(2));
    let mut solver = Smt::new(Context::new()).solver(Engine::Incremental);
    for constant in materials(&mut pool, &mut rng).0 {
        let variable = pool.variable("v", pool.sort(constant));
        let equation = pool.app(Op::Eq, &[variable, constant]);
        let Outcome::Sat(model) = solver.check_with(&pool, equation) else {
            panic!("{}", pool.show(equation))
        };
        assert_eq!(model.value(&pool, variable), pool.evaluate(constant));
    }
}
