//! Random formulas on sets, sequences and the operators on strings that Z3 lacks. A model must be true by
//! evaluation, and a formula that is called unsatisfiable must be false at every valuation that is tried.
//!
//! `COLLECTION_CASES=1000` makes the run longer.

use alchemist_smt::{Context, Engine, Outcome, Smt};
use alchemist_term::{BitVec, Op, Pool, Program, ReOp, SeqOp, SetOp, Sort, StrOp, Term, Value};
use fastrand::Rng;
use itertools::Itertools;

const CORE: [Op; 7] = [Op::Eq, Op::Eq, Op::Not, Op::And, Op::Ite, Op::Lt, Op::Add];

fn value(pool: &Pool, rng: &mut Rng, sort: Sort) -> Value {
    let items = |rng: &mut Rng, id| {
        (0..rng.usize(..4)).map(|_| value(pool, rng, pool.element(id))).collect::<Vec<_>>()
    };
    match sort {
        Sort::Bool => rng.bool().into(),
        Sort::BitVec(width) => BitVec::from_word(width, rng.u64(..4)).into(),
        Sort::String => ["", "a", "B", "ab", "aBa", "a-b"][rng.usize(..6)].into(),
        Sort::Seq(id) => Value::Seq(items(rng, id).into()),
        Sort::Set(id) => Value::set_of(items(rng, id)).unwrap(),
        _ => rng.i64(-1..4).into(),
    }
}

/// A formula over `variables` and a few constants, made by applying `ops` to what has been made before.
fn formula(pool: &mut Pool, rng: &mut Rng, variables: &[Term], ops: &[Op]) -> Term {
    let sorts: Vec<Sort> = variables.iter().map(|&variable| pool.sort(variable)).collect();
    let mut terms = variables.to_vec();
    for &sort in &sorts[1..] {
        terms.push(pool.constant(value(pool, rng, sort), sort));
    }
    let mut literals = Vec::new();
    while literals.len() < 2 {
        let op = if rng.bool() { ops[rng.usize(..ops.len())] } else { CORE[rng.usize(..CORE.len())] };
        let made = (0..200).find_map(|_| {
            // Later terms are likelier, so that they nest.
            let mut pick = |_| terms[rng.usize(..terms.len()).max(rng.usize(..terms.len()))];
            let args: Vec<Term> = (0..3).map(&mut pick).collect();
            pool.try_app(op, &args[..rng.usize(1..=3)]).ok()
        });
        let is_known = |sort| sorts.contains(&sort) || matches!(sort, Sort::Bool | Sort::RegLan);
        let is_fit = |&term: &Term| {
            let compares_languages =
                matches!(op, Op::Eq | Op::Ite) && pool.sort(pool.args(term)[1]) == Sort::RegLan;
            is_known(pool.sort(term)) && pool.size(term) < 16 && !compares_languages
        };
        let Some(term) = made.filter(is_fit) else { continue };
        if terms.contains(&term) || !pool.args(term).iter().all_unique() || pool.evaluate(term).is_specified()
        {
            continue;
        }
        terms.push(term);
        if pool.sort(term) == Sort::Bool && terms.len() > 14 {
            literals.push(if rng.bool() { term } else { pool.not(term) });
        }
    }
    pool.and(literals)
}

/// Z3 does not count all of its work on sequences, so its overruns are interrupted, as in the program.
fn watched() -> Smt {
    let context = Context::new();
    let interrupter = context.interrupter();
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(std::time::Duration::from_millis(100));
            interrupter.interrupt_overrun();
        }
    });
    Smt::new(context)
}

/// Checks random formulas on two variables of the `sort` that is made from `element`, and a few of simpler sorts.
fn assert_sound(element: Sort, sort: impl Fn(&mut Pool) -> Sort, ops: &[Op]) {
    let cases = std::env::var("COLLECTION_CASES").map_or(50, |text| text.parse().unwrap());
    let (mut pool, mut rng) = (Pool::default(), Rng::with_seed(1));
    let sort = sort(&mut pool);
    let mut names = ["a", "b", "e", "n"].into_iter();
    let variables = [sort, sort, element, Sort::Int].map(|sort| pool.variable(names.next().unwrap(), sort));
    let smt = watched();
    let (mut models, mut proofs, mut open) = (0, 0, 0);
    for _ in 0..cases {
        let formula = formula(&mut pool, &mut rng, &variables, ops);
        let mut program = Program::new(&pool, &variables, &[formula]);
        let mut solver = smt.solver(if rng.bool() { Engine::Incremental } else { Engine::Automatic });
        solver.limit(100_000);
        solver.assert(&pool, formula);
        match solver.check(&pool, &[]) {
            Outcome::Sat(model) => {
                let values = model.values(&pool, &variables);
                let truth = program.run(values.clone()).as_bool();
                assert_ne!(truth, Some(false), "{} at {values:?}", pool.show(formula));
                models += usize::from(values.iter().all(Value::is_specified));
            }
            Outcome::Unsat => {
                for _ in 0..300 {
                    let values = variables.map(|variable| value(&pool, &mut rng, pool.sort(variable)));
                    let truth = program.run(values.clone()).as_bool();
                    assert_ne!(truth, Some(true), "{} at {values:?}", pool.show(formula));
                }
                proofs += 1;
            }
            Outcome::Unknown => open += 1,
        }
    }
    let tally = format!("{}: {models} models, {proofs} proofs, {open} open", pool.show_sort(sort));
    println!("{tally}");
    assert!(models > cases / 10 && proofs > cases / 10 && open < cases / 4, "{tally}");
}

#[test]
fn sets_are_finite() {
    let mut ops: Vec<Op> = SetOp::NAMED.iter().map(|named| Op::Set(named.0)).collect();
    ops.extend([Op::Set(SetOp::Card); 3]);
    for element in [Sort::Int, Sort::Bool, Sort::BitVec(2), Sort::BitVec(32), Sort::String] {
        assert_sound(element, |pool| Sort::Set(pool.elements(element)), &ops);
    }
}

#[test]
fn sequences_agree_with_z3() {
    let ops: Vec<Op> = SeqOp::NAMED.iter().map(|named| Op::Seq(named.0)).collect();
    for element in [Sort::Int, Sort::Bool, Sort::BitVec(8)] {
        assert_sound(element, |pool| Sort::Seq(pool.elements(element)), &ops);
    }
}

#[test]
fn stand_ins_for_string_operators_are_true_to_them() {
    use StrOp::*;
    let strings =
        [ToUpper, ToLower, Rev, Update, ReplaceRe, ReplaceReAll, Concat, At, Substr, Len].map(Op::Str);
    let languages = [ReOp::FromStr, ReOp::Plus].map(Op::Re);
    assert_sound(Sort::String, |_| Sort::String, &[&strings[..], &languages].concat());
}

#[test]
fn nothing_is_concluded_from_an_infinite_set() {
    let mut pool = Pool::default();
    let sort = Sort::Set(pool.elements(Sort::Int));
    let [set, number] = [pool.variable("s", sort), pool.variable("n", Sort::Int)];
    let is_member = pool.app(Op::Set(SetOp::Member), &[number, set]);
    let is_full = pool.quantify(Op::Forall, &[number], is_member);
    let has_gap = pool.not(is_full);
    let all_have_gaps = pool.quantify(Op::Forall, &[set], has_gap);
    let mut solver = Smt::new(Context::new()).solver(Engine::Incremental);
    solver.limit(100_000);
    assert!(!matches!(solver.check_with(&pool, is_full), Outcome::Sat(_)));
    assert!(!matches!(solver.check_with(&pool, all_have_gaps), Outcome::Unsat));
}

#[test]
fn a_padded_string_is_read_from_a_model() {
    let mut pool = Pool::default();
    let text = pool.variable("s", Sort::String);
    let sides = [pool.int(5), pool.app(Op::Str(StrOp::Len), &[text])];
    let is_long = pool.app(Op::Lt, &sides);
    let mut solver = Smt::new(Context::new()).solver(Engine::Incremental);
    let Outcome::Sat(model) = solver.check_with(&pool, is_long) else { panic!("there are long strings") };
    assert!(model.value(&pool, text).as_string().is_some_and(|codes| codes.len() > 5));
}
