//! The command line, as the user guide describes it.

use assert_cmd::cargo::cargo_bin_cmd;

const MAX: &str = "(set-logic LIA)
(synth-fun larger ((x Int) (y Int)) Int)
(declare-var a Int)
(declare-var b Int)
(constraint (and (>= (larger a b) a) (>= (larger a b) b)))
(constraint (or (= (larger a b) a) (= (larger a b) b)))
(check-synth)
";

/// The exit status, standard output and standard error of a run on `text`.
fn run(name: &str, text: &str, flags: &[&str]) -> (i32, String, String) {
    let path = format!("{}/options-{name}.sl", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, text).unwrap();
    let output = cargo_bin_cmd!().arg(&path).args(flags).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, errors)
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let saved = format!("\u{feff}{}", MAX.replace('\n', "\r\n"));
    assert_eq!(run("saved", &saved, &["--jobs", "1"]), run("clean", MAX, &["--jobs", "1"]));
}

#[test]
fn parse_only_prints_nothing() {
    assert_eq!(run("parse", MAX, &["--parse-only"]), (0, String::new(), String::new()));
}

#[test]
fn parse_only_does_not_pass_a_file_that_it_has_not_read() {
    let examples: String = (0..100_000).map(|input| format!("(constraint (= (f {input}) 0))")).collect();
    let text = format!("(synth-fun f ((x Int)) Int) {examples} (constraint oops)");
    let (status, _, errors) = run("unread", &text, &["--parse-only", "--timeout", "0.000001"]);
    assert!(status == 1 && errors.contains("could not be read within the limits"), "{errors}");
}

#[test]
fn stats_go_to_standard_error() {
    let (status, out, errors) = run("stats", MAX, &["--stats", "--seed", "7"]);
    assert_eq!((status, out.lines().count()), (0, 3));
    for name in ["rounds", "samples", "planes", "teach", "learn", "verify", "total"] {
        assert!(errors.lines().any(|line| line.starts_with(&format!("{name}: "))), "{errors}");
    }
}

#[test]
fn verbose_names_the_input_that_admits_no_output() {
    let text = "(synth-fun f ((n Int)) Int) (declare-var k Int)
        (constraint (>= (f k) k)) (constraint (=> (= k 4021) (< (f k) 0))) (check-synth)";
    let (status, out, errors) = run("witness", text, &["-v"]);
    assert_eq!((status, out.as_str()), (0, "infeasible\n"));
    assert!(
        errors.contains("no output is right at k = 4021, given\n  line 2: (constraint (>= (f k) k))"),
        "{errors}"
    );
}

#[test]
fn a_timeout_inside_z3_is_a_fail_with_its_reason() {
    // Any body is right, but only by Fermat's theorem for cubes.
    let text = "(synth-fun f () Int) (declare-var a Int) (declare-var b Int) (declare-var c Int)
        (constraint (=> (and (> a 0) (> b 0)) (distinct (+ (* a a a) (* b b b)) (* c c c)))) (check-synth)";
    let (status, out, errors) = run("timeout", text, &["--timeout", "0.3"]);
    assert_eq!((status, out.as_str()), (0, "fail\n"));
    assert!(errors.starts_with("fail: ") && errors.lines().count() == 1, "{errors}");
}

#[test]
fn a_file_that_asks_nothing_is_a_mistake() {
    let (status, out, errors) = run("unasked", &MAX.replace("(check-synth)", ""), &[]);
    assert_eq!((status, out.as_str()), (1, ""));
    assert!(errors.contains("has no (check-synth)"), "{errors}");
}

#[test]
fn a_missing_file_is_named() {
    let output = cargo_bin_cmd!().arg("no-such-problem.sl").assert().code(1).stdout("");
    assert!(String::from_utf8_lossy(&output.get_output().stderr).contains("no-such-problem.sl"));
}

#[test]
fn the_version_names_z3() {
    // A run of the tests against another Z3 says which, as it would prove nothing with the usual one.
    let z3 = std::env::var("EXPECTED_Z3").unwrap_or_else(|_| alchemist_solver::z3_version());
    let expected = format!("sygus-alchemist {} (Z3 {z3})\n", env!("CARGO_PKG_VERSION"));
    cargo_bin_cmd!().arg("--version").assert().success().stdout(expected);
}

#[test]
fn a_standard_error_that_nobody_reads_changes_nothing() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_sygus-alchemist"));
    let problem = concat!(env!("CARGO_MANIFEST_DIR"), "/../../benchmarks/examples/max2.sl");
    let output = command.args([problem, "--sygus-si=all", "--stats"]).stderr(writer).output().unwrap();
    assert!(output.status.success() && output.stdout.starts_with(b"(\n(define-fun max2 "), "{output:?}");
}

#[test]
fn verbose_prints_the_way_to_an_unsafe_state() {
    let problem = "(synth-fun p ((x Int)) Bool) (declare-var x Int) (constraint (p 0))
        (constraint (=> (p x) (p (+ x 2)))) (constraint (=> (p x) (< x 2000000))) (check-synth)";
    let (_, out, log) = run("trace", problem, &["-v", "--jobs", "1"]);
    assert_eq!(out, "infeasible\n");
    let end = "rounds of one loop ...\n  p at x = 2000000\n  and then this fails, on line 2: (constraint (=> (p x) (< x 2000000)))";
    assert!(log.contains(":\n  p at x = 0\n") && log.contains(end), "{log}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_z3_that_cannot_be_loaded_is_named() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("libz3.so"), "not a library").unwrap();
    let run = |argument: &str, constraint: &str| {
        let text = format!(
            "(synth-fun f ((n Int)) Int) (declare-var k Int) (constraint {constraint}) (check-synth)"
        );
        let mut command = cargo_bin_cmd!();
        let output =
            command.arg(argument).env("LD_LIBRARY_PATH", folder.path()).write_stdin(text).output().unwrap();
        (
            output.status.code(),
            String::from_utf8(output.stdout).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        )
    };
    let (status, _, errors) = run("--version", "true");
    assert!(status == Some(1) && errors.starts_with("error: cannot load Z3: "), "{errors}");
    let (_, response, errors) = run("-", "(> (f k) k)");
    assert!(response == "fail\n" && errors.contains("fail: cannot load Z3: "), "{errors}");
}
