//! Further solutions, weights, optimisation, abducts and interpolants, and how `check` judges them.

use assert_cmd::cargo::cargo_bin_cmd;

const GRAMMAR: &str =
    "((I Int) (B Bool)) ((I Int (0 1 x y (+ I I) (! (ite B I I) :tests 1))) (B Bool ((<= I I))))";
const ABOVE: &str =
    "(declare-var x Int) (declare-var y Int) (constraint (and (>= (f x y) x) (>= (f x y) y)))";
const EITHER: &str = "(constraint (or (= (f x y) x) (= (f x y) y)))";
const OPTIMAL: &str = "optimal: it is proved that no solution is better\n";

/// Standard output and standard error. One thread makes them repeat.
fn run(flags: &str, script: &str) -> (String, String) {
    let mut command = cargo_bin_cmd!();
    command.args(["--jobs", "1"]).args(flags.split_whitespace()).timeout(std::time::Duration::from_secs(300));
    let output = command.write_stdin(script).assert().success().get_output().clone();
    [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap()).into()
}

fn check(script: &str, answer: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, script).unwrap();
    let output =
        cargo_bin_cmd!().arg("check").arg(file.path()).arg("-").write_stdin(answer).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

/// The definitions in the responses to `script`, which `check` must accept, and standard error.
fn solve(flags: &str, script: &str) -> (Vec<String>, String) {
    let (out, errors) = run(flags, script);
    let verdicts = check(script, &out);
    assert!(
        !verdicts.is_empty() && verdicts.lines().all(|line| line.starts_with("valid")),
        "{out}{verdicts}"
    );
    (out.lines().filter(|line| line.starts_with("(define-fun")).map(String::from).collect(), errors)
}

/// Whether two definitions of `f` have the same value in `call` for all that `variables` declares.
fn agree(first: &str, second: &str, variables: &str, call: &str) -> bool {
    let other = second.replacen("define-fun f", "define-fun g", 1);
    let claim = format!("(constraint (= {call} {}))", call.replacen('f', "g", 1));
    let script = format!("(synth-fun u () Int) {variables} {first} {other} {claim} (check-synth)");
    match check(&script, "(define-fun u () Int 0)").split(':').next() {
        Some("valid") => true,
        Some("wrong") => false,
        verdict => panic!("{verdict:?} on {script}"),
    }
}

#[test]
fn further_solutions_behave_differently() {
    let variables = "(declare-var x Int) (declare-var y Int)";
    let free = "(synth-fun f ((x Int) (y Int)) Int)";
    let invariant = format!(
        "(synth-fun f ((x Int) (y Int)) Bool) {variables} (constraint (f 9 0))
         (constraint (=> (f x y) (f (+ x 3) (+ y 1)))) (constraint (=> (f x y) (> x y)))"
    );
    for (flags, problem) in [
        ("", format!("{free} {ABOVE}")),
        ("--strategy enumerative", format!("(synth-fun f ((x Int) (y Int)) Int {GRAMMAR}) {ABOVE}")),
        ("--strategy black-box", format!("{free} {ABOVE}")),
        ("", format!("{free} {variables} (constraint (or (and (= x 8101) (= y 3)) (= (f x y) (- x y))))")),
        ("--strategy horn", invariant),
    ] {
        let (solutions, errors) =
            solve(flags, &format!("{problem} (check-synth) (check-synth-next) (check-synth-next)"));
        assert_eq!((solutions.len(), errors.as_str()), (3, ""), "{problem}");
        for (first, second) in [(0, 1), (0, 2), (1, 2)] {
            assert!(!agree(&solutions[first], &solutions[second], variables, "(f x y)"), "{solutions:?}");
        }
    }
}

#[test]
fn the_only_behaviour_is_written_anew() {
    for grammar in ["", GRAMMAR] {
        let script = format!(
            "(synth-fun f ((x Int) (y Int)) Int {grammar}) {ABOVE} {EITHER} (check-synth) (check-synth-next) (check-synth-next)"
        );
        let (mut solutions, errors) = solve("", &script);
        solutions.sort();
        solutions.dedup();
        assert_eq!((solutions.len(), errors.matches("no solution has a new behaviour").count()), (3, 2));
    }
}

#[test]
fn a_stream_has_each_behaviour_before_any_repeats() {
    let script = "(synth-fun f () Int ((S Int)) ((S Int (1 2 (+ 1 1) 3)))) (constraint (> f 1)) (check-synth) (echo \"\")";
    let (out, _) = run("--sygus-stream", script);
    let bodies: Vec<_> = out.lines().map(|line| line.trim_start_matches("(define-fun f () Int ")).collect();
    assert!(
        bodies[..2].contains(&"3)") && bodies[..3].contains(&"2)") && bodies[..3].contains(&"(+ 1 1))"),
        "{out}"
    );
    assert_eq!(bodies[3..], ["fail", "\"\""]);
    assert_eq!(run("", &format!("(set-option :sygus-stream true) {script}")).0, out);
}

#[test]
fn infeasible_stays_so_and_a_changed_problem_starts_afresh() {
    let script =
        "(synth-fun f () Int) (constraint (= f 1)) (check-synth) (constraint (> f 0)) (check-synth-next)
        (constraint (> f 1)) (check-synth) (check-synth-next)";
    assert_eq!(run("", script).0, "(\n(define-fun f () Int 1)\n)\n".repeat(2) + "infeasible\ninfeasible\n");
}

#[test]
fn a_body_has_the_weight_of_any_derivation() {
    let script = |constraint: &str| {
        format!(
            "(declare-weight cost :default 2) (declare-weight refund :default (- 1))
             (synth-fun f ((x Int)) Int ((S Int) (T Int))
               ((S Int ((! x :cost 0 :weight 4) (! (Constant Int) :cost 5) (* S S) (! (* x x) :cost 9) (! T :cost 20)
                        (- (Variable Int) (Constant Int)) (! (abs S) :cost 7 :cost 8)))
                (T Int ((! (Variable Int) :cost 100)))))
             (declare-var k Int) (constraint {constraint}) (check-synth)"
        )
    };
    for (body, constraint, verdict) in [
        ("(* x x)", "(= (_ cost f) 2)", "valid"),
        ("(* x x)", "(= (_ cost f) 9)", "valid"),
        ("(* x x)", "(= (_ cost f) 122)", "valid"),
        ("(* x x)", "(= (_ cost f) 3)", "wrong"),
        ("(* x x)", "(and (= (_ cost f) 9) (= (_ weight f) 8) (= (_ refund f) (- 3)))", "valid"),
        // One choice must serve for all values of the variables.
        ("(* x x)", "(= (_ cost f) (ite (> k 0) 2 9))", "wrong"),
        ("(* x x)", "(>= (+ (f k) (_ cost f)) 242)", "valid"),
        ("(* x x)", "(>= (+ (f k) (_ cost f)) 243)", "wrong"),
        ("(let ((c 3)) (* c c))", "(= (_ cost f) 12)", "valid"),
        ("(- x 3)", "(= (_ cost f) 2)", "valid"),
        ("(abs 3)", "(= (_ cost f) 7)", "valid"),
        ("(abs 3)", "(> (_ cost f) 7)", "wrong"),
    ] {
        let found = check(&script(constraint), &format!("(define-fun f ((x Int)) Int {body})"));
        assert!(found.starts_with(verdict), "{body} under {constraint}: {found}");
    }
}

#[test]
fn endless_weights_are_never_called_wrong() {
    let script = |weight: u32| {
        format!(
            "(synth-fun f () Int ((S Int)) ((S Int (0 (! S :weight 1))))) (constraint (= (_ weight f) {weight})) (check-synth)"
        )
    };
    assert!(check(&script(1000), "(define-fun f () Int 0)").starts_with("undecided"));
    assert_eq!(solve("", &script(5)).0, ["(define-fun f () Int 0)"]);
}

#[test]
fn weights_steer_the_search_and_can_rule_all_out() {
    let script = |constraint: &str| {
        format!(
            "(declare-weight tests) (declare-weight size :default 1) (synth-fun f ((x Int) (y Int)) Int {GRAMMAR})
             {ABOVE} {EITHER} (constraint {constraint}) (check-synth)"
        )
    };
    assert_eq!(solve("", &script("(= (_ tests f) 2)")).0[0].matches("ite").count(), 2);
    assert_eq!(solve("", &script("(= (_ size f) 8)")).0[0].matches("(+ ").count(), 1);
    assert_eq!(solve("", &script("(<= (_ size f) 6)")).0.len(), 1);
    for constraint in ["(< (_ tests f) 0)", "(< (_ size f) 6)"] {
        assert_eq!(run("", &script(constraint)).0, "infeasible\n", "{constraint}");
    }
}

#[test]
fn optima_are_found_and_proved() {
    let plan = "(synth-fun a () Int) (synth-fun b () Int) (constraint (and (>= a 0) (>= b 0) (<= (+ (* 3 a) (* 7 b)) 1000003)))";
    let cover =
        "(synth-fun r () Real) (declare-var t Real) (constraint (=> (< 0.0 t 5.0) (> (* 3.0 r) (* 2.0 t))))";
    let band = "(synth-fun f ((x Int)) Int) (declare-var x Int) (constraint (<= x (f x) (+ x 5000)))";
    let max = format!(
        "(declare-weight size :default 1) (synth-fun f ((x Int) (y Int)) Int {GRAMMAR}) {ABOVE} {EITHER}"
    );
    for (problem, objectives, values) in [
        (plan, "((! a :max) (! b :max)) :lexico", "(333334 0)"),
        (plan, "((! b :max) (! a :max) (> a b)) :lexico", "(142857 1 false)"),
        (plan, "((! (- a b) :min))", "((- 142857))"),
        (plan, "()", "()"),
        (cover, "((! r :min))", "((/ 10 3))"),
        (band, "((! (f 1) :max) (! (f 2) :min))", "(5001 2)"),
        (&max, "((! (_ size f) :min))", "(6)"),
    ] {
        let script = format!("{problem} (optimize-synth {objectives})");
        let (out, errors) = run("", &script);
        assert_eq!((out.lines().nth(1), errors.as_str()), (Some(values), OPTIMAL), "{script}");
        assert!(check(&script, &out).starts_with("valid"), "{out}");
    }
    assert_eq!(
        run("", &format!("{plan} (constraint (< a 0)) (optimize-synth ((! a :max)))")).0,
        "infeasible\n"
    );
}

#[test]
fn what_has_no_optimum_ends_and_says_so() {
    for (sort, bound, reason) in
        [("Int", "(> a 0)", "may have no bound"), ("Real", "(< a 1.0)", "within a millionth")]
    {
        let script = format!("(synth-fun a () {sort}) (constraint {bound}) (optimize-synth ((! a :max)))");
        let (_, errors) = solve("", &script);
        assert!(errors.starts_with("best found, not proved optimal") && errors.contains(reason), "{errors}");
    }
}

#[test]
fn check_holds_a_response_to_its_values() {
    let script = "(synth-fun f ((x Int)) Int ((S Int)) ((S Int (x (! (+ S S) :weight 3)))))
        (optimize-synth ((! (f 2) :min) (_ weight f)))";
    for (values, verdict) in [
        ("(4 3)", "valid"),
        ("(5 3)", "wrong"),
        ("(4 0)", "wrong"),
        ("(4)", "wrong"),
        ("((f 2) 3)", "wrong"),
        ("", "wrong"),
    ] {
        let found = check(script, &format!("({values} (define-fun f ((x Int)) Int (+ x x)))"));
        assert!(found.starts_with(verdict), "{values}: {found}");
    }
}

#[test]
fn an_abduct_is_consistent_and_implies_the_goal() {
    let context = "(set-logic QF_LIA) (declare-fun x () Int) (declare-const y Int) (assert (>= x 10))";
    let script = format!("{context} (get-abduct A (< y x))");
    for (body, verdict) in
        [("(= y 0)", "valid"), ("(< x 0)", "wrong"), ("false", "wrong"), ("(> y 0)", "wrong")]
    {
        assert!(check(&script, &format!("(define-fun A () Bool {body})")).starts_with(verdict), "{body}");
    }
    let (abducts, errors) = solve("--lang smt2", &format!("{script} (get-abduct-next) (get-abduct-next)"));
    assert_eq!((abducts.len(), errors.as_str()), (3, ""));
    let choice = format!("{script} (get-abduct A (< y x) ((S Bool)) ((S Bool (false (< x 3) (< y 3)))))");
    assert!(run("", &choice).0.ends_with(")\n(define-fun A () Bool (< y 3))\n"));
    let then = "(reset-assertions) (synth-fun f () Int) (constraint (= f 1)) (check-synth)";
    let replies = run("", &format!("{context} (get-abduct A (< x 0)) {then}")).0;
    assert_eq!(replies, "fail\n(\n(define-fun f () Int 1)\n)\n");
}

#[test]
fn an_interpolant_reads_what_both_sides_share() {
    let script = "(declare-const a Int) (declare-const b Int) (declare-const c Int) (declare-const d Int)
        (assert (< a b)) (assert (< b c)) (get-interpolant I (=> (< c d) (< a d)))";
    for (body, verdict) in
        [("(< a c)", "valid"), ("(< a b c)", "wrong"), ("(=> (< c d) (< a d))", "wrong"), ("true", "wrong")]
    {
        assert!(check(script, &format!("(define-fun I () Bool {body})")).starts_with(verdict), "{body}");
    }
    let (interpolants, errors) = solve("", &format!("{script} (get-interpolant-next)"));
    assert_eq!((interpolants.len(), errors.as_str()), (2, ""));
    let functions = "(declare-fun g (Int) Int) (declare-fun h (Int) Int) (declare-const a Int)
        (assert (< 3 (h a) (g a))) (get-interpolant I (> (g a) 0))";
    assert!(!solve("", functions).0[0].contains("(h "));
    assert!(check(functions, "(define-fun I () Bool (< 3 (h a) (g a)))").starts_with("wrong"));
    assert_eq!(run("", "(declare-const a Int) (assert (> a 0)) (get-interpolant I (> a 1))").0, "fail\n");
    let hidden = "(declare-const a Int) (declare-const b Int)
        (define-fun-rec g ((n Int)) Int (ite (<= n 0) b (g (- n 1)))) (assert (> a (g 0))) (get-interpolant I (>= a b))";
    assert!(run("", hidden).0.starts_with("(define-fun I"));
}
