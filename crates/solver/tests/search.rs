//! A search is resumed after an answer, is cancelled, and says why it has stopped.

use std::num::NonZeroUsize;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use alchemist_parser::Problem;
use alchemist_solver::{Answer, Count, Demand, Failure, Options, Plan, Solver, Stop};
use itertools::Itertools;

/// No polynomial shifts right, but the grammar has too many terms to show that.
const ENDLESS: &str = "(synth-fun f ((a (_ BitVec 64))) (_ BitVec 64) ((S (_ BitVec 64)))
      ((S (_ BitVec 64) (a #x0000000000000001 (bvmul S S) (bvadd S S)))))
    (declare-var a (_ BitVec 64)) (constraint (= (f a) (bvlshr a #x0000000000000003))) (check-synth)";
const THREE_SOLUTIONS: &str =
    "(synth-fun f () Int ((S Int)) ((S Int (1 2 3 4)))) (constraint (> f 1)) (check-synth)";

fn problem(text: &str) -> Problem {
    alchemist_parser::parse(text).unwrap().remove(0)
}

/// The time limit is no measure of speed: it only keeps a test that fails from hanging.
fn options(plan: Plan, jobs: usize) -> Options {
    let time_limit = Some(Duration::from_secs(120));
    Options { plan, jobs: NonZeroUsize::new(jobs), time_limit, ..Options::default() }
}

fn failure(text: &str, options: Options) -> Failure {
    Solver::new(options).search(problem(text)).answer(|_| {}).unwrap_err()
}

/// All answers up to the first failure, and that failure.
fn answers(text: &str, demand: Demand, options: Options) -> (Vec<Answer>, Failure) {
    let mut solver = Solver::new(options);
    let mut search = solver.search(problem(text));
    let mut answers = vec![search.answer(|_| {}).unwrap()];
    loop {
        match search.resume(demand, |_| {}) {
            Ok(answer) => answers.push(answer),
            Err(failure) => return (answers, failure),
        }
        assert!(answers.len() < 100, "{answers:?}");
    }
}

#[test]
fn asking_for_another_gives_each_solution_once() {
    for jobs in [1, 2, 8] {
        let (answers, failure) = answers(THREE_SOLUTIONS, Demand::Another, options(Plan::Enumerative, jobs));
        let found =
            answers.iter().map(|answer| answer.definitions().unwrap().join("")).sorted().collect_vec();
        assert_eq!(found, [2, 3, 4].map(|value| format!("(define-fun f () Int {value})")));
        assert_eq!(failure.stop, Stop::Exhausted, "{failure}");
    }
}

#[test]
fn asking_for_smaller_ends_at_the_smallest() {
    // The first strategy reads the long form off the constraint.
    let text =
        "(synth-fun f ((x Int)) Int ((S Int)) ((S Int (x 0 1 (+ S S) (- S S) (abs S) (ite (< S S) S S)))))
        (declare-var x Int) (constraint (= (f x) (ite (< x 0) (- 0 x) x))) (check-synth)";
    let options = Options { work_limit: Some(Duration::from_millis(500)), ..options(Plan::Auto, 1) };
    let (answers, _) = answers(text, Demand::Smaller, options);
    let sizes = answers.iter().map(Answer::symbols).collect_vec();
    assert!(sizes.len() > 1 && sizes.is_sorted_by(|earlier, later| earlier > later), "{answers:?}");
    assert_eq!(answers.last().unwrap().definitions().unwrap(), ["(define-fun f ((x Int)) Int (abs x))"]);
}

#[test]
fn a_solution_of_the_same_size_is_not_smaller() {
    let (answers, failure) = answers(THREE_SOLUTIONS, Demand::Smaller, options(Plan::Enumerative, 1));
    assert_eq!((answers.len(), failure.stop), (1, Stop::Exhausted));
}

#[test]
fn the_latest_answer_stands_until_the_search_is_resumed() {
    let mut solver = Solver::new(options(Plan::Auto, 1));
    let mut search = solver.search(problem(THREE_SOLUTIONS));
    let first = search.answer(|_| {}).unwrap();
    assert_eq!(search.answer(|_| {}).unwrap(), first);
    let second = search.resume(Demand::Another, |_| {}).unwrap();
    assert_ne!(second, first);
    assert_eq!(search.answer(|_| {}).unwrap(), second);
}

#[test]
fn infeasible_is_final() {
    let mut solver = Solver::new(options(Plan::Auto, 1));
    let mut search = solver.search(problem("(synth-fun f () Int) (constraint (< 0 f 1)) (check-synth)"));
    assert_eq!(search.answer(|_| {}).unwrap().to_string(), "infeasible");
    for demand in [Demand::Another, Demand::Smaller] {
        assert_eq!(search.resume(demand, |_| {}).unwrap().to_string(), "infeasible");
    }
}

#[test]
fn another_thread_cancels_a_running_search() {
    let mut solver = Solver::new(options(Plan::Auto, 2));
    let mut search = solver.search(problem(ENDLESS));
    let canceller = search.canceller();
    let (announce, announced) = mpsc::channel();
    let other = thread::spawn(move || {
        announced.recv().unwrap();
        canceller.cancel();
    });
    let outcome = search.answer(|stats| {
        if stats.get(Count::Terms) > 0 {
            // The other thread only listens once.
            let _ = announce.send(());
        }
    });
    assert_eq!(outcome.unwrap_err().stop, Stop::Cancelled);
    assert_eq!(search.resume(Demand::Another, |_| {}).unwrap_err().stop, Stop::Cancelled);
    other.join().unwrap();

    drop(search);
    assert!(solver.search(problem(THREE_SOLUTIONS)).answer(|_| {}).is_ok());
}

#[test]
fn each_limit_has_its_own_stop() {
    let brief = Duration::from_millis(100);
    let usual = options(Plan::Enumerative, 1);
    for (options, stop) in [
        (Options { time_limit: Some(brief), ..usual.clone() }, Stop::Time),
        (Options { deadline: Some(Instant::now()), ..usual.clone() }, Stop::Time),
        (Options { work_limit: Some(brief), ..usual.clone() }, Stop::Work),
        (Options { memory: 1 << 20, ..usual.clone() }, Stop::Memory),
    ] {
        let failure = failure(ENDLESS, options);
        assert_eq!(failure.stop, stop, "{failure}");
        assert!(failure.reason.starts_with(&stop.to_string()), "{failure}");
    }
}

#[test]
fn a_problem_that_no_strategy_takes_is_unsupported() {
    let failure = failure(ENDLESS, options(Plan::BlackBox, 1));
    assert_eq!(failure.stop, Stop::Unsupported);
    assert_eq!(failure.reason, "no chosen strategy handles the sort (_ BitVec 64) of f");
}

#[cfg(target_os = "linux")]
mod lost_process {
    use std::process::Command;

    use super::*;

    /// The process that this thread has forked, if there is one.
    fn child() -> Option<u32> {
        std::fs::read_to_string("/proc/thread-self/children").unwrap().trim().parse().ok()
    }

    /// Kills the search's process once it enumerates, and cancels the search once another has taken its place.
    fn failure_after_kill(plan: Plan) -> Failure {
        let mut solver = Solver::new(options(plan, 1));
        let mut search = solver.search(problem(ENDLESS));
        let canceller = search.canceller();
        let mut killed = None;
        let outcome = search.answer(|stats| {
            if killed.is_none() && stats.get(Count::Terms) > 0 {
                killed = child();
                let script = format!("kill -s KILL {}", killed.unwrap());
                assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
            } else if plan == Plan::Auto && killed.is_some() && child() != killed {
                canceller.cancel();
            }
        });
        outcome.unwrap_err()
    }

    #[test]
    fn is_a_fault_if_no_other_strategy_is_left() {
        let failure = failure_after_kill(Plan::Enumerative);
        assert_eq!(failure.stop, Stop::Fault);
        assert!(failure.reason.ends_with("strategies that crashed or hung: enumerative"), "{failure}");
    }

    #[test]
    fn costs_one_strategy_and_the_others_go_on() {
        let failure = failure_after_kill(Plan::Auto);
        assert_eq!(failure.stop, Stop::Cancelled);
        assert!(failure.reason.contains("strategies that crashed or hung: "), "{failure}");
    }
}
