//! Bytes that come in pieces, cut into whole commands. Each byte is looked at once.

use crate::error::{Error, Position, Result, line_breaks};
use crate::limits::{MAX_NESTING, MAX_TEXT_BYTES};
use crate::sexp::{tokens, too_long, unclosed};

/// About how much text is kept behind the cursor, so that a message can show its line.
const KEPT: usize = 1 << 16;

#[derive(Debug, Clone, Default)]
pub(crate) struct Input {
    /// Whole commands, and once the input is closed, all the rest.
    pub text: String,
    /// Where the next command starts.
    pub cursor: usize,
    /// How many lines end before the cursor.
    lines: usize,
    /// Where `text` starts.
    pub origin: Position,
    pub is_closed: bool,
    /// The start of a command.
    pending: Vec<u8>,
    /// What is open at its end.
    nesting: Nesting,
    /// How many bytes have come since the last `check-synth`.
    unanswered: usize,
}

/// What is open at some place in a text.
#[derive(Debug, Clone, Default)]
struct Nesting {
    parentheses: usize,
    /// The byte that will end the string, name or comment.
    closer: Option<u8>,
}

impl Nesting {
    /// Moves past `byte`, and tells whether that stood outside strings, names and comments.
    #[inline]
    fn pass(&mut self, byte: u8) -> bool {
        let is_outside = self.closer.is_none();
        match (self.closer, byte) {
            (Some(closer), _) if byte == closer || (closer, byte) == (b'\n', b'\r') => self.closer = None,
            (None, b'"' | b'|') => self.closer = Some(byte),
            (None, b';') => self.closer = Some(b'\n'),
            (None, b'(') => self.parentheses += 1,
            (None, b')') => self.parentheses = self.parentheses.saturating_sub(1),
            _ => {}
        }
        is_outside
    }
}

impl Input {
    pub fn feed(&mut self, bytes: &[u8]) -> Result<()> {
        self.forget();
        self.count(bytes)?;
        let mut whole = 0;
        for &byte in bytes {
            self.pending.push(byte);
            if self.ends_command(byte) {
                whole = self.pending.len();
            }
        }
        let mut pending = std::mem::take(&mut self.pending);
        let appended = self.append(&pending[..whole]);
        pending.drain(..whole);
        self.pending = pending;
        appended
    }

    pub fn close(&mut self, bytes: &[u8]) -> Result<()> {
        self.count(bytes)?;
        self.is_closed = true;
        match std::mem::take(&mut self.pending) {
            pending if pending.is_empty() => self.append(bytes),
            pending => self.append(&[&pending, bytes].concat()),
        }
    }

    /// The number of the line at `position`, which is not before the cursor.
    pub fn line_at(&self, position: usize) -> usize {
        let passed = &self.text[self.cursor..position];
        let is_inside_break = passed.starts_with('\n') && self.text[..self.cursor].ends_with('\r');
        1 + self.lines + line_breaks(passed) - usize::from(is_inside_break)
    }

    /// Moves the cursor on to `position`.
    pub fn advance(&mut self, position: usize) {
        self.lines = self.line_at(position) - 1;
        self.cursor = position;
    }

    /// The first word of the next command, if that starts as a command should.
    pub fn next_name(&self) -> Option<&str> {
        let rest = &self.text[self.cursor..];
        let mut words = tokens(rest).map(|span| &rest[span]);
        if words.next()? == "(" { words.next() } else { None }
    }

    /// Whether any token lies ahead.
    pub fn has_more(&self) -> bool {
        tokens(&self.text[self.cursor..]).next().is_some()
    }

    /// Moves past the list that comes next, by its parentheses alone.
    pub fn skip_list(&mut self) -> Result<()> {
        let start = self.cursor + tokens(&self.text[self.cursor..]).next().map_or(0, |span| span.start);
        let mut nesting = Nesting::default();
        for (offset, byte) in self.text[start..].bytes().enumerate() {
            nesting.pass(byte);
            if nesting.parentheses == 0 {
                self.advance(start + offset + 1);
                return Ok(());
            }
        }
        Err(unclosed(start))
    }

    /// The limit on size starts anew at the cursor.
    pub fn note_answer(&mut self) {
        self.unanswered = self.text.len() - self.cursor + self.pending.len();
    }

    fn count(&mut self, bytes: &[u8]) -> Result<()> {
        self.unanswered += bytes.len();
        if self.unanswered > MAX_TEXT_BYTES { Err(too_long(self.cursor)) } else { Ok(()) }
    }

    /// Whether the reader can take all up to `byte`, the last that is pending, without more.
    fn ends_command(&mut self, byte: u8) -> bool {
        let is_outside = self.nesting.pass(byte);
        let depth = self.nesting.parentheses;
        match byte {
            _ if !is_outside => false,
            b'(' => depth > MAX_NESTING,
            // If a missing `)` swallowed the question, both sides would wait for ever.
            b')' => {
                depth == 0
                    || self.pending.ends_with(b"(check-synth)")
                    || self.pending.ends_with(b"(check-sat)")
            }
            _ => depth == 0 && byte.is_ascii_whitespace(),
        }
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        let (text, outcome) = match str::from_utf8(bytes) {
            Ok(text) => (text.into(), Ok(())),
            Err(error) => {
                let (valid, start) = (error.valid_up_to(), self.text.len() + error.valid_up_to());
                let error = Error::mistake(start..start, "this is not UTF-8; save the file as UTF-8 text");
                (String::from_utf8_lossy(&bytes[..=valid]), Err(error))
            }
        };
        self.text.push_str(&text);
        outcome
    }

    /// Drops text that has been read, so that a long session stays small.
    fn forget(&mut self) {
        if self.cursor > KEPT.max(self.text.len() / 2) {
            // A cut inside a CRLF would make two line breaks of it.
            let is_clean =
                |&cut: &usize| self.text.is_char_boundary(cut) && !self.text[..cut].ends_with('\r');
            let cut = (self.cursor - KEPT / 2..self.cursor).find(is_clean).unwrap_or(0);
            self.origin = self.origin.after(&self.text[..cut]);
            self.text.drain(..cut);
            self.cursor -= cut;
        }
    }
}
