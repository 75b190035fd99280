//! `check`, on answers in the styles of several solvers.

use assert_cmd::cargo::cargo_bin_cmd;

const MAX: &str = "(set-logic LIA)
(synth-fun f ((x Int) (y Int)) Int ((I Int) (B Bool))
  ((I Int (x y 0 1 (+ I I) (ite B I I))) (B Bool ((<= I I) (not B)))))
(declare-var a Int)
(declare-var b Int)
(constraint (>= (f a b) a))
(constraint (>= (f a b) b))
(check-synth)";

/// The exit status and standard output.
fn check(problem: &str, answer: &str) -> (i32, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, problem).unwrap();
    let output =
        cargo_bin_cmd!().arg("check").arg(file.path()).arg("-").write_stdin(answer).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

/// Each line of `table` is `answer ==> the start of the report`, whose first word fixes the status.
#[track_caller]
fn judge(problem: &str, table: &str) {
    for line in table.lines() {
        let (answer, expected) = line.trim().split_once("==> ").unwrap();
        let (status, report) = check(problem, answer);
        let is_open = ["fail:", "infeasible:", "undecided:"].iter().any(|word| expected.contains(word));
        let expected_status = if expected.contains("wrong:") { 1 } else { 3 * i32::from(is_open) };
        assert!(report.replace('\n', ";").starts_with(expected), "{answer}: {report}");
        assert_eq!(status, expected_status, "{answer}");
    }
}

#[test]
fn answers_are_read_as_solvers_print_them() {
    judge(
        MAX,
        "((define-fun f ((x Int) (y Int)) Int (ite (<= x y) y x))) ==> valid: 6 symbols;
        unsat (define-fun f ((y Int) (x Int)) Int (ite (<= y x) x y)) ==> valid: 6 symbols;
        \u{feff}success \"hello\" (define-fun |f| ((p Int) (q Int)) Int (let ((_let_1 (<= p q))) (ite _let_1 q p))) ==> valid: 9
        infeasible ==> infeasible:
        (fail) ==> fail: the response is `(fail)`
        unknown ==> fail:
        (error \"out of time\") ==> fail:
        ==> fail: there is no response",
    );
}

#[test]
fn each_kind_of_wrong_answer_is_named() {
    judge(
        MAX,
        "(define-fun f ((x Int) (y Int)) Int (ite (not (< y x)) y x)) ==> wrong: `f` is outside its grammar: B does not derive (< y x);
        (define-fun f ((x Int) (y Int)) Int (let ((z 2)) (+ z (ite (<= x y) y x)))) ==> wrong: `f` is outside its grammar: I does not derive 2;
        (define-fun f ((y Int) (x Int)) Int (ite (<= x y) x y)) ==> wrong: a constraint fails at a =
        (define-fun f ((x Int)) Int x) ==> wrong: `f` must have 2 parameters, but has 1
        (define-fun f ((x Int) (y Real)) Int x) ==> wrong: the parameter `y` must have sort Int
        (define-fun f ((x Int) (y Int)) Real x) ==> wrong: the result must have sort Int
        (define-fun f ((x Int) (x Int)) Int x) ==> wrong: `x` is listed twice
        (define-fun f ((p Int) (q Int)) Int (ite (<= x y) y x)) ==> wrong: unknown
        (define-fun g ((x Int) (y Int)) Int x) ==> wrong: `g` is not a function to synthesise
        () ==> wrong: `f` is not defined
        ((define-fun f ((x Int) (y Int)) Int (ite (<= x y) y x)) ==> wrong: this `(` is not closed
        solved! ==> wrong: expected definitions",
    );
}

#[test]
fn a_counterexample_shows_the_constraint_and_its_calls() {
    let problem = "(synth-fun f ((x Int)) Int) (declare-var k Int) (declare-var j Int)
        (constraint (>= (f j) j)) (constraint (=> (= k 7) (= (f k) 8))) (check-synth)";
    let expected = "wrong: a constraint fails at k = 7\n  (=> (= k 7) (= (f k) 8))\n  (f k) = 7\n";
    assert_eq!(check(problem, "(define-fun f ((x Int)) Int x)"), (1, expected.to_owned()));
    judge(
        "(synth-fun f ((s String)) Int) (constraint (= (f \"\") 0)) (constraint (= (f \"ab\") 2)) (check-synth)",
        "(define-fun f ((s String)) Int 0) ==> wrong: a constraint fails;  (= (f \"ab\") 2);  (f \"ab\") = 0;",
    );
}

#[test]
fn without_a_grammar_the_logic_binds() {
    judge(
        "(set-logic LIA) (declare-var k Int) (define-fun peek () Int k) (synth-fun f ((x Int)) Int)
         (constraint (>= (f k) (div k 2))) (check-synth)",
        "(define-fun f ((x Int)) Int (div_total x 2)) ==> valid:
        (define-fun f ((x Int)) Int (div_total x x)) ==> undecided:
        (define-fun f ((x Int)) Int (* x x)) ==> wrong: `f` is outside the logic
        (define-fun f ((x Int)) Int (div k 2)) ==> wrong: an answer cannot read `k`
        (define-fun f ((x Int)) Int (div peek 2)) ==> wrong: `f` reads more than its parameters: k
        (define-fun f ((x Int)) Int (ite (exists ((z Int)) (> z x)) (abs x) 0)) ==> wrong: `f` has a quantifier
        (define-fun f ((x Int)) Int (+ (abs x) (div 0 0))) ==> wrong: a constraint fails",
    );
}

#[test]
fn a_rule_with_let_derives_it_and_its_expansion() {
    judge(
        "(synth-fun f ((x Int)) Int ((Start Int ((let ((z Int A)) (+ z (+ z B))))) (A Int (x 1)) (B Int (0 z))))
         (declare-var k Int) (constraint (= (f 1) 3)) (check-synth)",
        "(define-fun f ((x Int)) Int (let ((z Int x)) (+ z (+ z z)))) ==> valid:
        (define-fun f ((x Int)) Int (+ x (+ x 0))) ==> wrong: a constraint fails
        (define-fun f ((x Int)) Int (+ x (+ 1 0))) ==> wrong: `f` is outside its grammar",
    );
}

#[test]
fn a_let_reaches_into_other_rules() {
    judge(
        "(synth-fun f ((x Int)) Int ((Start Int ((let ((z Int A)) B))) (A Int (1 2)) (B Int (z (+ B B) x))))
         (declare-var k Int) (constraint (> (f k) k)) (check-synth)",
        "(define-fun f ((x Int)) Int (+ x 1)) ==> valid:
        (define-fun f ((x Int)) Int (+ 2 (+ x 2))) ==> valid:
        (define-fun f ((x Int)) Int (+ 1 (+ x 2))) ==> wrong: `f` is outside its grammar
        (define-fun f ((x Int)) Int (+ x 3)) ==> wrong: `f` is outside its grammar",
    );
    judge(
        "(synth-fun f ((x Int)) Int ((S Int) (B Int)) ((S Int ((let ((x 1)) B) (+ x S))) (B Int (x))))
         (declare-var k Int) (constraint (>= (f k) k)) (check-synth)",
        "(define-fun f ((x Int)) Int x) ==> wrong: `f` is outside its grammar
        (define-fun f ((x Int)) Int (+ x 1)) ==> valid:
        (define-fun f ((x Int)) Int (let ((x 1)) x)) ==> wrong: a constraint fails",
    );
}

#[test]
fn a_quantifier_may_come_only_from_a_macro_of_the_grammar() {
    let problem = |grammar| {
        format!(
            "(set-logic LIA) (define-fun even ((x Int)) Bool (exists ((y Int)) (= x (+ y y))))
             (synth-fun f ((x Int)) Bool {grammar}) (constraint (f 2)) (check-synth)"
        )
    };
    judge(
        &problem("((B Bool)) ((B Bool ((even x) (not B) (exists ((y Int)) (> y x)))))"),
        "(define-fun f ((x Int)) Bool (even x)) ==> valid:
        (define-fun f ((x Int)) Bool (not (even x))) ==> wrong: a constraint fails
        (define-fun f ((x Int)) Bool (exists ((y Int)) (> y x))) ==> wrong: `f` has a quantifier",
    );
    judge(&problem(""), "(define-fun f ((x Int)) Bool (even x)) ==> wrong: `f` has a quantifier");
}

#[test]
fn an_answer_has_its_grammars_own_tokens() {
    judge(
        "(synth-fun f ((v (_ BitVec 2)) (s String)) Bool ((B Bool) (I Int))
           ((B Bool ((<= I I) (str.in_re s ((_ re.^ 2) re.all)))) (I Int ((ubv_to_int v) (str.to.int s)))))
         (constraint (f #b11 \"1\")) (check-synth)",
        "(define-fun f ((v (_ BitVec 2)) (s String)) Bool (<= (str.to.int s) (ubv_to_int v))) ==> valid:
        (define-fun f ((v (_ BitVec 2)) (s String)) Bool (<= (str.to_int s) (ubv_to_int v))) ==> valid:
        (define-fun f ((v (_ BitVec 2)) (s String)) Bool (<= (str.to.int s) (bv2nat v))) ==> wrong: `f` is outside its grammar: I does not derive (bv2nat v)
        (define-fun f ((v (_ BitVec 2)) (s String)) Bool (str.in_re s ((_ re.^ 2) re.all))) ==> valid:
        (define-fun f ((v (_ BitVec 2)) (s String)) Bool (str.in_re s ((_ re.loop 2 2) re.all))) ==> wrong: `f` is outside its grammar",
    );
}

#[test]
fn a_logic_has_its_own_theories_and_those_of_the_signature() {
    let words = "(= (bv2nat #b1) 1)";
    let difference = "(= (- (str.len \"a\") 1) 0)";
    for (logic, param, body, verdict) in [
        ("LIA", "Int", words, "wrong: `f` is outside the logic"),
        ("CHC_LIA", "Int", difference, "wrong: `f` is outside the logic"),
        ("BV", "Bool", words, "wrong: `f` is outside the logic"),
        ("QF_S", "Int", difference, "wrong: `f` is outside the logic"),
        ("S", "String", "(distinct (str.indexof x x 0) (- 1))", "wrong: `f` is outside the logic"),
        ("S", "String", "(= (str.indexof x x 0) 0)", "valid"),
        ("PBE_SLIA", "Bool", difference, "valid"),
        ("LIA", "(_ BitVec 8)", words, "valid"),
        ("BV", "(Array Int Int)", words, "valid"),
        ("UFBVLIA", "Bool", words, "valid"),
        ("ALL", "Bool", words, "valid"),
        ("SAT", "Bool", words, "valid"),
    ] {
        judge(
            &format!(
                "(set-logic {logic}) (synth-fun f ((x {param})) Bool) (declare-var a {param})
                 (constraint (f a)) (check-synth)"
            ),
            &format!("(define-fun f ((x {param})) Bool {body}) ==> {verdict}"),
        );
    }
}

#[test]
fn an_answer_may_use_background_symbols_after_version_1() {
    let problem = "(declare-fun k () Int) (declare-fun unused () Int) (synth-fun f ((x Int)) Int)
        (declare-fun g (Int) Int) (constraint (= (f k) (g k))) (check-synth)";
    judge(
        problem,
        "(define-fun f ((x Int)) Int (g x)) ==> valid:
        (define-fun f ((x Int)) Int (+ (g k) unused (- unused))) ==> valid:
        (define-fun f ((x Int)) Int (g unused)) ==> wrong: a constraint fails
        (define-fun f ((x Int)) Int k) ==> wrong: a constraint fails",
    );
    judge(
        &format!("(declare-fun h (Int) Int) (declare-primed-var p Int) {problem}"),
        "(define-fun f ((x Int)) Int k) ==> wrong: an answer cannot read `k`
        (define-fun f ((x Int)) Int (h x)) ==> wrong: `f` reads more than its parameters",
    );
}

#[test]
fn renaming_a_parameter_uncovers_no_constant() {
    for grammar in ["", "((S Int)) ((S Int (k same (+ S S))))"] {
        judge(
            &format!(
                "(declare-const k Int) (define-fun same () Int k) (synth-fun f ((k Int)) Int {grammar})
                 (declare-var a Int) (constraint (= (f a) (+ a k))) (check-synth)"
            ),
            "(define-fun f ((z Int)) Int (+ z k)) ==> wrong: `f` reads k, which a parameter of that name hides
            (define-fun f ((z Int)) Int (+ z same)) ==> valid:
            (define-fun f ((k Int)) Int (+ k same)) ==> valid:",
        );
    }
}

#[test]
fn a_counterexample_has_background_symbols_as_they_were_declared() {
    let problem = "(declare-fun g (Int Bool) Int) (declare-const k Int) (declare-const other Int)
        (synth-fun f ((x Int)) Int) (declare-var a Int) (constraint (>= (+ (f 0) other) (+ (f 0) other)))
        (constraint (=> (and (= a 3) (= k 1) (= (g a true) 5)) (= (f a) 0))) (check-synth)";
    let expected = "wrong: a constraint fails at a = 3, k = 1
  (=> (and (= a 3) (= k 1) (= (g a true) 5)) (= (f a) 0))\n  (f a) = 6\n  (g 3 true) = 5\n";
    assert_eq!(check(problem, "(define-fun f ((x Int)) Int (+ k (g x true)))"), (1, expected.to_owned()));
    let (_, report) =
        check(&format!("(set-logic UFLIA) {problem}"), "(define-fun f ((x Int)) Int (* x (g x true)))");
    assert!(report.contains("outside the logic") && report.ends_with(": (* x (g x true))\n"), "{report}");
}

#[test]
#[cfg(target_os = "linux")]
fn the_memory_limit_holds_while_the_problem_is_read() {
    let examples: String = (0..400_000).map(|input| format!("(constraint (= (f {input}) 0))")).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("(synth-fun f ((x Int)) Int) {examples} (check-synth)")).unwrap();
    let mut command = cargo_bin_cmd!();
    command.args(["check", "--memory", "64M"]).arg(file.path()).arg("-");
    let expected = "undecided: the memory limit was reached while the problem was being read\n";
    command.write_stdin("(define-fun f ((x Int)) Int 0)").assert().code(3).stdout(expected);
}

#[test]
fn functions_come_in_any_order_and_responses_in_theirs() {
    let [f, g, other] =
        [("f", 1), ("g", 2), ("g", 3)].map(|(name, it)| format!("(define-fun {name} () Int {it})"));
    judge(
        "(synth-fun f () Int) (synth-fun g () Int) (constraint (< f g)) (check-synth)
         (constraint (= g 3)) (check-synth)",
        &format!(
            "({g} {f}) ({f} {other}) ==> valid: 2 symbols;valid: 2 symbols;
            {g} {f} {other} {f} ==> valid: 2 symbols;valid: 2 symbols;
            {f} {other} ==> valid: 2 symbols;valid: 2 symbols;
            {f} {g} ==> valid: 2 symbols;wrong: a constraint fails
            ({f} {g}) fail ==> valid: 2 symbols;fail:
            ({f} {f}) fail ==> wrong: `f` is defined twice
            ({f} {g}) ({f} {other}) ({f} {g}) ==> valid: 2 symbols;valid: 2 symbols;wrong: no `check-synth` asks"
        ),
    );
}

#[test]
fn a_chain_of_lets_is_never_expanded() {
    let chain = format!("{}x{}", "(let ((x (+ x x))) ".repeat(5000), ")".repeat(5000));
    let (status, report) = check(MAX, &format!("(define-fun f ((x Int) (y Int)) Int (- {chain}))"));
    assert!(status == 1 && report.contains("I does not derive (- (+ (+") && report.len() < 500, "{report}");
}

#[test]
fn a_proof_that_z3_cannot_find_is_undecided() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let problem = "(synth-fun f () Int) (declare-var a Int) (declare-var b Int) (declare-var c Int)
        (constraint (=> (and (> a 0) (> b 0)) (distinct (+ (* a a a) (* b b b)) (* c c c)))) (check-synth)";
    std::fs::write(&file, problem).unwrap();
    let mut command = cargo_bin_cmd!();
    command
        .arg("check")
        .arg(file.path())
        .args(["-", "--timeout", "0.3"])
        .write_stdin("(define-fun f () Int 0)");
    assert!(command.assert().code(3).get_output().stdout.starts_with(b"undecided: "));
}

#[test]
fn a_mistake_in_the_problem_is_no_verdict() {
    assert_eq!(check("(constraint 1) (check-synth)", "fail"), (1, String::new()));
}

#[test]
fn a_problem_that_we_cannot_read_makes_no_answer_wrong() {
    judge(
        "(declare-codatatypes ((Stream 0)) (((next (rest Stream)))))
         (synth-fun f () Int) (constraint (= f 0)) (check-synth)",
        "(define-fun f () Int 0) ==> undecided: ",
    );
}

#[test]
fn a_counterexample_without_a_literal_is_still_named() {
    let problem = "(set-logic NRA) (synth-fun f ((x Real)) Bool) (declare-var a Real)
        (constraint (=> (= (* a a) 2.0) (f a))) (check-synth)";
    let expected =
        "wrong: a constraint fails at a value of a that has no literal\n  (=> (= (* a a) 2.0) (f a))\n";
    assert_eq!(check(problem, "(define-fun f ((x Real)) Bool (> x 0.0))"), (1, expected.to_owned()));
}

#[test]
fn a_declared_function_brings_no_arrays_into_the_logic() {
    judge(
        "(set-logic UFLIA) (declare-fun g (Int) Int) (synth-fun f ((x Int)) Int) (declare-var x Int)
         (constraint (= (f x) (g x))) (check-synth)",
        "(define-fun f ((z Int)) Int (g z)) ==> valid
         (define-fun f ((z Int)) Int (select (store ((as const (Array Int Int)) 0) z (g z)) z)) ==> wrong: `f` is outside the logic",
    );
}

#[test]
fn a_let_of_one_rule_hides_a_constant_in_another() {
    let problem = |start: &str| {
        format!(
            "(declare-const k Int) (synth-fun f ((x Int)) Int ((S Int) (T Int)) ((S Int ({start})) (T Int (k))))
             (declare-var x Int) (constraint (= (f x) k)) (check-synth)"
        )
    };
    let answer = "(define-fun f ((x Int)) Int k)";
    judge(&problem("(let ((k (+ x 1))) T)"), &format!("{answer} ==> wrong: `f` is outside its grammar"));
    judge(&problem("(let ((k (+ x 1))) T) T"), &format!("{answer} ==> valid"));
}

#[test]
fn a_counterexample_names_a_constant_that_only_the_answer_reads() {
    let problem = "(declare-const k Int) (synth-fun f () Int) (constraint (= f 0)) (check-synth)";
    let report = "wrong: a constraint fails at some choice of k\n  (= f 0)\n";
    assert_eq!(check(problem, "(define-fun f () Int k)"), (1, report.to_owned()));
}

#[test]
fn a_recursive_answer_must_say_so_and_end() {
    let problem = "(synth-fun f ((n Int) (m Int)) Int ((N Int) (B Bool))
          ((N Int (0 1 n m (+ N N) (- N N) (f N N) (ite B N N))) (B Bool ((= N N) (<= N N)))))
        (constraint (= (f 3 0) 3)) (check-synth)";
    let rec = "(define-fun-rec f ((n Int) (m Int)) Int";
    judge(
        problem,
        &format!(
            "{rec} (ite (<= n 0) 0 (+ 1 (f (- n 1) m)))) ==> valid:
            {rec} (ite (<= n m) 0 (+ 1 (f n (+ m 1))))) ==> valid:
            {rec} (ite (<= n 0) m (ite (<= m 0) (+ 1 (f (- n 1) (f (- n 1) 0))) (f n (- m 1))))) ==> valid:
            {rec} (ite (<= n 0) 1 (+ 1 (f (- n 1) m)))) ==> wrong: a constraint fails
            {rec} (ite (= n 0) 0 (+ 1 (f (- n 1) m)))) ==> undecided: `f` could not be shown to terminate
            {rec} (+ 1 (f n m))) ==> undecided: `f` could not be shown to terminate
            {rec} (ite (<= n m) (+ 1 (f (+ m 1) m)) (ite (= m 0) n (f m m)))) ==> undecided: `f` could not be shown
            (define-fun f ((n Int) (m Int)) Int (f n m)) ==> wrong: `f` calls itself, which takes `define-fun-rec`"
        ),
    );
}

#[test]
fn induction_proves_only_what_holds_for_every_list() {
    let problem = "(declare-datatype L ((nil) (cons (head Int) (tail L))))
        (define-fun-rec len ((l L)) Int (ite ((_ is nil) l) 0 (+ 1 (len (tail l)))))
        (define-fun-rec drift ((l L) (n Int)) Int (ite ((_ is nil) l) n (drift (tail l) (+ n 1))))
        (synth-fun p ((a Int) (b Int)) Bool) (declare-var l L)  (declare-var n Int)
        (constraint (p (+ (len l) n) (drift l n))) (constraint (=> (= n 0) (p (len l) (len l)))) (check-synth)";
    let head = "(define-fun p ((a Int) (b Int)) Bool";
    judge(
        problem,
        &format!(
            "{head} (= a b)) ==> valid:
            {head} (<= a b)) ==> valid:
            {head} (< a b)) ==> wrong:
            {head} (and (= a b) (distinct a 500))) ==> wrong:"
        ),
    );
    let bounded = "(declare-datatype L ((nil) (cons (head Int) (tail L))))
        (define-fun-rec len ((l L)) Int (ite ((_ is nil) l) 0 (+ 1 (len (tail l)))))
        (synth-fun b () Int) (declare-var l L) (constraint (distinct (len l) b)) (check-synth)";
    judge(
        bounded,
        "(define-fun b () Int 7) ==> wrong: a constraint fails at l = (cons
        (define-fun b () Int 500) ==> undecided: no fault was found",
    );
}
