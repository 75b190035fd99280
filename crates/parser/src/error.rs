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
        /// Of a huge line, only so many characters are kept from the error on.
        const TAIL: usize = 100;
        let (before, after) = text.split_at_checked(self.span.start).unwrap_or((text, ""));
        let head = before.rsplit(['\n', '\r']).next().unwrap_or_default().trim_start_matches('\u{feff}');
        let mut rest = after.chars().take_while(|next| !matches!(next, '\n' | '\r'));
        let tail: String = rest.by_ref().take(TAIL).collect();
        let line = format!("{head}{tail}{}", if rest.next().is_some() { "..." } else { "" });
        let breaks = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        let marked = head.len()..head.len() + self.span.len().min(tail.len());
        let snippet = Snippet::source(line)
            .path(file_name)
            .line_start(breaks + 1)
            .annotation(AnnotationKind::Primary.span(marked));
        Renderer::plain().render(&[Level::ERROR.primary_title(&self.message).element(snippet)])
    }
}

const LONGEST_QUOTE: usize = 60;

/// A piece of the user's text as it stands in a message: short, and on one line.
pub(crate) fn quote(text: &str) -> String {
    let kept: String = text.chars().take_while(|next| !next.is_control()).take(LONGEST_QUOTE).collect();
    format!("`{kept}{}`", if kept.len() < text.len() { "..." } else { "" })
}
