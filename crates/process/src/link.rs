//! Messages between a parent and its child.

use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::sync::Mutex;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// One end of a socket that carries a line of JSON for each message.
pub(crate) struct Link {
    reader: Mutex<BufReader<UnixStream>>,
    writer: Mutex<UnixStream>,
}

impl Link {
    pub fn new(socket: UnixStream) -> io::Result<Link> {
        Ok(Link { writer: Mutex::new(socket.try_clone()?), reader: Mutex::new(BufReader::new(socket)) })
    }

    /// If the other end has gone, the next `receive` says so.
    pub fn send(&self, message: &impl Serialize) {
        let line = serde_json::to_string(message).expect("a message has no map") + "\n";
        let _ = self.writer.lock().expect("writing does not panic").write_all(line.as_bytes());
    }

    /// The next message, if one starts within `patience`. It is an error that the other end has gone.
    pub fn receive<T: DeserializeOwned>(&self, patience: Duration) -> io::Result<Option<T>> {
        let mut reader = self.reader.lock().expect("reading does not panic");
        let mut watched = libc::pollfd { fd: reader.get_ref().as_raw_fd(), events: libc::POLLIN, revents: 0 };
        let milliseconds = patience.as_micros().div_ceil(1000) as i32;
        // SAFETY: there is one entry.
        if reader.buffer().is_empty() && unsafe { libc::poll(&mut watched, 1, milliseconds) } <= 0 {
            return Ok(None);
        }
        let mut line = String::new();
        reader.read_line(&mut line)?;
        Ok(Some(serde_json::from_str(&line)?))
    }
}
