//! The `fit` command, and the strategy that shares its learner.

use std::path::{Path, PathBuf};

use assert_cmd::cargo::cargo_bin_cmd;

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn scratch(name: &str, text: &str) -> String {
    let path = format!("{}/fit-{name}", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, text).unwrap();
    path
}

/// The exit status, standard output and standard error of a run in the repository's root.
fn run(arguments: &[&str]) -> (i32, String, String) {
    let output = cargo_bin_cmd!().current_dir(in_repository("")).args(arguments).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, errors)
}

#[test]
fn the_manual_shows_what_is_printed() {
    let manual = std::fs::read_to_string(in_repository("docs/tables.md")).unwrap();
    let examples: Vec<&str> = manual.split("```console\n$ sygus-alchemist ").skip(1).collect();
    assert!(examples.len() >= 3);
    for example in examples {
        let (command, shown) = example.split_once("```").unwrap().0.split_once('\n').unwrap();
        assert_eq!(run(&command.split(' ').collect::<Vec<_>>()), (0, shown.to_owned(), String::new()));
    }
}

#[test]
fn options_choose_columns_marks_and_tolerance() {
    let table = scratch("options.csv", "y;note;x\n2,1;a;1\n3,9;b;2\n6,1;c;3\n7,9;d;4\n10;e;5\n");
    let flags = ["--target", "y", "--inputs", "x", "--decimal", "comma", "--tolerance", "1/10"];
    let (status, out, _) = run(&[&["fit", &table], &flags[..]].concat());
    assert_eq!(
        (status, out.as_str()),
        (0, "y = 2*x   (5 rows)\n\nThe rule fits all 5 rows to within 0.1.\n")
    );
    assert_eq!(run(&["fit", &table, "--tolerance", "-1"]).0, 2);
}

#[test]
fn no_rule_and_mistakes_exit_1_and_leave_the_plot_alone() {
    let plot = scratch("kept.svg", "old");
    let cases = [
        (scratch("none.csv", "x,y\n1,1\n2,80\n3,27\n4,640\n5,125\n"), "no rule was found"),
        (scratch("bad.csv", "x,y\n1,2\n2,two\n"), "bad.csv: line 3, column `y`: `two` is not a number"),
        ("absent.csv".to_owned(), "cannot read absent.csv"),
    ];
    for (table, message) in cases {
        let (status, out, errors) = run(&["fit", &table, "--plot", &plot]);
        assert!(status == 1 && out.is_empty() && errors.contains(message), "{errors}");
    }
    assert_eq!(std::fs::read_to_string(&plot).unwrap(), "old");
    assert_eq!(run(&["fit", "benchmarks/tables/tax.csv", "--plot", &plot]).0, 0);
    assert!(std::fs::read_to_string(&plot).unwrap().ends_with("</svg>\n"));
}

#[test]
fn black_box_solves_the_papers_table() {
    let problems =
        std::fs::read_dir(in_repository("benchmarks/table1")).unwrap().map(|entry| entry.unwrap().path());
    let problems: Vec<_> =
        problems.filter(|path| path.extension().is_some_and(|extension| extension == "sl")).collect();
    assert_eq!(problems.len(), 16);
    for path in problems {
        let (_, out, errors) = run(&[path.to_str().unwrap(), "--strategy", "black-box", "--timeout", "120"]);
        assert!(out.starts_with("(\n(define-fun "), "{}: {errors}", path.display());
    }
}

#[test]
fn black_box_finds_flags_far_guards_and_choices() {
    let solve = |name: &str, signature: &str, constraints: &str| {
        let problem = scratch(name, &format!("(synth-fun f {signature}) {constraints} (check-synth)"));
        run(&[&problem, "--strategy", "black-box", "--timeout", "120"]).1
    };
    let far =
        "(declare-var b Bool) (declare-var n Int) (constraint (= (f b n) (ite (and b (> n 987654321)) 0 n)))";
    assert!(solve("far.sl", "((b Bool) (n Int)) Int", far).contains("98765432"));
    let fine = "(declare-var r Real) (constraint (= (f r) (ite (< r (/ 355.0 113.0)) 1.0 r)))";
    assert!(solve("fine.sl", "((r Real)) Real", fine).contains("355"));
    let loose = "(declare-var n Int) (constraint (and (> (f n) n) (> (f n) (- n))))";
    assert!(solve("loose.sl", "((n Int)) Int", loose).starts_with("(\n(define-fun "));
}
