//! Each strategy by itself, on a problem of its kind.

use std::num::NonZeroUsize;

use alchemist_solver::{Options, Plan, Response, Solver};

const UNION: &str = "(synth-fun f ((a (_ BitVec 8)) (b (_ BitVec 8))) (_ BitVec 8) ((S (_ BitVec 8)))
      ((S (_ BitVec 8) (a b (bvand S S) (bvor S S) (bvadd S S)))))
    (declare-var a (_ BitVec 8)) (declare-var b (_ BitVec 8))
    (constraint (= (bvsub (f a b) b) (bvxor (bvand a b) a))) (check-synth)";
const CONSTANTS: &str =
    "(synth-fun f ((n Int)) Int ((S Int) (K Int)) ((S Int ((+ (* K n) K))) (K Int ((Constant Int)))))
    (constraint (= (f 2) 9001)) (constraint (= (f 5) 10000)) (check-synth)";

fn solve(plan: Plan, text: &str, memory: usize) -> Response {
    let options = Options { plan, jobs: NonZeroUsize::new(1), memory, ..Options::default() };
    Solver::new(options).solve(alchemist_parser::parse(text).unwrap().remove(0), |_| {})
}

fn response(plan: Plan, text: &str) -> String {
    solve(plan, text, 1 << 30).to_string()
}

fn counter(bound: i64) -> String {
    format!(
        "(synth-fun holds ((i Int) (j Int)) Bool) (declare-var i Int) (declare-var j Int)
        (constraint (holds 0 0))
        (constraint (=> (and (holds i j) (< i 6)) (holds (+ i 1) (+ j 2))))
        (constraint (=> (holds i j) (<= j {bound}))) (check-synth)"
    )
}

#[test]
fn the_general_strategies_search_a_grammar() {
    for plan in [Plan::Enumerative, Plan::Stochastic, Plan::Symbolic] {
        let found = response(plan, UNION);
        assert!(found.contains("(bvor a b)") || found.contains("(bvor b a)"), "{plan:?}: {found}");
    }
}

#[test]
fn the_symbolic_strategy_solves_for_constants() {
    assert_eq!(response(Plan::Symbolic, CONSTANTS), "(\n(define-fun f ((n Int)) Int (+ (* 333 n) 8335))\n)");
}

#[test]
fn both_horn_strategies_tell_safe_from_unsafe() {
    for plan in [Plan::Horn, Plan::Ice] {
        assert!(response(plan, &counter(12)).starts_with("(\n(define-fun holds"), "{plan:?}");
        assert_eq!(response(plan, &counter(11)), "infeasible", "{plan:?}");
    }
}

#[test]
fn one_thread_and_one_seed_give_one_answer() {
    for (plan, text) in [(Plan::Stochastic, UNION), (Plan::Auto, UNION), (Plan::Auto, &counter(12))] {
        assert_eq!(response(plan, text), response(plan, text));
    }
}

#[test]
fn enumeration_stops_at_the_memory_limit() {
    let text = "(synth-fun f ((a (_ BitVec 64))) (_ BitVec 64) ((S (_ BitVec 64)))
          ((S (_ BitVec 64) (a #x0000000000000001 (bvmul S S) (bvadd S S)))))
        (declare-var a (_ BitVec 64)) (constraint (= (f a) (bvlshr a #x0000000000000003))) (check-synth)";
    let Response::Fail(reason) = solve(Plan::Enumerative, text, 1 << 20) else {
        panic!("no polynomial shifts right")
    };
    assert!(reason.contains("memory"), "{reason}");
}
