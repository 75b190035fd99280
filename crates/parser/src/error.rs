//! Located errors, and how they are shown.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a text cannot be read, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// Whose fault it is.
    pub kind: ErrorKind,
    /// The cause, in one line.
    pub message: String,
    /// The bytes of the text that are to blame.
    pub span: Range<usize>,
}

/// The kinds of [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// The text is not valid.
    Mistake,
    /// The text uses a valid construct that we do not support.
    Unsupported,
    /// The text is past one of the [`limits`](crate::limits).
    Limit,
}

impl Error {
    #[cold]
    pub(crate) fn mistake(span: impl Into<Range<usize>>, message: impl Into<String>) -> Error {
        Error { kind: ErrorKind::Mistake, message: message.into(), span: span.into() }
    }

    #[cold]
    pub(crate) fn unsupported(span: impl Into<Range<usize>>, construct: &str) -> Error {
        let message = format!("{construct} is valid, but not supported");
        Error { kind: ErrorKind::Unsupported, message, span: span.into() }
    }

    #[cold]
    pub(crate) fn limit(span: impl Into<Range<usize>>, what: &str, most: usize, unit: &str) -> Error {
        let message = format!("{what} is past the limit of {most} {unit}");
        Error { kind: ErrorKind::Limit, message, span: span.into() }
    }

    /// `name` is not a known `what`. Suggests the nearest of `known`, if a slip could explain it.
    #[cold]
    pub(crate) fn unknown<'a>(
        span: impl Into<Range<usize>>,
        what: &str,
        name: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Error {
        let (folded, slips) = (name.to_lowercase(), (name.len() / 3).min(2));
        let nearest = known
            .filter(|known| name.len() <= LONGEST_QUOTE && known.len().abs_diff(name.len()) <= slips)
            .map(|known| (strsim::osa_distance(&folded, &known.to_lowercase()), known))
            .filter(|&(distance, _)| distance <= slips)
            .min();
        let hint = nearest.map(|(_, known)| format!("; did you mean {}?", quote(known)));
        Error::mistake(span, format!("unknown {what} {}{}", quote(name), hint.unwrap_or_default()))
    }

    /// The cause, with its file, line and column and the source line, as plain text. `text` is
    /// what was being read.
    pub fn render(&self, file_name: &str, text: &str) -> String {
        self.render_from(Position::default(), file_name, text)
    }

    /// The same, where `text` starts at `origin` of the file.
    pub(crate) fn render_from(&self, origin: Position, file_name: &str, text: &str) -> String {
        /// Of a huge line, only about so many characters are kept on each side of the error.
        const REACH: usize = 200;
        let (before, after) = text.split_at_checked(self.span.start).unwrap_or((text, ""));
        let head = last_line(before);
        let head = &head[head.char_indices().nth_back(REACH).map_or(0, |(start, _)| start)..];
        let mut rest = after.chars().take_while(|next| !matches!(next, '\n' | '\r'));
        let tail: String = rest.by_ref().take(REACH / 2).collect();
        let source = format!("{head}{tail}{}", if rest.next().is_some() { "..." } else { "" });
        let Position { line, column } = origin.after(before);
        let marked = head.len()..head.len() + self.span.len().min(tail.len());
        let snippet = Snippet::source(source)
            .path(file_name)
            .line_start(line + 1)
            .annotation(AnnotationKind::Primary.span(marked));
        let report = Renderer::plain().render(&[Level::ERROR.primary_title(&self.message).element(snippet)]);
        // The renderer can only count the columns that it is shown.
        let place = |column: usize| format!(":{}:{}\n", line + 1, column + 1);
        report.replacen(&place(head.chars().count()), &place(column), 1)
    }
}

/// How many lines come before a place, and how many characters of its own line.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Position {
    line: usize,
    column: usize,
}

impl Position {
    /// The end of `text`, if it starts here.
    pub fn after(self, text: &str) -> Position {
        let breaks = line_breaks(text);
        let column = last_line(text).chars().count() + if breaks == 0 { self.column } else { 0 };
        Position { line: self.line + breaks, column }
    }
}

/// How many lines end in `text`, by LF, CR or CR LF.
pub(crate) fn line_breaks(text: &str) -> usize {
    let feeds = text.bytes().filter(|&byte| byte == b'\n').count();
    feeds + text.split('\r').skip(1).filter(|rest| !rest.starts_with('\n')).count()
}

fn last_line(text: &str) -> &str {
    let start = text.rfind('\n').max(text.rfind('\r')).map_or(0, |end| end + 1);
    text[start..].trim_start_matches('\u{feff}')
}

const LONGEST_QUOTE: usize = 60;

/// A piece of the user's text as it stands in a message: short, and on one line.
pub(crate) fn quote(text: &str) -> String {
    let kept: String = text.chars().take_while(|next| !next.is_control()).take(LONGEST_QUOTE).collect();
    format!("`{kept}{}`", if kept.len() < text.len() { "..." } else { "" })
}
