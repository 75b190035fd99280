//! Random well-sorted terms of every theory are printed, and read back as they were.

use std::collections::{BTreeMap, HashSet};

use alchemist_term::{BitVec, Number, Op, Pool, Sort, Term, Value};
use fastrand::Rng;

use crate::problem;

const SCRIPT: &str = "
    (declare-datatype List ((nil) (|add one| (head Int) (tail List))))
    (define-fun |the macro| ((a Real) (b Bool)) Real a)
    (synth-fun f ((l List) (a (Array Int Bool)) (p Bool) (|let| Int) (|-1| Real) (s String) (v (_ BitVec 4))
        (h Float16) (m RoundingMode) (q (Seq Int)) (z (Set Int))) Bool)";

fn constant(pool: &mut Pool, random: &mut Rng) -> Term {
    let magnitude = Number::from(random.i64(0..99)) * Number::from(1i64 << random.u32(..63));
    let width = [1, 4, 4, 70][random.usize(..4)];
    let pieces = ["a", "\"", "\\", "u", "{41}", "é", "\n", "\r", ";", "|", "\u{2ffff}"];
    let text: String = (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
    match random.u8(..5) {
        0 => pool.bool(random.bool()),
        1 => pool.number(magnitude, Sort::Int),
        2 => pool.number(magnitude / Number::from(1000), Sort::Real),
        3 => pool.constant(BitVec::from_word(width, random.u64(..)).into(), Sort::BitVec(width)),
        _ => pool.constant(Value::from(&*text), Sort::String),
    }
}

#[test]
fn printing_then_reading_gives_the_same_term() {
    let mut problem = problem(SCRIPT).unwrap();
    let call = problem.read_body(0, "(= (|the macro| 1.0 p) 1.0)").unwrap();
    let pool = &problem.pool;
    let params = pool.function(problem.unknowns[0].function).params.clone();
    let (Sort::Declared(list), Sort::Array(array)) = (pool.sort(params[0]), pool.sort(params[1])) else {
        unreachable!()
    };
    let mut ops: Vec<Op> = Op::named().map(|(op, _)| op).collect();
    ops.extend([Op::Extract(3, 1), Op::ZeroExtend(3), Op::SignExtend(0), Op::Repeat(4), Op::IntToBv(4)]);
    ops.extend([Op::RotateLeft(1), Op::RotateRight(9), Op::ReLoop(1, 3), Op::ConstArray(array)]);
    ops.extend(pool.constructors(list).iter().flat_map(|&id| [Op::Construct(id), Op::Is(id)]));
    ops.extend([Op::Field(pool.constructors(list)[1], 1), pool.op(pool.args(call)[0])]);

    let (mut random, mut tried) = (Rng::with_seed(7), HashSet::new());
    for _ in 0..20 {
        // Arguments are drawn by sort, or the sorts with few operators would hardly be used.
        let mut terms: BTreeMap<Sort, Vec<Term>> = BTreeMap::new();
        let constants: Vec<_> = (0..12).map(|_| constant(&mut problem.pool, &mut random)).collect();
        for &leaf in params.iter().chain(&constants) {
            terms.entry(problem.pool.sort(leaf)).or_default().push(leaf);
        }
        for &op in ops.iter().cycle().take(3 * ops.len()) {
            let attempt = |_| {
                let count = random.usize(..5);
                // Often in the sort of the one before, or `fp.fma` would hardly ever get its four.
                let mut sorted = None;
                let mut argument = || {
                    sorted = sorted.filter(|_| random.bool()).or_else(|| random.choice(terms.values()));
                    random.choice(sorted?)
                };
                let args: Vec<Term> = (0..count).filter_map(|_| argument().copied()).collect();
                problem.pool.try_app(op, &args).ok()
            };
            let Some(term) = (0..30_000).find_map(attempt) else { continue };
            let sort = problem.pool.sort(term);
            if matches!(sort, Sort::BitVec(9..)) && !terms.contains_key(&sort) || problem.pool.size(term) > 20
            {
                continue;
            }
            let formula = problem.pool.app(Op::Eq, &[term, term]);
            let text = problem.pool.show(formula).to_string();
            assert_eq!(problem.read_body(0, &text), Ok(formula), "{text}");
            tried.insert(op);
            // Each further sort makes a fitting choice of arguments rarer.
            if terms.contains_key(&sort) || !matches!(sort, Sort::Seq(_) | Sort::Set(_) | Sort::Float(_)) {
                terms.entry(sort).or_default().push(term);
            }
        }
    }
    assert_eq!(ops.iter().find(|op| !tried.contains(op)), None);
}

#[test]
fn signed_and_fractional_constants_keep_their_value() {
    let (mut problem, mut random) = (problem("(synth-fun f () Real)").unwrap(), Rng::with_seed(7));
    for _ in 0..500 {
        let number = Number::ratio(random.i64(..) >> random.u32(..64), random.i64(1..50));
        let constant = problem.pool.number(number.clone(), Sort::Real);
        let text = problem.pool.show(constant).to_string();
        let term = problem.read_body(0, &text).unwrap();
        assert_eq!(problem.pool.literal(term), Some(number.into()), "{text}");
    }
}
