//! Random guarded affine targets, solved end to end. The answers are read back by the `sexp` crate
//! and evaluated here, so nothing of the solver's own checks them.

use std::num::NonZeroUsize;
use std::time::Duration;

use alchemist_solver::{Options, Solver};
use fastrand::Rng;
use sexp::{Atom, Sexp};

/// Counted work, so that a weaker solver fails the test on any machine.
const WORK_LIMIT: Duration = Duration::from_secs(2);

const GRAMMAR: &str =
    "((I Int) (B Bool)) ((I Int (PARAMS 0 1 (+ I I) (- I I) (ite B I I))) (B Bool ((<= I I) (not B))))";

/// The value of `term`, with 0 and 1 for truth values, where `x0`, `x1`... are `point`.
fn evaluate(term: &Sexp, point: &[i64]) -> i64 {
    let items = match term {
        Sexp::Atom(Atom::I(integer)) => return *integer,
        Sexp::Atom(name) => return point[name.to_string()[1..].parse::<usize>().unwrap()],
        Sexp::List(items) => items,
    };
    let values: Vec<i64> = items[1..].iter().map(|arg| evaluate(arg, point)).collect();
    match (items[0].to_string().as_str(), &values[..]) {
        ("+", _) => values.iter().sum(),
        ("*", _) => values.iter().product(),
        ("-", [only]) => -only,
        ("-", [first, rest @ ..]) => first - rest.iter().sum::<i64>(),
        ("ite", &[test, then, otherwise]) => [otherwise, then][test as usize],
        ("and", _) => *values.iter().min().unwrap(),
        ("or", _) => *values.iter().max().unwrap(),
        ("not", [truth]) => 1 - truth,
        ("<=", [a, b]) | (">=", [b, a]) => (a <= b).into(),
        ("<", [a, b]) | (">", [b, a]) => (a < b).into(),
        ("=", [a, b]) => (a == b).into(),
        _ => panic!("unexpected term {term}"),
    }
}

fn affine(rng: &mut Rng, inputs: usize, bound: i64) -> String {
    let numeral = |value: i64| if value < 0 { format!("(- {})", -value) } else { value.to_string() };
    let monomials: Vec<String> =
        (0..inputs).map(|at| format!("(* {} x{at})", numeral(rng.i64(-bound..=bound)))).collect();
    format!("(+ {} {})", monomials.join(" "), numeral(rng.i64(-20..=20)))
}

/// A random target, and constraints that state it piece by piece, each as two bounds.
fn target(rng: &mut Rng, inputs: usize, depth: usize, path: &str, constraints: &mut Vec<String>) -> String {
    if depth == 0 {
        let leaf = affine(rng, inputs, 6);
        constraints.extend(
            ["<=", ">="].map(|bound| format!("(constraint (=> (and {path}) ({bound} CALL {leaf})))")),
        );
        return leaf;
    }
    let guard = format!("({} {} 0)", ["<=", "<", "="][rng.usize(..5) % 3], affine(rng, inputs, 2));
    let then = target(rng, inputs, depth - 1, &format!("{path} {guard}"), constraints);
    let otherwise = target(rng, inputs, depth - 1, &format!("{path} (not {guard})"), constraints);
    format!("(ite {guard} {then} {otherwise})")
}

#[test]
fn random_targets_are_solved_however_they_are_stated() {
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let (inputs, depth, mut constraints) = (rng.usize(1..=4), rng.usize(..=3), Vec::new());
        let hidden = target(&mut rng, inputs, depth, "true", &mut constraints);
        if seed % 3 == 0 {
            constraints = vec![format!("(constraint (= CALL {hidden}))")];
        }
        rng.shuffle(&mut constraints);
        // The last parameter is unused.
        let each = |show: fn(usize) -> String| (0..=inputs).map(show).collect::<Vec<_>>().join(" ");
        let (names, params) = (each(|at| format!("x{at}")), each(|at| format!("(x{at} Int)")));
        let grammar = if seed % 2 == 0 { GRAMMAR.replace("PARAMS", &names) } else { String::new() };
        let text = format!(
            "(set-logic LIA) (synth-fun f ({params}) Int {grammar}) {} {} (check-synth)",
            each(|at| format!("(declare-var x{at} Int)")),
            constraints.join("\n").replace("CALL", &format!("(f {names})")),
        );
        let problem = alchemist_parser::parse(&text).unwrap().remove(0);
        let options =
            Options { seed, jobs: NonZeroUsize::new(1), work_limit: Some(WORK_LIMIT), ..Options::default() };
        let response = Solver::new(options).solve(problem, |_| {});
        let Ok(Sexp::List(definitions)) = sexp::parse(&response.to_string()) else {
            panic!("{text}\n{response:?}")
        };
        let [Sexp::List(definition)] = &definitions[..] else { panic!("{response}") };
        let hidden = sexp::parse(&hidden).unwrap();
        for radius in [2, 10, 1_000].into_iter().cycle().take(300) {
            let point: Vec<i64> = (0..=inputs).map(|_| rng.i64(-radius..=radius)).collect();
            assert_eq!(
                evaluate(&definition[4], &point),
                evaluate(&hidden, &point),
                "{text}\n{response}\n{point:?}"
            );
        }
    }
}
