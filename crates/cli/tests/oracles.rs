//! Problems whose oracles are shell scripts.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Output;

use assert_cmd::cargo::cargo_bin_cmd;
use tempfile::TempDir;

/// Reads each integer argument, which may be such as `(- 5)`, as a shell's arithmetic has it.
const PRELUDE: &str = "#!/bin/sh\nx=$(echo \"$1\" | tr -d '() '); y=$(echo \"$2\" | tr -d '() ')\n";

/// A folder with these scripts. Each notes its arguments in the file `calls`.
fn folder(scripts: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, body) in scripts {
        // Written by another process: one that is forked while we hold the file open would keep it busy.
        let script = format!("{PRELUDE}echo \"{name} $*\" >> \"${{0%/*}}/calls\"\n{body}\n");
        let path = folder.path().join(name);
        assert_cmd::Command::new("tee").arg(&path).write_stdin(script).assert().success();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    folder
}

fn calls(folder: &TempDir) -> Vec<String> {
    fs::read_to_string(folder.path().join("calls")).unwrap_or_default().lines().map(str::to_owned).collect()
}

fn run(problem: &str, folder: &TempDir, flags: &[&str]) -> Output {
    let script = format!("{problem}\n(check-synth)");
    let mut command = cargo_bin_cmd!();
    command.arg("--oracles").arg(folder.path()).args(["--timeout", "120", "-j1"]).args(flags);
    command.write_stdin(script).output().unwrap()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Checks that the answer to `problem` is proved to meet `claim`, by a `check` that has no oracle.
#[track_caller]
fn assert_learns(declarations: &str, problem: &str, folder: &TempDir, claim: &str) {
    let output = run(&format!("{declarations} {problem}"), folder, &[]);
    assert!(output.status.success(), "{}", text(&output.stderr));
    let path = folder.path().join("claim.sl");
    fs::write(
        &path,
        format!("{declarations} (declare-var a Int) (declare-var b Int) (constraint {claim}) (check-synth)"),
    )
    .unwrap();
    let verdict = cargo_bin_cmd!()
        .arg("check")
        .arg(&path)
        .arg("-")
        .write_stdin(output.stdout.clone())
        .output()
        .unwrap();
    assert!(
        verdict.status.success(),
        "{}{}{}",
        text(&output.stdout),
        text(&output.stderr),
        text(&verdict.stdout)
    );
}

#[track_caller]
fn assert_refused(output: &Output, words: &str) {
    assert_eq!(
        (output.status.code(), text(&output.stdout)),
        (Some(1), String::new()),
        "{}",
        text(&output.stderr)
    );
    assert!(text(&output.stderr).contains(words), "{}", text(&output.stderr));
}

const F: &str = "(synth-fun f ((n Int)) Int)";

#[test]
fn the_example_recovers_its_tariff() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/tariff");
    let output =
        cargo_bin_cmd!().arg(example.join("tariff.sl")).arg("--oracles").arg(&example).output().unwrap();
    assert!(text(&output.stderr).contains("other inputs were not tried"), "{}", text(&output.stderr));
    let claim = "(synth-fun cost ((units Int)) Int) (declare-var u Int)
        (constraint (=> (>= u 0) (= (cost u)
          (ite (<= u 120) (+ 950 (* 18 u)) (ite (<= u 40000) (- (* 26 u) 10) (- (* 31 u) 200010))))))
        (check-synth)";
    let folder = folder(&[]);
    fs::write(folder.path().join("claim.sl"), claim).unwrap();
    cargo_bin_cmd!()
        .arg("check")
        .arg(folder.path().join("claim.sl"))
        .arg("-")
        .write_stdin(output.stdout)
        .assert()
        .success();
}

#[test]
fn examples_teach_a_function_of_two_inputs_and_no_call_is_repeated() {
    let folder = folder(&[("larger", "echo \"($((x > y ? x : y + 3)))\"")]);
    let declarations = "(synth-fun f ((n Int) (m Int)) Int)";
    assert_learns(
        declarations,
        "(oracle-constraint-io f larger)",
        &folder,
        "(= (f a b) (ite (> a b) a (+ b 3)))",
    );
    let mut calls = calls(&folder);
    let count = calls.len();
    calls.sort();
    calls.dedup();
    assert_eq!(calls.len(), count);
}

#[test]
fn what_the_learner_cannot_fit_is_searched_for() {
    let folder = folder(&[("square", "echo $((x * x + 1))")]);
    let declarations = "(synth-fun f ((n Int)) Int ((N Int)) ((N Int (n 1 (+ N N) (* N N)))))";
    assert_learns(declarations, "(oracle-constraint-io f square)", &folder, "(= (f a) (+ (* a a) 1))");
}

#[test]
fn a_counterexample_shows_what_no_test_would() {
    let folder = folder(&[
        ("value", "echo $((x == 777777 ? 0 : 2 * x))"),
        ("fault", "case $1 in *777777*) echo '(false)' ;; *) echo '(true 777777)' ;; esac"),
    ]);
    for command in ["oracle-constraint-cex", "declare-correctness-cex-oracle"] {
        let problem = format!("(oracle-constraint-io f value) ({command} f fault)");
        assert_learns(F, &problem, &folder, "(= (f a) (ite (= a 777777) 0 (* 2 a)))");
    }
    assert!(calls(&folder).iter().any(|call| call.starts_with("fault (lambda ((n Int)) ")));
}

#[test]
fn witnesses_and_membership() {
    let count = "n=$(wc -l < \"${0%/*}/calls\")";
    let folder = folder(&[
        ("good", &format!("{count}; echo \"($n $((n + n)))\"")),
        ("bad", "echo '(0 0)'"),
        ("member", "if [ $((x + 1)) = $((y)) ]; then echo '(true)'; else echo '(false)'; fi"),
    ]);
    let declarations = "(synth-fun f ((n Int)) Int ((N Int)) ((N Int (n 1 (+ N N)))))";
    assert_learns(declarations, "(oracle-constraint-poswitness f good)", &folder, "(= (f a) (* 2 a))");
    assert_learns(declarations, "(oracle-constraint-negwitness f bad)", &folder, "(distinct (f 0) 0)");
    assert_learns(declarations, "(oracle-constraint-membership f member)", &folder, "(= (f a) (+ a 1))");
}

#[test]
fn a_function_is_called_where_the_constraints_need_it() {
    let folder = folder(&[
        ("g", "echo $((x * 3 + (x == 17)))"),
        ("prime", "[ \"$(factor \"$x\" | wc -w)\" = 2 ] && echo true || echo false"),
    ]);
    let declared = "(declare-oracle-fun g (Int) Int g)";
    assert_learns(F, &format!("{declared} (constraint (= (f 2) (g (g 5))))"), &folder, "(= (f 2) 45)");
    assert_eq!(calls(&folder), ["g 5", "g 15"]);

    let bounded = format!("{declared} (constraint (forall ((k Int)) (=> (<= 0 k 20) (= (f k) (g k)))))");
    assert_learns(F, &bounded, &folder, "(=> (<= 0 a 20) (= (f a) (ite (= a 17) 52 (* 3 a))))");

    let search = "(declare-oracle-fun prime (Int) Bool prime) (constraint (and (< 113 c 131) (prime c)))";
    assert_learns("(synth-fun c () Int)", search, &folder, "(= c 127)");
    let output = run(&format!("(synth-fun c () Int) {}", search.replace("131", "127")), &folder, &[]);
    assert_eq!(text(&output.stdout), "infeasible\n");
}

#[test]
fn an_answer_may_read_a_constant_that_a_function_is_called_on() {
    let folder = folder(&[("double", "echo $((2 * x))")]);
    let problem = "(declare-oracle-fun g (Int) Int double) (assume (<= 0 k 3)) (constraint (= c (g k)))";
    assert_learns(
        "(declare-const k Int) (synth-fun c () Int)",
        problem,
        &folder,
        "(=> (<= 0 k 3) (= c (* 2 k)))",
    );
}

#[test]
fn a_recursive_function_may_read_a_variable_that_a_function_is_called_on() {
    let folder = folder(&[("double", "echo $((2 * x))")]);
    let problem = "(declare-oracle-fun g (Int) Int double) (declare-var k Int) (assume (<= 0 k 3))
        (define-fun-rec same ((n Int)) Int (ite (<= n 0) k (same (- n 1)))) (constraint (= (f (same 1)) (g k)))";
    assert_learns(F, problem, &folder, "(=> (<= 0 a 3) (= (f a) (* 2 a)))");
}

#[test]
fn a_function_is_inverted_on_either_side_of_zero() {
    let folder = folder(&[("double", "echo $((2 * x))")]);
    for (result, argument) in [("14", "7"), ("(- 14)", "(- 7)")] {
        let problem = format!("(declare-oracle-fun g (Int) Int double) (constraint (= (g c) {result}))");
        assert_learns("(synth-fun c () Int)", &problem, &folder, &format!("(= c {argument})"));
    }
}

#[test]
fn a_judge_turns_candidates_down() {
    let folder = folder(&[("judge", "case $1 in *' 3)') echo '(true)' ;; *) echo '(false)' ;; esac")]);
    let declarations = "(synth-fun f ((n Int)) Int ((N Int)) ((N Int (1 2 3 4 n))))";
    assert_learns(declarations, "(declare-correctness-oracle f judge)", &folder, "(= (f a) 3)");
    let spelt_out = "(declare-oracle-fun good ((-> Int Int)) Bool judge) (constraint (good f))";
    assert_learns(declarations, spelt_out, &folder, "(= (f a) 3)");
}

#[test]
fn an_assumption_can_make_a_problem_solvable_and_its_lack_proves_nothing() {
    let folder = folder(&[("least", "echo '(10)'")]);
    let problem = |bound| {
        format!(
            "(declare-var k Int) (constraint (and (> (f k) 0) (< (f k) k))) (oracle-assume () ((z Int)) {bound} least)"
        )
    };
    assert_learns(F, &problem("(>= k z)"), &folder, "(=> (>= a 10) (< 0 (f a) a))");
    assert_eq!(text(&run(&format!("{F} {}", problem("(<= k z)")), &folder, &[]).stdout), "fail\n");
}

#[test]
fn values_stay_text_on_the_command_line_and_in_a_file() {
    let folder = folder(&[("same", "printf '(%s)' \"$1\""), ("copy", "cat \"$1\"")]);
    let awkward = r#""$(touch x); `id` ""-n"" *""#;
    for oracle in ["same", "same :command-line", "copy :file"] {
        let problem = format!(
            "(synth-fun s () String) (declare-oracle-fun g (String) String {oracle}) (constraint (= s (g {awkward})))"
        );
        assert_eq!(
            text(&run(&problem, &folder, &[]).stdout),
            format!("(\n(define-fun s () String {awkward})\n)\n")
        );
    }
}

#[test]
fn no_program_is_run_unasked_or_from_elsewhere() {
    let folder = folder(&[("one", "echo 1")]);
    let script = format!("{F}\n(oracle-constraint-io f one) (check-synth)");
    let output = cargo_bin_cmd!().current_dir(folder.path()).write_stdin(script.clone()).output().unwrap();
    assert_refused(&output, "allow that with `--oracles DIR`");
    assert_refused(&output, ":2:1");
    cargo_bin_cmd!().arg("--parse-only").write_stdin(script).assert().success();

    let other = TempDir::new_in(folder.path()).unwrap();
    symlink(folder.path().join("one"), other.path().join("link")).unwrap();
    for name in ["../one", "link", &folder.path().join("one").display().to_string()] {
        assert_refused(
            &run(&format!("{F} (oracle-constraint-io f |{name}|)"), &other, &[]),
            "no other is run",
        );
    }
    assert_refused(
        &run(&format!("{F} (oracle-constraint-io f true)"), &folder, &[]),
        "the oracle `true` is not in",
    );
    assert_eq!(calls(&folder), [""; 0]);
}

#[test]
fn a_broken_oracle_is_quoted() {
    let folder = folder(&[
        ("words", "echo 'about 7'"),
        ("silent", ""),
        ("many", "echo '(1 2)'"),
        ("sum", "echo '((+ 1 2))'"),
        ("dies", "echo 'no such rate' >&2; exit 3"),
        ("floods", "yes"),
        ("hangs", "sleep 1000"),
    ]);
    // A shell would run it, but it does not name one.
    fs::write(folder.path().join("data"), "echo 1").unwrap();
    fs::set_permissions(folder.path().join("data"), fs::Permissions::from_mode(0o755)).unwrap();
    let problem =
        |name| format!("{F} (declare-oracle-fun g (Int) Int {name}) (constraint (= (f 0) (g (- 4))))");
    for (name, words) in [
        ("words", "printed `about 7`: unknown symbol `about`"),
        ("silent", "printed ``: a value of sort Int is missing"),
        ("many", "printed `(1 2)`: this value is one too many"),
        ("sum", "printed `((+ 1 2))`: `(+ 1 2)` is not a value"),
        ("dies", "failed (exit status: 3): no such rate"),
        ("floods", "printed over 1048576 bytes"),
        ("data", "could not be started"),
    ] {
        assert_refused(
            &run(&problem(name), &folder, &[]),
            &format!("the oracle call `{name} '(- 4)'` {words}"),
        );
    }
    assert_refused(
        &run(&problem("hangs"), &folder, &["--timeout", "3"]),
        "`hangs '(- 4)'` gave no reply within",
    );
}

#[test]
fn check_asks_the_oracles_too() {
    let folder = folder(&[("double", "echo $((2 * x))")]);
    let path = folder.path().join("problem.sl");
    let verdict = |body: &str, is_allowed: bool| {
        let mut command = cargo_bin_cmd!();
        command.arg("check").arg(&path).arg("-");
        if is_allowed {
            command.arg("--oracles").arg(folder.path());
        }
        command.write_stdin(format!("(define-fun f ((n Int)) Int {body})")).output().unwrap().status.code()
    };
    let bounded = "(declare-oracle-fun g (Int) Int double) (declare-var k Int) (constraint (=> (<= 0 k 5) (= (f k) (g k))))";
    for oracle in ["(oracle-constraint-io f double)", bounded] {
        fs::write(&path, format!("{F} {oracle} (check-synth)")).unwrap();
        let verdicts = [verdict("(+ n n)", true), verdict("(+ n 1)", true), verdict("(+ n n)", false)];
        assert_eq!(verdicts, [Some(0), Some(1), Some(3)], "{oracle}");
    }
}
