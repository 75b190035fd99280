//! Horn clauses in SMT-LIB: their replies, their mistakes, and `check` and `compare` on them.

use std::fs;

use assert_cmd::cargo::cargo_bin_cmd;
use tempfile::TempDir;

/// `p` holds of 0 to 5, and of nothing else.
const COUNTER: &str = "(set-logic HORN) (declare-fun p (Int) Bool)
(assert (p 0))
(assert (forall ((x Int)) (=> (and (p x) (< x 5)) (p (+ x 1)))))
(assert (not (exists ((x Int)) (and (p x) (> x 5)))))
";
const RULES: &str = "(declare-var x Int) (declare-rel p (Int)) (declare-rel bad ())
(rule (p 0) start)
(rule (=> (and (p x) (< x 5)) (p (+ x 1))))
(rule (=> (and (p x) (> x 5)) bad))
";
const NO_MODEL: &str = "(error \"model is not available\")\n";

fn run(flags: &[&str], input: &str) -> (i32, String, String) {
    let output = cargo_bin_cmd!().args(flags).write_stdin(input).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, errors)
}

fn replies(script: &str) -> String {
    let (status, out, errors) = run(&["--timeout", "120"], script);
    assert_eq!(status, 0, "{errors}");
    out
}

fn check(script: &str, answer: &str) -> (i32, String) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("clauses.smt2");
    fs::write(&path, script).unwrap();
    let (status, out, _) = run(&["check", path.to_str().unwrap(), "-"], answer);
    (status, out)
}

#[test]
fn sat_has_a_model_that_is_proved() {
    let script = format!("{COUNTER} (check-sat) (get-model)");
    let out = replies(&script);
    assert!(out.starts_with("sat\n(\n(define-fun p ((x!0 Int)) Bool "), "{out}");
    assert_eq!(check(&script, &out).0, 0);
    assert_eq!(replies(&format!("{COUNTER} (check-sat) (exit)")), "sat\n");
}

#[test]
fn a_model_lasts_until_the_clauses_change() {
    let script = format!(
        "{COUNTER} (get-model) (check-sat) (push) (assert (not (p 3))) (get-model)
        (check-sat) (get-model) (pop) (check-sat)"
    );
    assert_eq!(replies(&script), format!("{NO_MODEL}sat\n{NO_MODEL}unsat\n{NO_MODEL}sat\n"));
}

#[test]
fn unsat_shows_its_derivation() {
    let (_, out, errors) =
        run(&["-v", "--strategy", "horn"], &format!("{COUNTER}(assert (not (p 1))) (check-sat)"));
    assert_eq!(out, "unsat\n");
    assert!(errors.contains("p at x!0 = 0\n  p at x!0 = 1\n  and then this fails, on line 5"), "{errors}");
}

#[test]
fn a_query_is_sat_if_its_goal_is_derived() {
    let queries = "(query bad) (query p) (query (and (p x) (= x 4))) (query (p 6))";
    assert_eq!(replies(&format!("{RULES}{queries}")), "unsat\nsat\nsat\nunsat\n");
    let script = format!("{RULES}(query bad :print-certificate true)");
    let out = replies(&script);
    assert!(out.starts_with("unsat\n(\n") && out.contains("(define-fun bad () Bool false)"), "{out}");
    assert_eq!(check(&script, &out).0, 0);
    assert!(check(&script, "sat").1.starts_with("infeasible"));
}

#[test]
fn no_answer_is_unknown() {
    let (status, out, errors) =
        run(&["--strategy", "black-box"], &format!("{COUNTER} (check-sat) (get-model)"));
    assert_eq!((status, out), (0, format!("unknown\n{NO_MODEL}")));
    assert!(errors.starts_with("unknown: "), "{errors}");
}

#[test]
fn a_clause_may_be_written_in_any_form() {
    let script = "(set-logic HORN) (declare-fun p (Int) Bool) (declare-fun q (Int) Bool) (declare-const done Bool)
        (define-fun both ((x Int)) Bool (and (p x) (q x)))
        (assert (both 1))
        (assert (forall ((x Int)) (=> (or (p x) (q x)) (ite (> x 3) (p x) (forall ((y Int)) (=> (= y x) (q y)))))))
        (assert (forall ((x Int)) (or (not (q x)) done)))
        (assert (not done)) (check-sat)";
    assert_eq!(replies(script), "unsat\n");
}

#[test]
fn a_clause_that_is_not_horn_is_named() {
    for (clause, reason) in [
        ("(forall ((x Int)) (or (p x) (q x)))", "it concludes `p` or `q`"),
        ("(=> (not (p 0)) (q 0))", "it concludes `p` or `q`"),
        ("(exists ((x Int)) (p x))", "`p` stands under `exists`"),
        ("(=> (forall ((x Int)) (q x)) false)", "`q` stands under `exists` in its head, or under `forall`"),
        ("(= (p 0) (q 0))", "`p` is used as a value"),
        ("(p (ite (q 0) 1 2))", "`q` is used as a value"),
        ("(p c)", "`c` is declared, and is not a predicate"),
        ("(p (f 1))", "`f` is declared, and is not a predicate"),
    ] {
        let script = format!(
            "(set-logic HORN) (declare-fun p (Int) Bool) (declare-fun q (Int) Bool)
            (declare-const c Int) (declare-fun f (Int) Int)\n(assert {clause}) (check-sat)"
        );
        let (status, out, errors) = run(&[], &script);
        assert_eq!((status, out.as_str()), (1, ""));
        assert!(
            errors.contains(&format!("not a Horn clause: {reason}")) && errors.contains(":3:9"),
            "{errors}"
        );
    }
}

#[test]
fn the_two_languages_do_not_mix() {
    let sygus =
        "(set-logic HORN) (synth-fun f () Bool) (declare-const b Bool) (constraint (= f b)) (check-synth)";
    assert_eq!(replies(sygus), "(\n(define-fun f () Bool b)\n)\n");
    assert!(run(&[], &format!("{COUNTER} (check-synth)")).2.contains("cannot follow Horn clauses"));
    assert!(run(&[], "(synth-fun f () Bool) (rule f)").2.contains("use `constraint`"));
    assert!(run(&[], "(declare-fun p () Bool) (assert p) (check-sat)").2.contains("(set-logic HORN)"));
}

#[test]
fn check_reads_the_replies_of_horn_solvers() {
    let script = format!("{COUNTER} (check-sat)");
    let model = |body| format!("(define-fun p ((a Int)) Bool {body})");
    let (right, wrong) = (model("(exists ((k Int)) (and (>= k 0) (= (+ a k) 5)))"), model("(<= a 6)"));
    for (answer, status, start) in [
        (format!("sat\n({right})"), 0, "valid"),
        (format!("sat\n(model {right})\n({right})"), 0, "valid"),
        (format!("sat\n{right}"), 0, "valid"),
        (format!("sat\n({wrong})"), 1, "wrong"),
        ("sat".to_owned(), 3, "undecided: no model"),
        (format!("unsat\n{NO_MODEL}"), 3, "infeasible"),
        (format!("unknown\n{NO_MODEL}"), 3, "fail"),
    ] {
        let (found, out) = check(&script, &answer);
        assert!(found == status && out.starts_with(start), "{answer}: {out}");
    }
}

#[test]
fn compare_asks_for_our_models() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("safe.smt2"), format!("{COUNTER} (check-sat)")).unwrap();
    fs::write(folder.path().join("unsafe.smt2"), format!("{COUNTER} (assert (not (p 2))) (check-sat)"))
        .unwrap();
    cargo_bin_cmd!().current_dir(&folder).args(["compare", ".", "--timeout=100"]).assert().success();
    let results = fs::read_to_string(folder.path().join("comparison/results.csv")).unwrap();
    assert!(results.contains("/safe.smt2,sygus-alchemist,solved,"), "{results}");
    assert!(results.contains("/unsafe.smt2,sygus-alchemist,infeasible,"), "{results}");
}

#[test]
fn a_model_names_each_predicate_as_it_was_declared() {
    let script = "(set-logic HORN) (declare-fun |%entry.0| () Bool) (declare-fun b () Bool)
        (assert |%entry.0|) (assert (not b)) (check-sat) (get-model)";
    assert_eq!(
        replies(script),
        "sat\n(\n(define-fun |%entry.0| () Bool true)\n(define-fun b () Bool false)\n)\n"
    );
}

#[test]
fn two_bounds_that_meet_are_an_equation() {
    let script = "(set-logic HORN) (declare-fun p (Int Int) Bool) (assert (p 0 0))
        (assert (forall ((i Int) (s Int)) (=> (p i s) (p (+ i 1) (+ s 2)))))
        (assert (forall ((i Int) (s Int)) (=> (p i s) (and (<= s (* 2 i)) (>= s (* 2 i))))))
        (check-sat) (get-model)";
    let out = replies(script);
    assert!(out.contains("Bool (= (* 2 x!0) x!1))"), "{out}");
}

/// A counter in a record of records, which passes through a predicate that holds everywhere.
fn account(limit: u32, query: &str) -> String {
    format!(
        "(set-logic HORN) (declare-datatype Unit ((unit)))
        (declare-datatype Book ((book (cells (Array Int Int)) (count Int))))
        (declare-datatype State ((state (tag Unit) (open Bool) (ledger Book))))
        (declare-fun any (State) Bool) (declare-fun p (State Int) Bool)
        (assert (forall ((s State)) (any s)))
        (assert (forall ((s State)) (=> (and (any s) (= (count (ledger s)) 0)) (p s 0))))
        (assert (forall ((s State) (t State) (n Int))
          (=> (and (p s n) (< n {limit}) (= (count (ledger t)) (+ (count (ledger s)) 3))) (p t (+ n 1)))))
        (assert (forall ((s State) (n Int)) (=> (and (p s n) {query}) false)))
        (check-sat) (get-model)"
    )
}

#[test]
fn records_are_solved_by_their_fields() {
    let safe = account(1000, "(> (count (ledger s)) 3000)");
    assert_eq!(check(&safe, &replies(&safe)).0, 0);
    assert_eq!(replies(&account(1000, "(= (count (ledger s)) 3000)")), format!("unsat\n{NO_MODEL}"));
}

#[test]
fn a_derivation_of_spacer_is_replayed_through_records() {
    let (_, out, errors) = run(&["--strategy", "horn"], &account(2, "(= (count (ledger s)) 6)"));
    assert_eq!(out, format!("unsat\n{NO_MODEL}"), "{errors}");
}

#[test]
fn a_model_may_speak_of_all_the_cells_of_an_array() {
    let script = "(set-logic HORN) (declare-fun fill ((Array Int Int) Int Int) Bool)
        (assert (forall ((a (Array Int Int)) (n Int)) (fill a 0 n)))
        (assert (forall ((a (Array Int Int)) (i Int) (n Int))
          (=> (and (fill a i n) (< i n)) (fill (store a i 7) (+ i 1) n))))
        (assert (forall ((a (Array Int Int)) (i Int) (n Int) (k Int))
          (=> (and (fill a i n) (>= i n) (<= 0 k) (< k n)) (= (select a k) 7))))
        (check-sat) (get-model)";
    let out = replies(script);
    assert!(out.starts_with("sat\n") && out.contains("(forall "), "{out}");
    assert_eq!(check(script, &out).0, 0);
}
