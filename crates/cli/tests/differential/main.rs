//! Seeded random problems with a planted solution meet each strategy, on one thread and on several.
//! Some may get `fail`, but none a wrong answer, `infeasible`, an error, a crash or a hang.
//!
//! `PLANTED_SEEDS=0..10000` chooses the problems. `PLANTED_KEEP=DIR` saves each with its response and log.

mod grammar;
mod planted;
mod theory;
mod trial;

use std::ops::Range;
use std::sync::Mutex;
use std::{env, thread};

use fastrand::Rng;
use itertools::Itertools;

use trial::Trial;

/// Each strategy, and how many of the [`COUNTED_SEEDS`] it must solve on one thread. The limit is on counted
/// work, so the machine has no say. Each floor is about a tenth below what the strategy solves.
const FLOORS: [(&str, usize); 8] = [
    ("auto", 44),
    ("guided", 14),
    ("black-box", 11),
    ("enumerative", 44),
    ("stochastic", 42),
    ("symbolic", 38),
    ("horn", 8),
    ("ice", 9),
];
const COUNTED_SEEDS: Range<u64> = 0..50;

/// The least percentage of any seeds that all strategies together must solve on one thread.
const LEAST_PERCENT: usize = 85;

fn chosen_seeds() -> Range<u64> {
    let range = env::var("PLANTED_SEEDS").unwrap_or("50..200".to_owned());
    let (first, end) = range.split_once("..").expect("PLANTED_SEEDS is A..B");
    first.parse().unwrap()..end.parse().unwrap()
}

/// Runs `trials` on all cores, fails on any fault, and gives those that were solved.
fn solved(trials: &[Trial]) -> Vec<&Trial> {
    let waiting = Mutex::new(trials.iter());
    let next = || waiting.lock().unwrap().next();
    let solved = Mutex::new(Vec::new());
    let faults = Mutex::new(Vec::new());
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(trial) = next() {
                    match trial.run() {
                        Ok(true) => solved.lock().unwrap().push(trial),
                        Ok(false) => {}
                        Err(fault) => faults.lock().unwrap().push(fault),
                    }
                }
            });
        }
    });
    let faults = faults.into_inner().unwrap();
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
    solved.into_inner().unwrap()
}

#[test]
fn any_options_give_a_right_response() {
    let trial = |seed: u64| {
        // The problem is drawn from the seed itself, and the options must not follow its draws.
        let mut rng = Rng::with_seed(!seed);
        let strategy = if rng.u8(..3) > 0 { "auto" } else { FLOORS[rng.usize(1..FLOORS.len())].0 };
        Trial { seed, strategy, jobs: rng.choice([1, 1, 2, 8]).unwrap() }
    };
    let trials = chosen_seeds().map(trial).collect_vec();
    let solved = solved(&trials);
    let is_counted = |trial: &Trial| trial.strategy == "auto" && trial.jobs == 1;
    let counted = trials.iter().filter(|trial| is_counted(trial)).count();
    let successes = solved.iter().filter(|trial| is_counted(trial)).count();
    println!("{} of {} solved; by auto on one thread, {successes} of {counted}", solved.len(), trials.len());
    assert!(100 * successes >= LEAST_PERCENT * counted, "only {successes} of {counted} were solved");
}

#[test]
fn each_strategy_solves_its_share() {
    let mut shortfalls = Vec::new();
    for (strategy, floor) in FLOORS {
        let trials = COUNTED_SEEDS.map(|seed| Trial { seed, strategy, jobs: 1 }).collect_vec();
        let count = solved(&trials).len();
        println!("{strategy}: {count} of {} solved", trials.len());
        if count < floor {
            shortfalls.push(format!("{strategy} solved {count}, and must solve {floor}"));
        }
    }
    assert!(shortfalls.is_empty(), "{}", shortfalls.join("\n"));
}
