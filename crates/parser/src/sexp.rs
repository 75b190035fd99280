//! Text to s-expressions, one at a time and without recursion.

use std::ops::Range;

use logos::{Lexer, Logos};

use crate::error::{Error, Result, quote};
use crate::limits::{MAX_NESTING, MAX_TEXT_BYTES};
use crate::stop::Stop;

#[derive(Logos)]
#[logos(skip r"[ \t\r\n\f\u{feff}]+")]
#[logos(skip(r";[^\r\n]*", allow_greedy = true))]
enum Token {
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[regex(r#""([^"]|"")*""#)]
    String,
    #[regex(r"\|[^|]*\|")]
    Quoted,
    /// Literals are words too, so that `2x` is one mistake and not two tokens.
    #[regex(r#"[!-~&&[^()";|]]+"#)]
    Word,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    List,
    Symbol,
    /// A symbol between bars, which is never a reserved word.
    Quoted,
    Keyword,
    /// A word that starts with a digit.
    Number,
    /// A word that starts with `#`.
    Bits,
    String,
}

/// An s-expression of some [`Tree`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct Node {
    pub kind: Kind,
    start: u32,
    end: u32,
    /// Where a list's items lie in the tree.
    items: (u32, u32),
}

impl From<Node> for Range<usize> {
    fn from(node: Node) -> Range<usize> {
        node.start as usize..node.end as usize
    }
}

/// All that lies inside one s-expression. The items of each list are side by side.
pub(crate) struct Tree<'a> {
    text: &'a str,
    nodes: Vec<Node>,
    stop: Option<&'a Stop>,
}

impl<'a> Tree<'a> {
    /// `node` as it is written.
    pub fn text(&self, node: Node) -> &'a str {
        &self.text[Range::from(node)]
    }

    /// The items of a list. An atom has none.
    pub fn items(&self, node: Node) -> &[Node] {
        &self.nodes[node.items.0 as usize..node.items.1 as usize]
    }

    /// The items of what must be a list of `what`.
    pub fn list(&self, node: Node, what: &str) -> Result<&[Node]> {
        if node.kind == Kind::List { Ok(self.items(node)) } else { Err(self.expected(node, what)) }
    }

    /// The name that a symbol stands for.
    pub fn symbol(&self, node: Node) -> Option<&'a str> {
        match node.kind {
            Kind::Symbol => Some(self.text(node)),
            Kind::Quoted => Some(&self.text[node.start as usize + 1..node.end as usize - 1]),
            _ => None,
        }
    }

    /// The name of what must be a symbol.
    pub fn name(&self, node: Node) -> Result<&'a str> {
        self.symbol(node).ok_or_else(|| self.expected(node, "a name"))
    }

    /// The word that a list starts with, and its other items.
    pub fn form(&self, node: Node) -> Option<(&'a str, &[Node])> {
        let (&head, rest) = self.items(node).split_first()?;
        (head.kind == Kind::Symbol).then(|| (self.text(head), rest))
    }

    /// Whether `node` stands in the first column.
    pub fn starts_line(&self, node: Node) -> bool {
        self.text[..node.start as usize].ends_with(['\n', '\r'])
    }

    /// Every s-expression inside the outermost.
    pub fn inner(&self) -> impl Iterator<Item = Node> {
        self.nodes.iter().copied()
    }

    /// Counts `work` that is done at `span`, and fails if reading is to stop.
    #[inline]
    pub fn spend(&self, span: impl Into<Range<usize>>, work: usize) -> Result<()> {
        self.stop.map_or(Ok(()), |stop| stop.spend(span, work))
    }

    /// Whether [`spend`](Tree::spend) has failed.
    pub fn is_stopped(&self) -> bool {
        self.stop.is_some_and(Stop::has_fired)
    }

    /// The mistake that `node` stands where `what` should.
    #[cold]
    pub fn expected(&self, node: Node, what: &str) -> Error {
        Error::mistake(node, format!("expected {what}, found {}", quote(self.text(node))))
    }
}

/// Reads the s-expressions of a text in turn, each into the same [`Tree`].
pub(crate) struct Reader<'a> {
    lexer: Lexer<'a, Token>,
    tree: Tree<'a>,
    /// The items so far of every list that is open.
    pending: Vec<Node>,
    /// For each such list, where it starts in the text and in `pending`.
    open: Vec<(usize, usize)>,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Result<Reader<'a>> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(too_long(0));
        }
        Ok(Reader::at(text, 0))
    }

    /// A reader that starts at the byte `start` of a text whose size has been checked.
    pub fn at(text: &'a str, start: usize) -> Reader<'a> {
        let mut lexer = Token::lexer(text);
        lexer.bump(start);
        let tree = Tree { text, nodes: Vec::new(), stop: None };
        Reader { lexer, tree, pending: Vec::new(), open: Vec::new() }
    }

    /// The same reader, which fails once `stop` fires, as does all work on its tree.
    pub fn until(mut self, stop: &'a Stop) -> Reader<'a> {
        self.tree.stop = Some(stop);
        self
    }

    /// How far it has read.
    pub fn position(&self) -> usize {
        self.lexer.span().end
    }

    /// What lies inside the last s-expression that was read.
    pub fn tree(&self) -> &Tree<'a> {
        &self.tree
    }

    /// The next s-expression, unless the text is at its end.
    pub fn read(&mut self) -> Result<Option<Node>> {
        self.tree.nodes.clear();
        while let Some(token) = self.lexer.next() {
            let Range { mut start, end } = self.lexer.span();
            self.tree.spend(start..end, 1)?;
            let mut items = (0, 0);
            let kind = match token.map_err(|()| self.stray(start))? {
                Token::Open if self.open.len() == MAX_NESTING => {
                    return Err(Error::limit(start..end, "the nesting", MAX_NESTING, "parentheses"));
                }
                Token::Open => {
                    self.open.push((start, self.pending.len()));
                    continue;
                }
                Token::Close => {
                    let unopened = || Error::mistake(start..end, "this `)` closes nothing");
                    let (opening, first) = self.open.pop().ok_or_else(unopened)?;
                    let nodes = &mut self.tree.nodes;
                    items = (nodes.len() as u32, (nodes.len() + self.pending.len() - first) as u32);
                    nodes.extend(self.pending.drain(first..));
                    start = opening;
                    Kind::List
                }
                Token::String => Kind::String,
                Token::Quoted => Kind::Quoted,
                Token::Word => match self.tree.text.as_bytes()[start] {
                    b'0'..=b'9' => Kind::Number,
                    b'#' => Kind::Bits,
                    b':' => Kind::Keyword,
                    _ => Kind::Symbol,
                },
            };
            let node = Node { kind, start: start as u32, end: end as u32, items };
            if self.open.is_empty() {
                return Ok(Some(node));
            }
            self.pending.push(node);
        }
        // Whichever `)` was left out, the command is what swallows the rest of the text.
        self.open.first().map_or(Ok(None), |&(start, _)| Err(unclosed(start)))
    }

    /// Why no token starts at `start`.
    #[cold]
    fn stray(&self, start: usize) -> Error {
        let first = self.tree.text[start..].chars().next().unwrap_or_default();
        let code = format!("U+{:04X}", u32::from(first));
        let message = match first {
            '"' => "this string lacks its closing `\"`".to_owned(),
            '|' => "this name lacks its closing `|`".to_owned(),
            '\0' => format!("unexpected character {code}; save the file as UTF-8 text"),
            _ if first.is_alphanumeric() => format!("a name with `{first}` must stand between bars: `|...|`"),
            _ if first.is_whitespace() => format!("unexpected character {code}; use a plain space"),
            _ => format!("unexpected character {code}; outside strings, bars and comments, use ASCII"),
        };
        Error::mistake(start..start + first.len_utf8(), message)
    }
}

/// Where each token of `text` lies.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    Token::lexer(text).spanned().map(|(_, span)| span)
}

/// The error that there is too much text from `start` on.
pub(crate) fn too_long(start: usize) -> Error {
    Error::limit(start..start, "the size of the input", MAX_TEXT_BYTES >> 20, "MiB")
}

/// The mistake that the list at `start` lacks a parenthesis.
pub(crate) fn unclosed(start: usize) -> Error {
    Error::mistake(start..start + 1, "this `(` is not closed: a `)` is missing")
}
