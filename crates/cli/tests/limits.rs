//! Limits on memory and address space hold, and inputs that Z3 finds hard to bear get a response.

#![cfg(target_os = "linux")]

use std::fs;
use std::process::{Command, Stdio};

const PROGRAM: &str = env!("CARGO_BIN_EXE_sygus-alchemist");
const MEGABYTE: usize = 1 << 20;

/// Z3 takes over a gigabyte to blast the products in its candidates.
const WIDE_PRODUCT: &str = "(set-logic BV)
    (synth-fun f ((x (_ BitVec 64)) (y (_ BitVec 64))) (_ BitVec 64))
    (declare-var a (_ BitVec 64)) (declare-var b (_ BitVec 64))
    (constraint (= (bvmul (f a b) (bvor a (_ bv1 64))) b)) (check-synth)";

#[derive(Debug)]
struct Run {
    status: i32,
    out: String,
    errors: String,
    /// The most resident bytes of the program or any of its children. A child's include what it has inherited.
    peak: usize,
}

/// Runs a shell command in which `$0` is the program, in a folder that has `text` as `problem.sl`.
#[expect(unsafe_code, reason = "the standard library does not tell what a child has used")]
#[expect(clippy::zombie_processes, reason = "`wait4` waits for it")]
fn run(text: &str, command: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("problem.sl"), text).unwrap();
    // The timeout only keeps a test that fails from hanging.
    let script = format!("{command} --timeout 120 >out 2>errors");
    let mut shell = Command::new("sh");
    let shell =
        shell.args(["-c", &script, PROGRAM]).current_dir(&folder).stdin(Stdio::null()).spawn().unwrap();
    let mut status = 0;
    // SAFETY: all zeros is a valid record, and both places outlive the call.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        assert!(libc::wait4(shell.id() as libc::pid_t, &mut status, 0, &mut usage) > 0);
        usage
    };
    assert!(libc::WIFEXITED(status));
    let [out, errors] = ["out", "errors"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
    Run { status: libc::WEXITSTATUS(status), out, errors, peak: usage.ru_maxrss as usize * 1024 }
}

#[test]
fn a_search_that_outgrows_its_memory_fails_near_the_limit() {
    for jobs in [1, 8] {
        let run = run(WIDE_PRODUCT, &format!("\"$0\" problem.sl --memory 100M --jobs {jobs}"));
        assert_eq!((run.status, run.out.as_str()), (0, "fail\n"), "{run:?}");
        assert!(run.errors.starts_with("fail: the memory limit was reached"), "{run:?}");
        // Under half of the limit, the peak would be that of the parent alone.
        assert!((50 * MEGABYTE..200 * MEGABYTE).contains(&run.peak), "{run:?}");
    }
}

#[test]
fn check_keeps_its_memory_limit() {
    let text = "(define-sort Word () (_ BitVec 512)) (synth-fun f ((x Word) (y Word)) Word)
        (declare-var a Word) (declare-var b Word)
        (constraint (= (bvadd (bvmul (f a b) b) (bvurem a b)) a)) (check-synth)";
    let answer = "(define-fun f ((x Word) (y Word)) Word (bvudiv x y))";
    let run = run(text, &format!("echo '{answer}' | \"$0\" check problem.sl - --memory 100M"));
    assert_eq!((run.status, run.out.as_str()), (3, "undecided: the memory limit was reached\n"), "{run:?}");
    assert!((50 * MEGABYTE..200 * MEGABYTE).contains(&run.peak), "{run:?}");
}

#[test]
fn a_long_chain_of_stores_takes_little_memory() {
    // A copy of the array at each store would take gigabytes.
    const STORES: usize = 12_000;
    let cells: String = (0..STORES).map(|index| format!(" {index} {})", index + 77)).collect();
    let text = format!(
        "(synth-fun f ((a (Array Int Int))) Int ((S Int)) ((S Int (0 1 (+ S S) (select a S)))))
         (constraint (= (f {}((as const (Array Int Int)) 0){cells}) 79)) (check-synth)",
        "(store ".repeat(STORES)
    );
    let solved = run(&text, "\"$0\" problem.sl --memory 200M");
    assert!(solved.out.starts_with("(\n(define-fun f ") && solved.peak < 300 * MEGABYTE, "{solved:?}");

    let answer = "(define-fun f ((a (Array Int Int))) Int (select a (+ 1 1)))";
    let checked = run(&text, &format!("echo '{answer}' | \"$0\" check problem.sl - --memory 200M"));
    assert!(checked.out.starts_with("valid: ") && checked.peak < 300 * MEGABYTE, "{checked:?}");
}

#[test]
fn a_gigabyte_of_address_space_is_enough() {
    let command = |flags: &str| format!("ulimit -v 1048576 && \"$0\" problem.sl {flags}");
    // The strategy that answers it is late in the queue, so many threads have started by then.
    let infeasible = include_str!("../../../sygus-tests/theories/infeasible_array_store.sl");
    let invariant = include_str!("../../../sygus-tests/invariants/inv_two_phase.sl");
    for jobs in [1, 2, 8] {
        for (text, expected) in [(infeasible, "infeasible\n"), (invariant, "(\n(define-fun ")] {
            let run = run(text, &command(&format!("--jobs {jobs} -v")));
            assert!(run.status == 0 && run.out.starts_with(expected), "{run:?}");
            assert!(!run.errors.contains("crashed") && !run.errors.contains("memory"), "{run:?}");
        }
    }
    let answer = "(define-fun f ((x Bool) (y (Array Bool Bool))) Int 0)";
    let checked =
        run(infeasible, &format!("ulimit -v 1048576 && echo '{answer}' | \"$0\" check problem.sl -"));
    assert!(checked.out.starts_with("wrong: a constraint fails"), "{checked:?}");
}

#[test]
fn an_equation_of_arrays_as_an_argument_crashes_no_strategy() {
    // It has a solution, but one of 600 symbols. Z3 crashes if a proof that there is none binds an array.
    let text =
        "(synth-fun f ((x Bool) (y (Array Int Int))) Int ((S Int)) ((S Int (0 1 (+ S 1) (ite x S S)))))
        (declare-var a (Array Int Int)) (declare-var b (Array Int Int))
        (constraint (= (f (= b a) b) (ite (= b a) 0 300))) (check-synth)";
    let run = run(text, "\"$0\" problem.sl --jobs 1 --work-limit 1 -v --stats");
    assert!(run.status == 0 && (run.out == "fail\n" || run.out.starts_with("(\n(define-fun f ")), "{run:?}");
    assert!(run.errors.contains("strategy unrealisable: ") && !run.errors.contains("crashed"), "{run:?}");
}
