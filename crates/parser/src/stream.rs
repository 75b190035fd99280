//! A script that is run as it comes, one command at a time.

use std::ops::Range;

use crate::Problem;
use crate::command::Command;
use crate::error::{Error, Result};
use crate::input::Input;
use crate::setting::Setting;
use crate::sexp::{Kind, Node, Reader, Tree};
use crate::stack::Stack;

/// What a command asks of the solver.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    /// Nothing: it has only changed the problem.
    Done,
    /// A response to [`Stream::problem`].
    CheckSynth,
    /// To print this string literal.
    Echo(String),
    /// The value of this keyword.
    GetInfo(String),
    /// To change an option.
    Set(Setting),
    /// To return to its first options.
    Reset,
    /// To stop. Whatever follows is not read.
    Exit,
}

/// Takes text in pieces of any size, and runs each command as soon as it is whole. After an error,
/// it is only good for [`render`](Stream::render).
///
/// ```
/// use alchemist_parser::{Event, Stream};
///
/// let mut stream = Stream::default();
/// stream.feed(b"(declare-var x Int) (check-")?;
/// assert_eq!([stream.step()?, stream.step()?], [Some(Event::Done), None]);
/// stream.feed(b"synth)")?;
/// assert_eq!(stream.step()?, Some(Event::CheckSynth));
/// assert_eq!(stream.problem().variables.len(), 1);
/// # Ok::<(), alchemist_parser::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Stream {
    input: Input,
    stack: Stack,
    has_exited: bool,
}

impl Stream {
    /// Adds to the text.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.input.feed(bytes)
    }

    /// Adds the last of the text, which may be all of it or nothing.
    pub fn close(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.input.close(bytes)
    }

    /// Whether more text is of no use.
    pub fn is_closed(&self) -> bool {
        self.input.is_closed || self.has_exited
    }

    /// Whether it has run an `exit`.
    pub fn has_exited(&self) -> bool {
        self.has_exited
    }

    /// Runs the next command, if there is a whole one.
    pub fn step(&mut self) -> Result<Option<Event>, Error> {
        let mut reader = Reader::at(&self.input.text, self.input.cursor);
        let node = if self.has_exited { None } else { reader.read()? };
        let line = node.map_or(0, |node| self.input.line_at(Range::from(node).start));
        let event = node.map(|node| run(&mut self.stack, reader.tree(), node, line)).transpose()?;
        self.input.advance(reader.position());
        match event {
            Some(Event::CheckSynth) => self.input.note_answer(),
            Some(Event::Exit) => self.has_exited = true,
            _ => {}
        }
        Ok(event)
    }

    /// The problem at the `check-synth` that has just been run. Ask once: the last is not copied.
    pub fn problem(&mut self) -> Problem {
        if self.is_at_end() { std::mem::take(&mut self.stack.problem) } else { self.stack.problem.clone() }
    }

    /// The first mistake that lies ahead, if the text is closed.
    pub fn look_ahead(&self) -> Result<(), Error> {
        if self.input.is_closed && !self.is_at_end() {
            let mut copy = self.clone();
            while copy.step()?.is_some() {}
        }
        Ok(())
    }

    /// `error` with its place in the text, which is called `name`.
    pub fn render(&self, error: &Error, name: &str) -> String {
        error.render_from(self.input.origin, name, &self.input.text)
    }

    fn is_at_end(&self) -> bool {
        let mut reader = Reader::at(&self.input.text, self.input.cursor);
        let is_exit = |tree: &Tree, node| matches!(tree.form(node), Some(("exit", _)));
        self.input.is_closed
            && reader.read().is_ok_and(|next| next.is_none_or(|it| is_exit(reader.tree(), it)))
    }
}

fn run(stack: &mut Stack, tree: &Tree, node: Node, line: usize) -> Result<Event> {
    let Command { name, args, .. } = Command::new(tree, node)?;
    let count = |args: &[Node]| match args.first() {
        Some(&count) => {
            tree.text(count).parse::<u32>().map_err(|_| tree.expected(count, "a number of levels"))
        }
        None => Ok(1),
    };
    match (name, args) {
        ("check-synth", []) => return Ok(Event::CheckSynth),
        ("exit", _) => return Ok(Event::Exit),
        ("echo", &[text]) if text.kind == Kind::String => return Ok(Event::Echo(tree.text(text).to_owned())),
        ("get-info", &[key]) if key.kind == Kind::Keyword => {
            return Ok(Event::GetInfo(tree.text(key).to_owned()));
        }
        ("set-option", &[key, value]) if key.kind == Kind::Keyword => {
            let setting = Setting::read(tree, key, value)?;
            if let Some(Setting::GlobalDeclarations(is_global)) = setting {
                stack.is_global = is_global;
            }
            return Ok(setting.map_or(Event::Done, Event::Set));
        }
        ("reset", []) => {
            *stack = Stack::default();
            return Ok(Event::Reset);
        }
        ("reset-assertions", []) => stack.clear(),
        ("push", [] | [_]) => stack.push(count(args)?),
        ("pop", [] | [_]) => match u64::from(count(args)?) {
            count if count <= stack.depth() => stack.pop(count),
            count => {
                return Err(Error::mistake(
                    node,
                    format!("cannot pop {count}, with {} pushed", stack.depth()),
                ));
            }
        },
        _ => stack.run(tree, node, line)?,
    }
    Ok(Event::Done)
}
