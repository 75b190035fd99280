//! `infeasible` is a claim that no judge can check, so it is tested against what is known.

use std::num::NonZeroUsize;
use std::time::Duration;

use alchemist_solver::{Options, Response, Solver};
use alchemist_term::Value;
use fastrand::Rng;

/// A sort, its leaves, its rules with `_` for each hole, and some of its values.
struct Theory(&'static str, &'static [&'static str], &'static [&'static str], &'static [&'static str]);

const THEORIES: [Theory; 3] = [
    Theory(
        "Int",
        &["x", "y", "0", "1", "2", "6"],
        &["(+ _ _)", "(- _ _)", "(* 3 _)", "(div _ 2)", "(mod _ 4)", "(abs _)", "(ite (< _ y) _ x)"],
        &["0", "1", "(- 3)", "4", "7"],
    ),
    Theory(
        "Bool",
        &["x", "y", "true"],
        &["(and _ _)", "(or _ _)", "(xor _ _)", "(not _)", "(=> _ _)", "(not (and _ _))", "(ite _ _ y)"],
        &["true", "false"],
    ),
    Theory(
        "(_ BitVec 4)",
        &["x", "y", "#x1", "#xc"],
        &["(bvand _ _)", "(bvadd _ _)", "(bvnot _)", "(bvshl _ #x1)", "(bvudiv _ _)", "(bvxor _ _)"],
        &["#x0", "#x5", "#xf", "#x6"],
    ),
];

/// Each symbol's rules, each with the symbol that its holes are of.
type Grammar = Vec<Vec<(&'static str, usize)>>;

fn grammar(rng: &mut Rng, Theory(_, leaves, rules, _): &Theory, is_finite: bool) -> Grammar {
    let symbol = |position: usize| {
        let mut chosen = vec![(*rng.choice(*leaves).unwrap(), 0)];
        for _ in 0..rng.usize(1..=2) {
            let child = if is_finite { position + 1 } else { rng.usize(..3) };
            chosen.push((rng.choice(if child == 3 { *leaves } else { *rules }).unwrap(), child));
        }
        chosen
    };
    (0..3).map(symbol).collect()
}

/// Every term of `symbol` up to `depth`, or some hundreds of them.
fn terms(grammar: &Grammar, symbol: usize, depth: usize) -> Vec<String> {
    let mut found = Vec::new();
    for &(rule, child) in &grammar[symbol] {
        let parts =
            if depth == 0 || !rule.contains('_') { Vec::new() } else { terms(grammar, child, depth - 1) };
        found.extend((0..rule.matches('_').count()).fold(vec![rule.to_owned()], |open, _| {
            open.iter()
                .flat_map(|term| parts.iter().map(|part| term.replacen('_', part, 1)))
                .take(500)
                .collect()
        }));
    }
    found
}

fn respond(sort: &str, grammar: &Grammar, constraints: &str, work_limit: Duration) -> (String, Response) {
    let group = |(at, rules): (usize, &Vec<(&str, usize)>)| {
        let rules: Vec<String> =
            rules.iter().map(|(rule, child)| rule.replace('_', &format!("N{child}"))).collect();
        format!("(N{at} {sort} ({}))", rules.join(" "))
    };
    let groups: String = grammar.iter().enumerate().map(group).collect();
    let text = format!(
        "(synth-fun f ((x {sort}) (y {sort})) {sort} ((N0 {sort}) (N1 {sort}) (N2 {sort})) ({groups}))
         (declare-var x {sort}) (declare-var y {sort}) {constraints} (check-synth)"
    );
    let options = Options { work_limit: Some(work_limit), jobs: NonZeroUsize::new(1), ..Options::default() };
    let response = Solver::new(options).solve(alchemist_parser::parse(&text).unwrap().remove(0), |_| {});
    (text, response)
}

#[test]
fn a_planted_solution_is_never_called_infeasible() {
    // To give up is no way to pass. The limit is on counted work, so the machine has no say.
    const LEAST_SOLVED: usize = 54;
    let mut solved = 0;
    for (seed, theory) in (0..60).zip(THEORIES.iter().cycle()) {
        let mut rng = Rng::with_seed(seed);
        let grammar = grammar(&mut rng, theory, seed % 2 == 0);
        let planted = rng.choice(terms(&grammar, 0, 3)).unwrap();
        // With the equation in two halves, it cannot be read off.
        let constraints = format!(
            "(constraint (=> (= x y) (= (f x y) {planted}))) (constraint (or (= x y) (= (f x y) {planted})))"
        );
        let (text, response) = respond(theory.0, &grammar, &constraints, Duration::from_millis(500));
        assert_ne!(response.to_string(), "infeasible", "{text}");
        solved += usize::from(matches!(response, Response::Answer(_)));
    }
    println!("{solved} of 60 solved");
    assert!(solved >= LEAST_SOLVED, "only {solved} were solved");
}

#[test]
fn tiny_finite_grammars_agree_with_brute_force() {
    let mut counts = [0, 0];
    for (seed, theory) in (0..60).zip(THEORIES.iter().cycle()) {
        let mut rng = Rng::with_seed(seed);
        let (grammar, sort) = (grammar(&mut rng, theory, true), theory.0);
        let example = |_| [(); 3].map(|()| *rng.choice(theory.3).unwrap());
        let examples: Vec<String> =
            (0..1 + seed % 2).map(example).map(|[x, y, out]| format!("(= (f {x} {y}) {out})")).collect();
        let constraint = format!("(constraint (and {}))", examples.join(" "));
        let is_right = |term: &String| {
            let text =
                format!("(define-fun f ((x {sort}) (y {sort})) {sort} {term}) {constraint} (check-synth)");
            let mut problem = alchemist_parser::parse(&text).unwrap().remove(0);
            let formula = problem.pool.inline(problem.constraints[0]);
            problem.pool.evaluate(formula) == Value::Bool(true)
        };
        let is_solvable = terms(&grammar, 0, 3).iter().any(is_right);
        let (text, response) = respond(sort, &grammar, &constraint, Duration::from_secs(10));
        let Response::Answer(answer) = response else { panic!("{text}\n{response:?}") };
        assert_eq!(answer.definitions().is_some(), is_solvable, "{text}");
        counts[usize::from(is_solvable)] += 1;
    }
    assert!(counts.iter().all(|&count| count >= 10), "{counts:?}");
}
