//! One run of the program on a planted problem, and all that is checked of it.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use alchemist_term::{Program, Value};
use assert_cmd::cargo::cargo_bin_cmd;
use fastrand::Rng;

use crate::planted::Planted;

/// Small, so that thousands of problems can be run, yet enough for most of them.
const WORK_LIMIT: &str = "0.1";
/// Z3 does not count all of its work. This many seconds end a run that the work limit does not.
const TIMEOUT: &str = "5";
/// A run that lasts so long has ignored its timeout.
const HANG: Duration = Duration::from_secs(120);

pub struct Trial {
    /// It chooses the problem, and the program's random choices.
    pub seed: u64,
    pub strategy: &'static str,
    pub jobs: usize,
}

impl Trial {
    /// Whether the problem was solved, or what went wrong.
    pub fn run(&self) -> Result<bool, String> {
        let Trial { seed, strategy, jobs } = *self;
        let rng = &mut Rng::with_seed(seed);
        let problem = Planted::new(rng);
        let scratch = tempfile::tempdir().unwrap();
        let folder = env::var_os("PLANTED_KEEP").map_or(scratch.path().to_owned(), PathBuf::from);
        let path = folder.join(format!("{seed}-{strategy}-{jobs}.sl"));
        fs::write(&path, problem.text()).unwrap();

        let flags = format!(
            "--strategy {strategy} --seed {seed} --jobs {jobs} --work-limit {WORK_LIMIT} --timeout {TIMEOUT} -v"
        );
        let output = cargo_bin_cmd!().arg(&path).args(flags.split(' ')).timeout(HANG).output().unwrap();
        let response = String::from_utf8_lossy(&output.stdout);
        let log = String::from_utf8_lossy(&output.stderr);
        fs::write(path.with_extension("out"), &*response).unwrap();
        fs::write(path.with_extension("log"), &*log).unwrap();

        let outcome = if !output.status.success() {
            Err(output.status.to_string())
        } else if shows_crash(&log) {
            Err("a crash".to_owned())
        } else if response == "fail\n" {
            Ok(false)
        } else {
            check(&path, &response).and_then(|()| test(rng, &problem, &response)).map(|()| true)
        };
        outcome.map_err(|fault| format!("{flags}: {fault}\n{}{response}{log}", problem.text()))
    }
}

/// Whether the search was lost, even if another took its place. Losing one to an overrun of Z3
/// depends on the machine's load, and is allowed.
fn shows_crash(log: &str) -> bool {
    let losses = log.matches(": it crashed").count();
    let overruns = log.matches("Z3 has ignored an interrupt").count();
    losses > overruns || log.contains("panicked")
}

/// Has `check` read the response as it was printed, derive it from the grammars, and prove it.
fn check(problem: &Path, response: &str) -> Result<(), String> {
    let mut command = cargo_bin_cmd!();
    let output = command.arg("check").arg(problem).arg("-").write_stdin(response).output().unwrap();
    if output.status.success() {
        return Ok(());
    }
    Err(format!("`check` says {}", String::from_utf8_lossy(&output.stdout)))
}

/// Evaluates the constraints of the response at random points.
fn test(rng: &mut Rng, problem: &Planted, response: &str) -> Result<(), String> {
    let definitions = response.strip_prefix("(\n").and_then(|rest| rest.strip_suffix(")\n"));
    let definitions = definitions.ok_or("a response that is no list of definitions")?;
    if evaluates(&problem.at_points(rng, definitions))? { Ok(()) } else { Err("a wrong answer".to_owned()) }
}

/// Whether the constraints of `text`, which are ground, could all be true. Z3 has no part in this.
fn evaluates(text: &str) -> Result<bool, String> {
    let mut problem = alchemist_parser::parse(text).map_err(|error| error.to_string())?.remove(0);
    let constraints = problem.pool.inline_all(&problem.constraints, &[]);
    let mut program = Program::new(&problem.pool, &[], &constraints);
    program.run([]);
    Ok(program.outputs().all(|truth| *truth != Value::Bool(false)))
}

#[test]
fn evaluation_rejects_a_wrong_answer() {
    let verdicts = ["(define-fun f () Int 2)", "(define-fun f () Int 3)"]
        .map(|answer| evaluates(&format!("{answer} (constraint (= (* 2 f) 6)) (check-synth)")));
    assert_eq!(verdicts, [Ok(false), Ok(true)]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_crash_shows_in_the_log_though_the_run_survives_it() {
    use std::process::{Command, Stdio};

    // Any body is right, but only by Fermat's theorem for cubes, so the search lasts.
    let text = "(synth-fun f () Int) (declare-var a Int) (declare-var b Int) (declare-var c Int)
        (constraint (=> (and (> a 0) (> b 0)) (distinct (+ (* a a a) (* b b b)) (* c c c)))) (check-synth)";
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_sygus-alchemist"));
    command.arg(file.path()).args(["--strategy", "guided", "--jobs", "1", "-v"]);
    let mut program = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let children = format!("/proc/{0}/task/{0}/children", program.id());
    let kill = |id: &str| Command::new("sh").args(["-c", &format!("kill -s KILL {id}")]).output().unwrap();
    // The program ends by itself once it has lost a search for each strategy.
    while program.try_wait().unwrap().is_none() {
        for child in fs::read_to_string(&children).unwrap().split_whitespace() {
            kill(child);
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    let output = program.wait_with_output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && shows_crash(&log), "{log}");
}
