//! Runs solvers over folders of problems under limits, has each answer checked, and scores them.
//!
//! Solvers and the checker are only command lines here, so that none of them can crash or hang a
//! comparison. One runs at a time, since they would disturb each other's times.

mod entrant;
mod journal;
mod machine;
mod outcome;
mod outputs;
mod plot;
mod problems;
mod process;
mod report;
mod score;
mod session;
mod spool;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use itertools::iproduct;

pub use entrant::Entrant;
use journal::{Journal, Key};
use outcome::Outcome;
use outputs::{PLOT, TABLE};
use process::Supervisor;
pub use report::Results;

/// What one run of a solver or of the checker may take.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Wall time.
    pub time: Duration,
    /// Resident bytes, over all of its processes.
    pub memory: u64,
}

/// Each entrant on each problem.
#[derive(Debug, Clone)]
pub struct Comparison {
    /// Problem files, and folders to search for `.sl`, `.sy` and `.smt2` files.
    pub sources: Vec<PathBuf>,
    /// The solvers.
    pub entrants: Vec<Entrant>,
    /// Their limits.
    pub limits: Limits,
    /// It gets a problem, and an answer on standard input, and reports as `sygus-alchemist check` does.
    pub checker: Entrant,
    /// Its limits.
    pub check_limits: Limits,
    /// The folder for the results.
    pub out: PathBuf,
}

/// Why a comparison has not finished.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// What was asked for makes no sense, for this reason.
    #[error("{0}")]
    Request(String),
    /// A solver's program is not installed.
    #[error("cannot find the program `{0}`")]
    Missing(String),
    /// A file or a program could not be used.
    #[error("{}: {}", .0.display(), .1)]
    File(PathBuf, io::Error),
    /// This problem was saved while a solver ran on it.
    #[error("{0} changed while it was being solved; the same command resumes")]
    Changed(String),
    /// The machine has failed a run in this way, so the run has no result.
    #[error("the machine is at fault: {0}; the same command resumes")]
    Machine(String),
    /// This signal came. Finished runs are kept.
    #[error("interrupted; the same command resumes")]
    Interrupted(i32),
}

impl Error {
    fn at(path: &Path) -> impl Fn(io::Error) -> Error {
        move |error| Error::File(path.to_owned(), error)
    }
}

impl Comparison {
    /// Makes the runs that the folder `out` does not know yet, and writes `results.csv` and
    /// `cactus.svg` there. From now on SIGINT, SIGTERM and SIGHUP end the runs, and not the process.
    pub fn run(&self) -> Result<Results, Error> {
        entrant::check_names(&self.entrants)?;
        let problems = problems::find(&self.sources)?;
        TABLE.claim(&self.out)?;
        PLOT.claim(&self.out)?;
        let answers = self.out.join("answers");
        fs::create_dir_all(&answers).map_err(Error::at(&answers))?;
        let mut journal = Journal::open(&self.out.join("journal.csv"))?;
        let supervisor = Supervisor::new();
        let progress = progress_bar(problems.len() * self.entrants.len());
        let mut runs = Vec::new();
        for (problem, entrant) in iproduct!(&problems, &self.entrants) {
            progress.set_message(printable(&format!("{} on {}", entrant.name, problem.name)));
            let key = self.key(entrant, &problem.path)?;
            let outcome = match journal.get(key) {
                Some(outcome) => outcome.clone(),
                None => {
                    let answer = answers.join(format!("{key}.out"));
                    let outcome = self.attempt(&supervisor, entrant, &problem.path, &answer)?;
                    // The answer might be to one version of the problem, and its check to another.
                    if self.key(entrant, &problem.path)? != key {
                        return Err(Error::Changed(problem.name.clone()));
                    }
                    journal.record(key, &outcome)?;
                    outcome
                }
            };
            runs.push((key, outcome));
            progress.inc(1);
        }
        let results = Results::new(self, problems, runs);
        TABLE.write(&self.out, &results.to_csv())?;
        PLOT.write(&self.out, results.to_svg().as_bytes())?;
        Ok(results)
    }

    fn key(&self, entrant: &Entrant, problem: &Path) -> Result<Key, Error> {
        let text = fs::read(problem).map_err(Error::at(problem))?;
        let setting = format!("{:?}", (&entrant.identity, problem, self.limits, self.check_limits));
        Ok(Key::of(&setting, &text))
    }

    /// Runs `entrant`, whose output goes to the file `answer`, and then the checker.
    fn attempt(
        &self,
        supervisor: &Supervisor,
        entrant: &Entrant,
        problem: &Path,
        answer: &Path,
    ) -> Result<Outcome, Error> {
        let run = supervisor.run(entrant.command(problem), None, answer, self.limits)?;
        let text = fs::read(problem).map_err(Error::at(problem))?;
        Outcome::of(&run, &String::from_utf8_lossy(&text), || {
            let report = answer.with_extension("check");
            supervisor.run(self.checker.command(problem), Some(answer), &report, self.check_limits)
        })
    }
}

/// Draws only on a terminal.
fn progress_bar(runs: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:24} {pos}/{len} {elapsed_precise} {wide_msg}");
    let bar = ProgressBar::new(runs as u64)
        .with_style(style.expect("the template is well formed"))
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(500));
    bar
}

/// `text` on one line, without the characters that steer a terminal or that XML forbids.
fn printable(text: &str) -> String {
    text.replace(|next: char| next.is_control() || matches!(next, '\u{fffe}' | '\u{ffff}'), " ")
}
