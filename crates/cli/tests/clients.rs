//! What clients of cvc5 send and can read: its flags, plain operators, and runs that are not ours.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use assert_cmd::Command;
use assert_cmd::cargo::cargo_bin_cmd;

const SUCCESSOR: &str =
    "(synth-fun f ((x Int)) Int) (declare-var k Int) (constraint (= (f k) (+ k 1))) (check-synth)";
const ANSWER: &str = "(\n(define-fun f ((x Int)) Int (+ x 1))\n)\n";
/// The least body applies `+` three times.
const QUADRUPLE: &str = "(synth-fun f ((x Int)) Int ((S Int)) ((S Int (x 1 (+ S S) (- S S)))))
    (declare-var k Int) (constraint (= (f k) (* 4 k))) (check-synth)";

fn finish(command: &mut Command, script: &str) -> (i32, String, String) {
    let output = command.write_stdin(script).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, errors)
}

fn run(flags: &str, script: &str) -> (i32, String, String) {
    finish(cargo_bin_cmd!().args(["--timeout", "120", "--jobs", "1"]).args(flags.split_whitespace()), script)
}

#[test]
fn flags_that_cannot_change_an_answer_are_accepted() {
    let silent = "--force-logic=ALL --force-logic LIA --produce-models -m --check-synth-sol --dag-thresh 0 \
                  --no-incremental -i --output-lang=sygus2 --output-lang sygus2 --no-dump-models \
                  --interpolants-mode=default --random-seed=3 --no-sygus-stream --sygus-abort-size -1";
    assert_eq!(run(silent, SUCCESSOR), (0, ANSWER.to_owned(), String::new()));
    let note = "note: ignoring cvc5's tuning: --rlimit --nl-ext --no-cegqi --strings-fmf\n";
    let tuning = "--rlimit 5 --nl-ext light --no-cegqi --strings-fmf";
    assert_eq!(run(tuning, SUCCESSOR), (0, ANSWER.to_owned(), note.to_owned()));
}

#[test]
fn a_refused_flag_gets_its_reason_and_no_tip() {
    for (flag, reason) in [
        ("--dump-models", "would change what is printed"),
        ("--sygus-out=status", "would change what is printed"),
        ("--strings-alpha-card=2", "would change what the problem means"),
        ("--frobnicate", "neither ours nor one of cvc5's"),
        ("--timeuot=3", "'--timeout'"),
    ] {
        let (status, out, errors) = run(flag, SUCCESSOR);
        assert_eq!((status, out.as_str()), (2, ""));
        assert!(errors.contains(reason) && !errors.contains("'-- "), "{errors}");
    }
}

#[test]
fn the_abort_size_is_a_bound() {
    let (_, out, errors) = run("--sygus-abort-size=2", QUADRUPLE);
    assert!(out == "fail\n" && errors.contains("size limit of 2"), "{out}{errors}");
    assert_eq!(run("", &format!("(set-option :sygus-abort-size 2) {QUADRUPLE}")).1, "fail\n");
    assert_eq!(run("--sygus-abort-size 3", QUADRUPLE).1.matches("(+ ").count(), 3);
    assert_eq!(run("--sygus-abort-size=0", SUCCESSOR).1, "fail\n");
    assert_eq!(run("--sygus-abort-size=1", SUCCESSOR).1, ANSWER);
    let hopeless = QUADRUPLE.replace("(check-synth)", "(constraint (= (f 0) 1)) (check-synth)");
    assert_eq!(run("--sygus-abort-size=2", &hopeless).1, "infeasible\n");

    // What is proved of small bodies is not said of all.
    let sum = "(synth-fun f () Int ((E Int)) ((E Int (1 (+ E E)))))";
    let (_, out, errors) = run("--sygus-abort-size=1", &format!("{sum} (optimize-synth ((! f :max)))"));
    assert!(out.starts_with("(\n(2)\n") && errors.starts_with("best found, not proved"), "{out}{errors}");
    let three = format!("{sum} (constraint (= f 3)) (check-synth) (check-synth-next)");
    assert_eq!(run("--sygus-abort-size=0", &three).1, "fail\nfail\n");
}

#[test]
fn the_option_tlimit_holds_until_a_reset() {
    // Any body is right, but only by Fermat's theorem for cubes.
    let fermat = "(synth-fun f () Int) (declare-var a Int) (declare-var b Int) (declare-var c Int)
        (constraint (=> (and (> a 0) (> b 0)) (distinct (+ (* a a a) (* b b b)) (* c c c)))) (check-synth)";
    let script = format!("(set-option :tlimit 1) {fermat} (get-info :reason-unknown) (reset) {SUCCESSOR}");
    assert_eq!(run("", &script).1, format!("fail\n(:reason-unknown timeout)\n{ANSWER}"));
}

#[test]
fn without_a_grammar_operators_are_plain() {
    for (sort, result, term, plain) in [
        ("Int", "Int", "(- x)", "(- 0 x)"),
        ("Int", "Int", "(- 5)", "(- 5)"),
        ("(_ BitVec 32)", "Bool", "(bvsge x y)", "(bvsle y x)"),
        ("(_ BitVec 32)", "Bool", "(bvslt x y)", "(bvsgt y x)"),
        ("(_ BitVec 32)", "(_ BitVec 32)", "(bvnand x y)", "(bvnot (bvand x y))"),
        ("String", "Bool", "(distinct x y)", "(not (= x y))"),
    ] {
        let signature = format!("f ((x {sort}) (y {sort})) {result}");
        let rest = format!(
            "(declare-var x {sort}) (declare-var y {sort}) (constraint (= (f x y) {term})) (check-synth)"
        );
        let free = run("", &format!("(synth-fun {signature}) {rest}")).1;
        assert_eq!(free, format!("(\n(define-fun {signature} {plain})\n)\n"));
        let bound =
            run("", &format!("(synth-fun {signature} ((S {result})) ((S {result} ({term})))) {rest}")).1;
        assert_eq!(bound, format!("(\n(define-fun {signature} {term})\n)\n"));
    }
}

#[test]
fn a_plain_smt_query_is_refused_with_the_reason() {
    for flags in ["--lang smt2", "--lang=smt2.6 --incremental", ""] {
        let (status, out, errors) = run(flags, "(declare-const x Int) (assert (> x 0))\n(check-sat)");
        assert_eq!((status, out.as_str()), (1, ""));
        assert!(errors.contains("not an SMT solver") && errors.contains("<stdin>:2:2"), "{errors}");
    }
    let (status, _, errors) = run("--lang smt2", "(declare-const x (Bag Int)) (check-sat)");
    assert!(status == 1 && errors.contains("not an SMT solver"), "{errors}");
}

#[test]
fn the_wrapper_sends_smt_runs_to_cvc5_and_others_to_us() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = ["first", "second"].map(|name| folder.path().join(name));
    [&first, &second].into_iter().for_each(|path| std::fs::create_dir(path).unwrap());
    let wrapper = first.join("cvc5");
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../packaging/cvc5-wrapper");
    std::os::unix::fs::symlink(source, &wrapper).unwrap();
    let mock = second.join("cvc5");
    // A file that this process has open for writing could not be run while another test forks.
    let text = "#!/bin/sh\nprintf '[%s]' \"$@\"\ncat\nexit 7\n";
    Command::new("tee").arg(&mock).write_stdin(text).assert().success();
    std::fs::set_permissions(&mock, PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}:{}", first.display(), second.display(), std::env::var("PATH").unwrap());
    let run = |real: &Path, arguments: &[&str], script: &str| {
        let mut command = Command::new(&wrapper);
        command.env("PATH", &path).env("REAL_CVC5", real);
        finish(command.env("SYGUS_ALCHEMIST", env!("CARGO_BIN_EXE_sygus-alchemist")).args(arguments), script)
    };

    let unset = Path::new("");
    for arguments in [&["--lang", "smt2", "-q"][..], &["--lang=smt2.6"], &["-Lsmt2"], &["a $b;.smt2"]] {
        let echoed = format!("[{}](check-sat)", arguments.join("]["));
        assert_eq!(run(unset, arguments, "(check-sat)"), (7, echoed, String::new()));
    }
    assert_eq!(run(&mock, &["-L", "smt2"], "").0, 7);
    for arguments in [&["--sygus", "--lang", "sygus2"][..], &["--lang=smt2", "--lang=sygus2"], &[]] {
        assert_eq!(run(unset, arguments, SUCCESSOR), (0, ANSWER.to_owned(), String::new()));
    }
    for real in [&wrapper, &first.join("missing")] {
        let (status, _, errors) = run(real, &["--lang=smt2"], "");
        assert!(status == 127 && errors.contains("REAL_CVC5"), "{errors}");
    }
}
