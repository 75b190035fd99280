//! Carries a command's output to a file. Were the command to write there itself, a full disk would
//! pass for its own failure.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::Error;

/// More than any answer that the checker reads. A solver that prints without end would fill the disk.
const MOST_OUTPUT: usize = 65 << 20;
/// What a pipe holds on Linux.
const CHUNK: usize = 64 << 10;

pub(crate) struct Spool {
    /// `None` once no more is taken from it.
    pipe: Option<PipeReader>,
    file: File,
    path: PathBuf,
    length: usize,
}

impl Spool {
    /// A spool to a new file at `path`, and the end for the command to write to.
    pub fn create(path: &Path) -> Result<(Spool, PipeWriter), Error> {
        let file = File::create(path).map_err(Error::at(path))?;
        let (reader, writer) = io::pipe().map_err(Error::at(path))?;
        Ok((Spool { pipe: Some(reader), file, path: path.to_owned(), length: 0 }, writer))
    }

    pub fn is_open(&self) -> bool {
        self.pipe.is_some()
    }

    pub fn is_flooded(&self) -> bool {
        self.length > MOST_OUTPUT
    }

    /// Returns once all is on the disk. Some file systems only then admit to being full.
    pub fn finish(&self) -> Result<(), Error> {
        if self.length == 0 { Ok(()) } else { self.file.sync_data().map_err(Error::at(&self.path)) }
    }

    fn carry(&mut self) -> io::Result<()> {
        let Some(pipe) = &mut self.pipe else { return Ok(()) };
        let mut chunk = [0; CHUNK];
        let count = pipe.read(&mut chunk)?;
        self.length += count;
        if count == 0 || self.is_flooded() {
            self.pipe = None;
        }
        self.file.write_all(&chunk[..count])
    }
}

/// Waits up to `patience` for output, and carries some of it. Tells whether there was any.
#[expect(unsafe_code, reason = "the standard library cannot wait for two pipes")]
pub(crate) fn carry(spools: &mut [Spool; 2], patience: Duration) -> Result<bool, Error> {
    // A negative descriptor is passed over.
    let descriptor = |spool: &Spool| spool.pipe.as_ref().map_or(-1, AsRawFd::as_raw_fd);
    let mut polled =
        spools.each_ref().map(|it| libc::pollfd { fd: descriptor(it), events: libc::POLLIN, revents: 0 });
    let milliseconds = patience.as_micros().div_ceil(1000) as i32;
    // SAFETY: the list is valid, and of that length.
    let count = unsafe { libc::poll(polled.as_mut_ptr(), polled.len() as libc::nfds_t, milliseconds) };
    for (spool, polled) in spools.iter_mut().zip(polled) {
        if polled.revents != 0 {
            spool.carry().map_err(Error::at(&spool.path))?;
        }
    }
    Ok(count > 0)
}
