//! Lets the caller cut reading short, as when its time or its memory is used up.

use std::cell::Cell;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::error::{Error, Result};

/// Says whether to stop reading. See [`Stream::stop_when`](crate::Stream::stop_when).
pub type StopTest = Arc<dyn Fn() -> bool + Send + Sync>;

/// How many tokens and terms are read between two tests: about a millisecond, and under a megabyte.
const WORK_BETWEEN_TESTS: usize = 8192;

#[derive(Clone, Default)]
pub(crate) struct Stop {
    pub test: Option<StopTest>,
    /// How much has been read since the last test.
    work: Cell<usize>,
    has_fired: Cell<bool>,
}

impl Stop {
    /// Counts `work` that is done at `span`. The error only unwinds the reader, and is never shown.
    #[inline]
    pub fn spend(&self, span: impl Into<Range<usize>>, work: usize) -> Result<()> {
        self.work.set(self.work.get().saturating_add(work));
        if self.work.get() >= WORK_BETWEEN_TESTS && self.poll() {
            return Err(Error::mistake(span, "reading was stopped"));
        }
        Ok(())
    }

    #[cold]
    fn poll(&self) -> bool {
        self.work.set(0);
        if self.test.as_ref().is_some_and(|test| test()) {
            self.has_fired.set(true);
        }
        self.has_fired()
    }

    pub fn has_fired(&self) -> bool {
        self.has_fired.get()
    }

    /// Forgets that the test has fired.
    pub fn rearm(&self) {
        self.has_fired.set(false);
    }
}

impl fmt::Debug for Stop {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Stop").field("has_fired", &self.has_fired()).finish_non_exhaustive()
    }
}
