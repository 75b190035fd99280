//! Runs the program on each problem in `sygus-tests/`, whose first line says what to expect.

use std::path::{Path, PathBuf};

use assert_cmd::cargo::cargo_bin_cmd;

fn problems() -> Vec<PathBuf> {
    let entries = |folder: &Path| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../sygus-tests");
    let files = entries(&root).filter(|path| path.is_dir()).flat_map(|folder| entries(&folder));
    files.filter(|path| path.extension().is_some_and(|extension| extension == "sl")).collect()
}

/// What is wrong with the program's response to `path` on so many threads, if anything.
fn fault(path: &Path, jobs: usize) -> Option<String> {
    let text = std::fs::read_to_string(path).unwrap();
    let expected =
        text.lines().next().and_then(|line| line.strip_prefix("; expect: ")).expect("a first line");
    let output =
        cargo_bin_cmd!().arg(path).args(["--timeout", "120", "--jobs", &jobs.to_string()]).output().unwrap();
    let (out, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let is_quiet = output.status.success() && errors.is_empty();
    let responses = out.matches("(\n(define-fun").count();
    let is_solved = is_quiet && out.ends_with(")\n)\n") && responses == text.matches("(check-synth)").count();
    let is_right = match expected.split_once(' ').unwrap_or((expected, "")) {
        ("error", line) => {
            output.status.code() == Some(1)
                && out.is_empty()
                && errors.contains(&format!("{}:{line}:", path.display()))
        }
        ("infeasible", "") => is_quiet && out == "infeasible\n",
        ("fail", "") => {
            let has_given_up = errors.lines().count() == 1 && !errors.contains("time limit");
            output.status.success() && out == "fail\n" && has_given_up
        }
        ("solution", "") => is_solved,
        // Threads race, so another strategy may answer first.
        _ if jobs > 1 => is_solved,
        // The one shortest answer, given in full.
        _ => is_quiet && out == format!("(\n{expected}\n)\n"),
    };
    (!is_right).then(|| format!("{}: expected {expected}, got\n{out}{errors}", path.display()))
}

fn assert_responses(jobs: usize) {
    let problems = problems();
    assert!(problems.len() > 40);
    let faults: Vec<String> = problems.iter().filter_map(|path| fault(path, jobs)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_problem_gets_its_expected_response() {
    assert_responses(1);
}

#[test]
fn two_threads_give_the_same_verdicts() {
    assert_responses(2);
}

#[test]
fn eight_threads_give_the_same_verdicts() {
    assert_responses(8);
}
