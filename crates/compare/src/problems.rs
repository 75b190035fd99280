//! Finds the problem files.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};

use crate::Error;

#[derive(Debug, Clone)]
pub(crate) struct Problem {
    /// Its path as the user would write it.
    pub name: String,
    /// It is absolute, so no solver takes it for an option.
    pub path: PathBuf,
}

/// Each problem in or under `sources`, once, in a fixed order.
pub(crate) fn find(sources: &[PathBuf]) -> Result<Vec<Problem>, Error> {
    let mut problems = Vec::new();
    for source in sources {
        let before = problems.len();
        let walk = WalkDir::new(source).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(|entry| !is_hidden(entry)) {
            let entry = entry.map_err(|error| Error::Request(error.to_string()))?;
            if entry.file_type().is_file() && (entry.depth() == 0 || is_problem(entry.path())) {
                let path = entry.path().canonicalize().map_err(Error::at(entry.path()))?;
                problems.push(Problem { name: entry.path().display().to_string(), path });
            }
        }
        if problems.len() == before {
            return Err(Error::Request(format!("{} holds no .sl, .sy or .smt2 file", source.display())));
        }
    }
    Ok(problems.into_iter().unique_by(|problem| problem.path.clone()).collect())
}

/// Editors and archivers leave files such as `._max.sl`.
fn is_hidden(entry: &DirEntry) -> bool {
    entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
}

fn is_problem(path: &Path) -> bool {
    path.extension().is_some_and(|found| ["sl", "sy", "smt2"].iter().any(|it| found.eq_ignore_ascii_case(it)))
}
