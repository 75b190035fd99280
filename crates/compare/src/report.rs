//! The results as Markdown tables and as CSV.

use std::fmt::Write;
use std::path::PathBuf;

use itertools::{Itertools, iproduct};

use crate::journal::Key;
use crate::outcome::{Outcome, Status};
use crate::problems::Problem;
use crate::score::Standing;
use crate::{Comparison, printable};

const COLUMNS: [&str; 8] =
    ["problem", "solver", "status", "seconds", "mebibytes", "symbols", "note", "answer"];

/// What came of each solver on each problem.
#[derive(Debug, Clone)]
pub struct Results {
    pub(crate) solvers: Vec<String>,
    problems: Vec<Problem>,
    /// A row for each problem, and a column for each solver.
    pub(crate) table: Vec<Vec<Outcome>>,
    /// The run behind each cell, row by row.
    keys: Vec<Key>,
    /// The time limit, in seconds.
    pub(crate) limit: f64,
}

impl Results {
    pub(crate) fn new(comparison: &Comparison, problems: Vec<Problem>, runs: Vec<(Key, Outcome)>) -> Results {
        let solvers = comparison.entrants.iter().map(|entrant| entrant.name.clone()).collect_vec();
        let (keys, outcomes): (Vec<_>, Vec<_>) = runs.into_iter().unzip();
        let mut table = outcomes.chunks(solvers.len()).map(<[_]>::to_vec).collect_vec();
        for row in &mut table {
            let Some(solver) = row.iter().position(|it| it.status == Status::Solved) else { continue };
            for claim in row.iter_mut().filter(|outcome| outcome.status == Status::Infeasible) {
                claim.status = Status::Wrong;
                claim.note = format!("it says `infeasible`, but {} has a proved solution", solvers[solver]);
            }
        }
        Results { solvers, problems, table, keys, limit: comparison.limits.time.as_secs_f64() }
    }

    /// A line for each solver, and under the table one for each wrong answer.
    pub fn summary(&self) -> String {
        let standings =
            (0..self.solvers.len()).map(|it| Standing::of(&self.table, it, self.limit)).collect_vec();
        let matters = |&status: &Status| {
            matches!(status, Status::Solved | Status::Wrong)
                || standings.iter().any(|standing| standing.counts[status as usize] > 0)
        };
        let statuses = Status::ALL.into_iter().filter(matters).collect_vec();
        let header = (["solver"].into_iter().chain(statuses.iter().map(|status| status.name()))).chain([
            "PAR-2 (s)",
            "median size",
            "fastest",
            "smallest",
            "score",
        ]);
        let row = |(solver, standing): (&String, &Standing)| {
            let counts = statuses.iter().map(|&status| standing.counts[status as usize].to_string());
            let size = standing.symbols.map_or(String::new(), |symbols| symbols.to_string());
            let points = [standing.fastest, standing.smallest, standing.score()].map(|it| it.to_string());
            let measures = [format!("{:.3}", standing.par2), size];
            [solver.clone()].into_iter().chain(counts).chain(measures).chain(points).collect()
        };
        let mut text =
            markdown(header.map(str::to_owned).collect(), self.solvers.iter().zip(&standings).map(row));
        for (problem, solver, outcome) in self.cells().filter(|cell| cell.2.status == Status::Wrong) {
            let line = printable(&format!("wrong: {solver} on {}: {}", problem.name, outcome.note));
            let _ = writeln!(text, "{}{line}", if text.ends_with("|\n") { "\n" } else { "" });
        }
        text
    }

    /// A line for each problem, with each solver's time or its status.
    pub fn times(&self) -> String {
        let paths = self.problems.iter().map(|problem| PathBuf::from(&problem.name)).collect_vec();
        let is_common = |folder: &&std::path::Path| paths.iter().all(|path| path.starts_with(folder));
        let common = paths[0].ancestors().skip(1).find(is_common).unwrap_or("".as_ref());
        let time = |outcome: &Outcome| match outcome.status {
            Status::Solved => format!("{:.3} s", outcome.seconds),
            status => status.name().to_owned(),
        };
        let row = |(path, outcomes): (&PathBuf, &Vec<Outcome>)| {
            let name = path.strip_prefix(common).unwrap_or(path).display().to_string();
            [name].into_iter().chain(outcomes.iter().map(time)).collect()
        };
        let header = ["problem".to_owned()].into_iter().chain(self.solvers.iter().cloned()).collect();
        markdown(header, paths.iter().zip(&self.table).map(row))
    }

    pub(crate) fn to_csv(&self) -> Vec<u8> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(COLUMNS).expect("a vector takes any row");
        for ((problem, solver, outcome), key) in self.cells().zip(&self.keys) {
            let Outcome { status, seconds, mebibytes, symbols, note } = outcome;
            let (problem, answer) = (cell(&problem.name), format!("answers/{key}.out"));
            let row = (problem, cell(solver), status.name(), seconds, mebibytes, symbols, cell(note), answer);
            writer.serialize(row).expect("a vector takes any row");
        }
        writer.into_inner().expect("a vector takes any row")
    }

    fn cells(&self) -> impl Iterator<Item = (&Problem, &String, &Outcome)> {
        let pairs = iproduct!(&self.problems, &self.solvers).zip(self.table.iter().flatten());
        pairs.map(|((problem, solver), outcome)| (problem, solver, outcome))
    }
}

/// Whether `text` starts as [`Results::to_csv`] does.
pub(crate) fn is_table(text: &str) -> bool {
    text.lines().next().is_some_and(|header| header.split(',').eq(COLUMNS))
}

/// `text` as a cell that no spreadsheet takes for a formula.
pub(crate) fn cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}

/// A table that is aligned as text too: its first column to the left, and the others to the right.
fn markdown(header: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let escape = |row: Vec<String>| row.iter().map(|it| printable(it).replace('|', "\\|")).collect_vec();
    let mut rows = [header].into_iter().chain(rows).map(escape).collect_vec();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).fold(3, usize::max);
    let widths = (0..rows[0].len()).map(width).collect_vec();
    let rule =
        |(column, &width): (usize, &usize)| "-".repeat(width - 1) + if column == 0 { "-" } else { ":" };
    rows.insert(1, widths.iter().enumerate().map(rule).collect());
    let pad = |(column, (text, &width)): (usize, (&String, &usize))| match column {
        0 => format!("{text:<width$}"),
        _ => format!("{text:>width$}"),
    };
    rows.iter()
        .map(|row| format!("| {} |\n", row.iter().zip(&widths).enumerate().map(pad).join(" | ")))
        .collect()
}
