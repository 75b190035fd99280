//! Whole comparisons, with shell scripts in the place of solvers and of the checker.

use std::fs;
use std::path::Path;
use std::time::Duration;

use alchemist_compare::{Comparison, Entrant, Error, Limits};
use tempfile::TempDir;

/// Answers are single words here.
const CHECKER: &str = r#"case $(cat) in
    right) echo 'valid: 12 symbols' ;;
    infeasible) echo 'infeasible: a claim'; exit 3 ;;
    half) printf 'valid: 3 symbols\nundecided: Z3 gave up\n'; exit 3 ;;
    hard) sleep 600 ;;
    fatal) echo 'valid: 1 symbols'; kill -KILL $$ ;;
    '') echo 'fail: no response'; exit 3 ;;
    *) echo 'wrong: =1+1'; exit 1 ;;
esac"#;

/// The script gets the problem as `$0`.
fn shell(name: &str, script: &str) -> Entrant {
    Entrant::new(name, Path::new("sh"), &["-c", script]).unwrap()
}

fn comparison(problems: &[&str], entrants: Vec<Entrant>) -> (TempDir, Comparison) {
    let folder = TempDir::new().unwrap();
    problems.iter().for_each(|name| fs::write(folder.path().join(name), "right").unwrap());
    let limits = Limits { time: Duration::from_secs(60), memory: 1 << 30 };
    let (sources, out) = (vec![folder.path().to_owned()], folder.path().join("out"));
    let checker = shell("check", CHECKER);
    (folder, Comparison { sources, entrants, limits, checker, check_limits: limits, out })
}

/// One column of `results.csv`, after a run.
fn column(comparison: &Comparison, name: &str) -> Vec<String> {
    comparison.run().unwrap();
    let mut reader = csv::Reader::from_path(comparison.out.join("results.csv")).unwrap();
    let position = reader.headers().unwrap().iter().position(|header| header == name).unwrap();
    reader.records().map(|record| record.unwrap()[position].to_owned()).collect()
}

/// How many runs the journal holds.
fn recorded(comparison: &Comparison) -> usize {
    fs::read_to_string(comparison.out.join("journal.csv")).unwrap().lines().count() - 1
}

#[test]
fn only_a_proved_answer_counts() {
    let scripts = ["echo right", "echo other", "echo half", "echo fatal", "true", "echo oops; exit 7", "yes"];
    let entrants = scripts.iter().map(|script| shell(script, script)).collect();
    let (_folder, comparison) = comparison(&["a.sl", "notes.txt", "._a.sl"], entrants);
    let expected = ["solved", "wrong", "unverified", "unverified", "fail", "error", "error"];
    assert_eq!(column(&comparison, "status"), expected);
    assert_eq!(column(&comparison, "symbols"), ["12", "", "", "", "", "", ""]);
    assert_eq!(column(&comparison, "note")[5], "exit status: 7: oops");
}

#[test]
fn an_exit_status_does_not_hide_a_wrong_answer() {
    let scripts = ["echo '(define-fun f)'; exit 1", "echo '(define-fun f'; exit 139", "echo half; exit 1"];
    let (_folder, comparison) = comparison(&["a.sl"], scripts.iter().map(|it| shell(it, it)).collect());
    assert_eq!(column(&comparison, "status"), ["wrong", "error", "error"]);
}

#[test]
fn a_check_that_hangs_leaves_the_answer_unverified() {
    let (_folder, mut comparison) = comparison(&["a.sl"], vec![shell("a", "echo hard")]);
    comparison.check_limits.time = Duration::from_millis(200);
    assert_eq!(column(&comparison, "status"), ["unverified"]);
}

#[test]
fn a_solution_refutes_a_claim_of_infeasibility() {
    let entrants = vec![shell("denier", "echo infeasible"), shell("finder", r#"cat "$0""#)];
    let (folder, comparison) = comparison(&["a.sl", "b.sl"], entrants);
    fs::write(folder.path().join("b.sl"), "").unwrap();
    assert_eq!(column(&comparison, "status"), ["wrong", "solved", "infeasible", "fail"]);
    let summary = comparison.run().unwrap().summary();
    assert!(summary.contains("a.sl: it says `infeasible`, but finder has a proved solution\n"), "{summary}");
}

#[cfg(target_os = "linux")]
#[test]
fn nothing_outlives_a_run() {
    // `timeout` moves to a process group of its own.
    let start = r#"sleep 600 & echo $! >>"$0.pids"; timeout 600 sleep 600 & echo $! >>"$0.pids"; sleep 0.1"#;
    let entrants = vec![shell("slow", &format!("{start}; wait")), shell("untidy", start)];
    let (folder, mut comparison) = comparison(&["a.sl"], entrants);
    comparison.limits.time = Duration::from_secs(2);
    assert_eq!(column(&comparison, "status"), ["timeout", "fail"]);
    let pids = fs::read_to_string(folder.path().join("a.sl.pids")).unwrap();
    let state = |pid| fs::read_to_string(format!("/proc/{pid}/stat")).ok().filter(|it| !it.contains(") Z "));
    assert_eq!(pids.lines().map(state).collect::<Vec<_>>(), [None, None, None, None]);
}

#[cfg(target_os = "linux")]
#[test]
fn memory_is_summed_over_a_solvers_processes() {
    let hog = "dd if=/dev/zero bs=60M count=1 2>/dev/null | sleep 600";
    let (_folder, mut comparison) = comparison(&["a.sl"], vec![shell("hog", &format!("{hog} & {hog}"))]);
    comparison.limits.memory = 100 << 20;
    assert_eq!(column(&comparison, "status"), ["memout"]);
}

#[cfg(target_os = "linux")]
#[test]
fn pages_that_forked_children_share_count_once() {
    let script = r#"text=$(head -c 20000000 /dev/zero | tr '\0' x)
        for child in 1 2 3 4 5 6 7 8; do (sleep 0.3; true) & done; wait; echo right"#;
    let (_folder, mut comparison) = comparison(&["a.sl"], vec![shell("forker", script)]);
    comparison.limits.memory = 150 << 20;
    assert_eq!(column(&comparison, "status"), ["solved"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_no_result() {
    let (_folder, comparison) = comparison(&["a.sl"], vec![shell("a", "echo right 2>/dev/null")]);
    let answer = comparison.out.join(&column(&comparison, "answer")[0]);
    for file in [answer.clone(), answer.with_extension("check")] {
        fs::remove_file(comparison.out.join("journal.csv")).unwrap();
        fs::remove_file(&file).unwrap();
        std::os::unix::fs::symlink("/dev/full", &file).unwrap();
        assert!(matches!(comparison.run(), Err(Error::File(path, _)) if path == file));
        assert_eq!(recorded(&comparison), 0);
        fs::remove_file(&file).unwrap();
        assert_eq!(column(&comparison, "status"), ["solved"]);
    }
}

#[test]
fn nor_is_any_other_fault_of_the_machine() {
    for (solver, checker) in [
        ("echo 'cp: /tmp/x: No space left on device' >&2; exit 1", CHECKER),
        ("echo 'fail: cannot fork: Resource temporarily unavailable' >&2", CHECKER),
        ("echo right", "echo 'error: a.sl: Too many open files' >&2; exit 1"),
        ("echo right", "no-such-checker"),
    ] {
        let (_folder, mut comparison) = comparison(&["a.sl"], vec![shell("a", solver)]);
        comparison.checker = shell("check", checker);
        assert!(matches!(comparison.run(), Err(Error::Machine(_))), "{solver}");
        assert_eq!(recorded(&comparison), 0);
    }
}

#[test]
fn a_complaint_that_did_no_harm_or_is_quoted_is_no_fault() {
    let entrants =
        vec![shell("sturdy", "echo 'Cannot fork' >&2; echo right"), shell("quoter", r#"cat "$0" >&2"#)];
    let (folder, comparison) = comparison(&["a.sl"], entrants);
    fs::write(folder.path().join("a.sl"), "; Too many open files").unwrap();
    assert_eq!(column(&comparison, "status"), ["solved", "fail"]);
}

#[test]
fn files_of_others_are_not_overwritten() {
    for name in ["results.csv", "cactus.svg"] {
        let (folder, before) = comparison(&["a.sl"], vec![shell("a", r#"touch "$0.ran""#)]);
        fs::create_dir(&before.out).unwrap();
        fs::write(before.out.join(name), "problem,mine\n").unwrap();
        assert!(before.run().unwrap_err().to_string().contains("a comparison did not write this"));
        assert!(!folder.path().join("a.sl.ran").exists());

        let script = format!(r#"echo problem,mine >"${{0%/*}}/out/{name}""#);
        let (_folder, during) = comparison(&["a.sl"], vec![shell("a", &script)]);
        assert!(during.run().is_err());
        for out in [before.out, during.out] {
            assert_eq!(fs::read_to_string(out.join(name)).unwrap(), "problem,mine\n");
        }
    }
}

#[test]
fn a_comparison_resumes_and_repeats_only_what_has_changed() {
    const SCRIPT: &str = r#"echo >>"${0%/*}/runs"; cat "$0""#;
    let (folder, mut comparison) = comparison(&["a.sl", "b.sl"], vec![shell("cat", SCRIPT)]);
    let (log, journal) = (folder.path().join("runs"), comparison.out.join("journal.csv"));
    let runs = |comparison: &Comparison, expected: [&str; 2]| {
        fs::write(&log, "").unwrap();
        assert_eq!(column(comparison, "status"), expected);
        fs::read(&log).unwrap().len()
    };
    assert_eq!(runs(&comparison, ["solved"; 2]), 2);
    assert_eq!(runs(&comparison, ["solved"; 2]), 0);
    for torn in [1, 3, 30] {
        let text = fs::read(&journal).unwrap();
        fs::write(&journal, &text[..text.len() - torn]).unwrap();
        assert_eq!([runs(&comparison, ["solved"; 2]), runs(&comparison, ["solved"; 2])], [1, 0]);
    }
    fs::write(folder.path().join("b.sl"), "other").unwrap();
    assert_eq!(runs(&comparison, ["solved", "wrong"]), 1);
    comparison.limits.time *= 2;
    assert_eq!(runs(&comparison, ["solved", "wrong"]), 2);

    let script = folder.path().join("solver");
    for (ending, expected) in [("", ["solved", "wrong"]), (" >/dev/null", ["fail"; 2])] {
        fs::write(&script, format!("{}{ending}", SCRIPT.replace("$0", "$1"))).unwrap();
        comparison.entrants = vec![Entrant::parse(&format!("cat=sh '{}'", script.display())).unwrap()];
        assert_eq!(runs(&comparison, expected), 2);
    }
}

#[test]
fn a_problem_that_changes_under_a_solver_gets_no_result() {
    let (_folder, comparison) = comparison(&["a.sl"], vec![shell("editor", r#"echo >>"$0"; echo right"#)]);
    assert!(matches!(comparison.run(), Err(Error::Changed(_))));
    assert_eq!(recorded(&comparison), 0);
}

#[test]
fn names_stay_text() {
    let entrants = vec![shell("=A1<b>&|\u{1b}", r#"cat "$0""#), shell("other", "echo other")];
    let (_folder, comparison) = comparison(&["$(false) 'a', \"b\"\n.sl"], entrants);
    assert_eq!(column(&comparison, "status"), ["solved", "wrong"]);
    assert_eq!(column(&comparison, "solver")[0], "'=A1<b>&|\u{1b}");
    assert_eq!(column(&comparison, "note")[1], "'=1+1");
    let svg = fs::read_to_string(comparison.out.join("cactus.svg")).unwrap();
    assert!(svg.contains("=A1&lt;b&gt;&amp;| : 1"), "{svg}");
    let times = comparison.run().unwrap().times();
    assert!(times.contains("| =A1<b>&\\|  | other |") && times.lines().count() == 3, "{times}");
}

#[test]
fn mistakes_are_found_before_anything_runs() {
    let message = |error: Option<Error>| error.unwrap().to_string();
    assert_eq!(
        message(Entrant::parse("x=no-such-solver -q").err()),
        "cannot find the program `no-such-solver`"
    );
    assert_eq!(message(Entrant::parse("sh -c 'a=b").err()), "the command `sh -c 'a=b` lacks a closing quote");
    let (_folder, twins) = comparison(&["a.sl"], vec![shell("a", "true"), shell("a", "false")]);
    assert_eq!(message(twins.run().err()), "two solvers are called `a`");
    let (_folder, empty) = comparison(&[], vec![shell("a", "true")]);
    assert!(message(empty.run().err()).ends_with("holds no .sl, .sy or .smt2 file"));

    let (_folder, foreign) = comparison(&["a.sl"], vec![shell("a", "true")]);
    fs::create_dir(&foreign.out).unwrap();
    fs::write(foreign.out.join("journal.csv"), "my,diary").unwrap();
    assert!(message(foreign.run().err()).contains("not a comparison's journal"));
    assert_eq!(fs::read_to_string(foreign.out.join("journal.csv")).unwrap(), "my,diary");
}
