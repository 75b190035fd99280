//! The files that a comparison replaces when it ends, which must be its own.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::process::head;
use crate::{Error, plot, report};

/// A file under the folder for the results.
pub(crate) struct Output {
    name: &'static str,
    /// Whether a file that starts with this text was written by a comparison.
    is_own: fn(&str) -> bool,
}

pub(crate) const TABLE: Output = Output { name: "results.csv", is_own: report::is_table };
pub(crate) const PLOT: Output = Output { name: "cactus.svg", is_own: plot::is_plot };

/// Enough of a file to hold the table's header, or the plot's axes.
const TELLING: u64 = 64 << 10;

impl Output {
    /// Fails if `folder` has something of this name that a comparison has not written.
    pub fn claim(&self, folder: &Path) -> Result<(), Error> {
        let path = folder.join(self.name);
        let is_free = match fs::metadata(&path) {
            Ok(found) => found.is_file() && (found.len() == 0 || (self.is_own)(&head(&path, TELLING)?)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => true,
            Err(error) => return Err(Error::File(path, error)),
        };
        if !is_free {
            let cause =
                io::Error::other("a comparison did not write this; move it, or choose another folder");
            return Err(Error::File(path, cause));
        }
        Ok(())
    }

    /// Replaces the file in `folder`, or leaves it as it was.
    pub fn write(&self, folder: &Path, bytes: &[u8]) -> Result<(), Error> {
        // It may have come while the solvers ran.
        self.claim(folder)?;
        let path = folder.join(self.name);
        let mut file = AtomicWriteFile::open(&path).map_err(Error::at(&path))?;
        file.write_all(bytes).and_then(|()| file.commit()).map_err(Error::at(&path))
    }
}
