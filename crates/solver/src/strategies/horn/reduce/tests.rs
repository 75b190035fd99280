//! Whatever is found on the reduction of a random program must lift to an answer that is proved.

use alchemist_verify::{Verdict, Witness};
use itertools::Itertools;

use super::super::ice::{Ice, WITH_SPACER};
use super::super::system::System;
use super::Reduction;
use crate::context::{Context, Step};

const LINES: usize = 7;

/// How a program's text says which line it is at.
#[derive(Clone, Copy, Debug)]
enum Counter {
    Predicates,
    Integer,
    Booleans,
}

/// A loop over `i`, whose other lines branch forwards and assign at random.
fn program(rng: &mut fastrand::Rng) -> Vec<(usize, usize, String)> {
    let mut edges = vec![
        (0, 1, "(< i 3) (= j (+ i 1)) (= y x)".to_owned()),
        (0, LINES, "(>= i 3) (= j i) (= y x)".to_owned()),
    ];
    for line in 1..LINES {
        let test = ["(< x 2)", "(= i 1)", "(> input x)", "true"][rng.usize(..4)];
        for (guard, reach) in [(test.to_owned(), 1), (format!("(not {test})"), 2)] {
            let update = ["(= y x)", "(= y (+ x 1))", "(= y (- x i))", "(<= 0 y 2)"][rng.usize(..4)];
            edges.push((line, (line + reach).min(LINES) % LINES, format!("{guard} (= j i) {update}")));
        }
    }
    edges
}

fn problem(edges: &[(usize, usize, String)], bound: i64, counter: Counter) -> String {
    let bits = |name: &str, line: usize| {
        (0..3).map(|bit| format!("(= {name}{bit} {})", line >> bit & 1 == 1)).join(" ")
    };
    let (params, variables) = match counter {
        Counter::Predicates => ("", ["", ""]),
        Counter::Integer => ("(line Int)", ["a", "b"]),
        Counter::Booleans => ("(l0 Bool) (l1 Bool) (l2 Bool)", ["a0 a1 a2", "b0 b1 b2"]),
    };
    let name = |line| if params.is_empty() { format!("at{line}") } else { "at".to_owned() };
    let is_at = |side: &str, line| match counter {
        Counter::Predicates => "true".to_owned(),
        Counter::Integer => format!("(= {side} {line})"),
        Counter::Booleans => bits(side, line),
    };
    let from = |line| format!("({} {} i x)", name(line), variables[0]);
    let to = |line| format!("({} {} j y)", name(line), variables[1]);
    let steps = edges.iter().into_group_map_by(|edge| (name(edge.0), name(edge.1))).into_iter().sorted();
    let mut steps = steps.map(|(_, edges)| {
        let case = |(a, b, step): &&(_, _, _)| format!("(and {} {} {step})", is_at("a", *a), is_at("b", *b));
        let cases = edges.iter().map(case).join(" ");
        format!("(constraint (=> (and {} (or {cases})) {}))", from(edges[0].0), to(edges[0].1))
    });
    let mut unknowns = (0..=LINES)
        .map(name)
        .unique()
        .map(|name| format!("(synth-fun {name} ({params} (i Int) (x Int)) Bool)"));
    format!(
        "{} {} {} (constraint (=> (and {} (= j 0) (= y 0)) {})) {}
        (constraint (=> (and {} {}) (< x {bound}))) (check-synth)",
        unknowns.join(" "),
        ["a", "b", "i", "j", "x", "y", "input"].map(|name| format!("(declare-var {name} Int)")).join(" "),
        ["a0", "a1", "a2", "b0", "b1", "b2"].map(|name| format!("(declare-var {name} Bool)")).join(" "),
        is_at("b", 0),
        to(0),
        steps.join(" "),
        from(LINES),
        is_at("a", LINES),
    )
}

fn is_safe(text: &str) -> bool {
    let (cx, verifier) = &mut Context::for_test(text);
    let system = System::new(cx).unwrap();
    let (reduction, reduced) = Reduction::new(cx, &system).unwrap();
    assert_eq!(reduced.predicates.len(), 1, "the program has one loop");
    let mut ice = Ice::new(cx, reduced, WITH_SPACER);
    loop {
        match ice.step(cx) {
            Step::Searching | Step::Waiting(_) => {}
            Step::Candidate(invariants) => {
                let bodies = reduction.solution(cx, &invariants.bodies).unwrap();
                let verdict = verifier.solution(&mut cx.pool, &bodies, &[], u64::MAX);
                assert!(matches!(verdict, Verdict::Proved(_)), "{text}");
                return true;
            }
            Step::Witness(witness) => {
                let Witness::Trace(trace) = witness else { panic!("{text}") };
                let witness = reduction.trace(cx, &trace).unwrap();
                assert!(verifier.infeasible(&mut cx.pool, &witness, u64::MAX).is_some(), "{text}");
                return false;
            }
            Step::Ended(reason) => panic!("{reason}: {text}"),
        }
    }
}

#[test]
fn answers_lift_however_the_counter_is_written() {
    let verdicts = (0..16).map(|seed| {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let edges = program(rng);
        let bound = rng.i64(0..6);
        let counters = [Counter::Predicates, Counter::Integer, Counter::Booleans];
        counters
            .map(|counter| is_safe(&problem(&edges, bound, counter)))
            .into_iter()
            .all_equal_value()
            .unwrap()
    });
    assert_eq!(verdicts.unique().count(), 2, "some are safe and some are not");
}
