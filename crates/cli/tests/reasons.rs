//! What the program says of a `fail` or an `infeasible`, which must be true and in the script's own words.

use assert_cmd::cargo::cargo_bin_cmd;

/// No polynomial shifts right, but the grammar has too many terms to show that.
const ENDLESS: &str = "(synth-fun f ((a (_ BitVec 64))) (_ BitVec 64) ((S (_ BitVec 64)))
      ((S (_ BitVec 64) (a #x0000000000000001 (bvmul S S) (bvadd S S)))))
    (declare-var a (_ BitVec 64)) (constraint (= (f a) (bvlshr a #x0000000000000003))) (check-synth)";

/// Standard output and standard error of a run on one thread, the latter without the times in its log.
fn run(text: &str, flags: &str) -> (String, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let mut command = cargo_bin_cmd!();
    command.arg(file.path()).args(["--jobs", "1", "--timeout", "120"]).args(flags.split_whitespace());
    let output = command.assert().success().get_output().clone();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    let lines =
        errors.split_inclusive('\n').map(|line| line.split_once(" s] ").map_or(line, |parts| parts.1));
    (out, lines.collect())
}

#[track_caller]
fn assert_logs(text: &str, flags: &str, response: &str, expected: &str) {
    let (out, log) = run(text, &format!("-v {flags}"));
    assert_eq!(out, format!("{response}\n"), "{log}");
    assert!(log.contains(expected), "{log}");
}

#[test]
fn fail_gives_its_reason_and_so_does_get_info() {
    let text = format!("{ENDLESS} (get-info :reason-unknown)");
    for (flags, word, reason) in [
        ("--timeout 0.1", "timeout", "the time limit was reached"),
        ("--work-limit 0.05", "resourceout", "the work limit was reached"),
        ("--strategy enumerative --memory 64M", "memout", "the memory limit was reached"),
        ("--strategy black-box", "incomplete", "no chosen strategy handles the sort (_ BitVec 64) of f"),
        ("--strategy horn", "incomplete", "no chosen strategy handles constraints that are not Horn clauses"),
    ] {
        let (out, errors) = run(&text, flags);
        assert_eq!(out, format!("fail\n(:reason-unknown {word})\n"), "{flags}: {errors}");
        assert!(errors.starts_with(&format!("fail: {reason}")), "{flags}: {errors}");
        assert_eq!(errors.lines().count(), 1, "{flags}: {errors}");
    }
}

#[test]
fn a_reason_lasts_until_the_next_response() {
    let ask = "(get-info :reason-unknown)";
    let easy = "(synth-fun g () Int) (constraint (= g 4)) (check-synth)";
    let (out, _) = run(&format!("{ask} (push 1) {ENDLESS} (pop 1) {ask} {easy} {ask}"), "--work-limit 0.05");
    let none = "(:reason-unknown \"\")";
    assert_eq!(
        out,
        format!("{none}\nfail\n(:reason-unknown resourceout)\n(\n(define-fun g () Int 4)\n)\n{none}\n")
    );
}

#[test]
fn the_timeout_holds_while_a_file_is_read() {
    let examples: String = (0..100_000).map(|input| format!("(constraint (= (f {input}) 0))")).collect();
    let (out, errors) =
        run(&format!("(synth-fun f ((x Int)) Int) {examples} (check-synth)"), "--timeout 0.000001");
    assert_eq!(out, "fail\n");
    assert_eq!(errors, "fail: the time limit was reached while the problem was being read\n");
}

#[test]
fn verbose_shows_the_closest_candidate_and_where_it_fails() {
    // No sample hits the root, so the candidate gets as far as the verifier.
    for (constraint, name) in [
        ("(=> (= (* k k) 1018081) (< (f k) 0))", ""),
        ("(! (=> (= (* k k) 1018081) (< (f k) 0)) :named root)", ", root"),
    ] {
        let text = format!(
            "(synth-fun f ((x Int)) Int ((S Int)) ((S Int (x)))) (declare-var k Int)
             (constraint (>= (f k) k))
             (constraint {constraint}) (check-synth)"
        );
        let expected = format!(
            "the closest candidate was\n  f: x\n  fails at k = 1009 on line 3{name}: (constraint {constraint})\n  (f k) = 1009\n"
        );
        assert_logs(&text, "--strategy enumerative", "fail", &expected);
    }
}

#[test]
fn the_closest_candidate_is_one_that_was_tried() {
    // The learner's first body is right but outside the grammar, so no body has failed.
    let text = "(synth-fun f ((x Int)) Int ((S Int)) ((S Int (x)))) (declare-var k Int)
        (constraint (> (f k) k)) (check-synth)";
    let (out, log) = run(text, "-v --strategy guided --work-limit 0.1");
    assert_eq!(out, "fail\n");
    assert!(log.contains("guided ends: found a body for f") && !log.contains("closest"), "{log}");
}

#[test]
fn stats_name_the_strategy_that_answered() {
    let text = "(synth-fun f ((x Int)) Int) (declare-var k Int) (constraint (= (f k) (+ k 1))) (check-synth)";
    let answerers = |text: &str, flags: &str| {
        let (_, errors) = run(text, &format!("--stats {flags}"));
        let lines = errors.lines().filter_map(|line| line.strip_prefix("strategy "));
        let names = lines.filter(|line| line.ends_with(" ms, answered 1")).map(|line| line.split(':').next());
        names.flatten().collect::<String>()
    };
    for strategy in ["guided", "black-box", "enumerative"] {
        assert_eq!(answerers(text, &format!("--strategy {strategy}")), strategy);
    }
    let nested = include_str!("../../../sygus-tests/arithmetic/infeasible_root_of_negation.sl");
    assert_eq!(answerers(nested, ""), "contradiction");
    assert_eq!(answerers(ENDLESS, "--work-limit 0.05"), "");
}

#[test]
fn infeasible_quotes_the_constraints_as_they_were_written() {
    let text = "(synth-fun f ((n Int)) Int) (declare-var k Int)
        (define-fun above ((a Int) (b Int)) Bool (> a b))
        (constraint (let ((y (f k))) (above y k)))
        (constraint (! (=> (= k 4021) (above 0 (f k))) :named negative)) (check-synth)";
    let expected = "no output is right at k = 4021, given
  line 3: (constraint (let ((y (f k))) (above y k)))
  line 4, negative: (constraint (! (=> (= k 4021) (above 0 (f k))) :named negative))\n";
    assert_logs(text, "", "infeasible", expected);
}

#[test]
fn a_trace_ends_at_the_part_of_an_inv_constraint_that_fails() {
    let text = "(synth-inv inv ((n Int)))
        (define-fun start ((n Int)) Bool (= n 0))
        (define-fun step ((n Int) (m Int)) Bool (and (= n 0) (= m 5)))
        (define-fun small ((n Int)) Bool (< n 2))
        (inv-constraint inv start step small) (check-synth)";
    let expected = "  inv at n = 0\n  inv at n = 5
  and then this fails, on line 5, the postcondition `small`: (inv-constraint inv start step small)\n";
    assert_logs(text, "", "infeasible", expected);
}

#[test]
fn the_closest_candidate_calls_background_functions_as_they_were_declared() {
    let text = "(declare-fun g (Int) Int) (declare-const k Int) (declare-var a Int)
        (synth-fun f ((x Int)) Int ((S Int)) ((S Int ((+ k (g x))))))
        (constraint (=> (and (= (* a a a) 27) (= k 1) (= (g a) 5)) (= (f a) 0))) (check-synth)";
    let expected = "the closest candidate was\n  f: (+ k (g x))
  fails at a = 3, k = 1 on line 3: (constraint (=> (and (= (* a a a) 27) (= k 1) (= (g a) 5)) (= (f a) 0)))
  (f a) = 6\n  (g 3) = 5\n";
    assert_logs(text, "--strategy enumerative", "fail", expected);
}

#[test]
fn a_trace_keeps_background_symbols_apart_from_the_state() {
    let text =
        "(declare-fun g (Int) Int) (declare-const k Int) (synth-fun p ((x Int)) Bool) (declare-var x Int)
        (constraint (=> (= (g k) 1) (p k)))
        (constraint (=> (and (p x) (= x 5)) (p 9)))
        (constraint (=> (and (p x) (= k 5)) (< x 7))) (check-synth)";
    assert_logs(
        text,
        "",
        "infeasible",
        ":\n  p at x = 5, where k = 5\n  p at x = 9, where k = 5\n  and then",
    );
}

#[test]
fn a_witness_shows_no_array_for_a_background_function() {
    let text = "(declare-fun g (Int) Int) (declare-var a Int)
        (synth-fun f ((x Int)) Int ((S Int)) ((S Int (x (g x)))))
        (constraint (=> (= a 3) (= (f a) 4))) (check-synth)";
    assert_logs(text, "", "infeasible", "no term of the grammar is right at a = 3, one choice of g, given\n");
}

#[test]
fn an_unsupported_background_symbol_is_named() {
    for (declaration, term, construct) in [
        ("(declare-fun g (Int) Int)", "(g a)", "the uninterpreted function g"),
        ("(declare-const s String)", "(str.len s)", "the sort String of s"),
    ] {
        let text = format!(
            "{declaration} (synth-fun f ((x Int)) Int) (declare-var a Int) (constraint (> (f a) {term})) (check-synth)"
        );
        assert_eq!(
            run(&text, "--strategy black-box").1,
            format!("fail: no chosen strategy handles {construct}\n")
        );
    }
}

#[test]
fn a_search_that_makes_no_candidate_still_has_a_closest() {
    let text = "(synth-fun f ((x Int)) Int ((S Int)) ((S Int (x (* S S)))))
                (constraint (= (f 1) 1))
                (constraint (= (f 2) 3))
                (check-synth)";
    for strategy in ["enumerative", "stochastic"] {
        let (response, log) = run(text, &format!("-v -j 1 --work-limit 0.02 --strategy {strategy}"));
        assert_eq!(response, "fail\n");
        assert!(log.contains("fails on line 3: (constraint (= (f 2) 3))"), "{log}");
    }
}
