//! A script that is run as it comes, one command at a time.

use std::ops::Range;

use crate::command::Command;
use crate::dialect::Dialect;
use crate::elaborate::Elaborator;
use crate::error::{Error, Result, quote};
use crate::input::Input;
use crate::oracle::Oracle;
use crate::origin::origin;
use crate::setting::Setting;
use crate::sexp::{Kind, Node, Reader, Tree};
use crate::stack::Stack;
use crate::stop::{Stop, StopTest};
use crate::{Problem, Wording};

/// The commands that ask for a response. Some also have a form with `-next`.
const QUESTIONS: &[&str] =
    &["check-synth", "optimize-synth", "get-abduct", "get-interpolant", "check-sat", "query"];
/// The other commands that still run once reading has stopped, as they need nothing of the problem.
const DIALOGUE: &[&str] = &["echo", "exit", "get-info", "get-model", "reset", "set-option"];

/// What a command asks of the solver.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    /// Nothing: it has only changed the problem.
    Done,
    /// A response to [`Stream::problem`].
    CheckSynth,
    /// A further response to the same problem.
    Next,
    /// A response to a problem that was not read: the test of [`Stream::stop_when`] has fired.
    Unread(Wording),
    /// The model of the Horn clauses. There can only be one if nothing has changed since the last question.
    GetModel {
        /// Whether that is so.
        is_current: bool,
    },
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
    dialect: Dialect,
    stack: Stack,
    stop: Stop,
    has_exited: bool,
    /// Where the last command that was read stands.
    last_span: Range<usize>,
    last_question: Option<Question>,
}

/// A command that has asked for a response.
#[derive(Debug, Clone)]
struct Question {
    name: &'static str,
    /// Its problem, unless that is the script's own.
    posed: Option<Problem>,
    /// Whether the script's problem has changed since.
    is_stale: bool,
}

impl Stream {
    pub(crate) fn new(dialect: Dialect) -> Stream {
        Stream { dialect, ..Stream::default() }
    }

    /// Has `test` asked every few thousand tokens and terms, even within one command.
    ///
    /// Once it says to stop, the problem is dropped, and each `check-synth` up to the next `reset` gives
    /// [`Event::Unread`]. Commands that would change the problem are skipped, mistakes and all, as [`Event::Done`].
    pub fn stop_when(&mut self, test: StopTest) {
        self.stop.test = Some(test);
    }

    /// Whether that test has said to stop since the last `reset`.
    pub fn has_stopped(&self) -> bool {
        self.stop.has_fired()
    }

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
        self.step_and(|_, _, _| Ok(()))
    }

    /// The same, and shows `observe` the command that has run, with the problem that it leaves.
    pub(crate) fn step_and(
        &mut self,
        observe: impl FnOnce(&Problem, &Tree, &Command) -> Result<()>,
    ) -> Result<Option<Event>> {
        if self.has_exited {
            return Ok(None);
        }
        let event = if self.stop.has_fired() { self.skim()? } else { self.read_until_stop(observe)? };
        match event {
            Some(Event::CheckSynth | Event::Next | Event::Unread(_)) => self.input.note_answer(),
            Some(Event::Reset) => {
                self.stop.rearm();
                self.last_question = None;
            }
            Some(Event::Exit) => self.has_exited = true,
            _ => {}
        }
        Ok(event)
    }

    fn read_until_stop(
        &mut self,
        observe: impl FnOnce(&Problem, &Tree, &Command) -> Result<()>,
    ) -> Result<Option<Event>> {
        let event = self.read(observe);
        if !self.stop.has_fired() {
            return event;
        }
        // It may be memory that has run out.
        self.stack = Stack::default();
        self.last_question = None;
        // A command that was cut short is still ahead.
        event.or_else(|_| self.skim())
    }

    /// Runs the next command only if it needs nothing of the problem.
    fn skim(&mut self) -> Result<Option<Event>> {
        if let Some(name) = self.input.next_name().filter(|name| !DIALOGUE.contains(name)) {
            let event = match question(name) {
                Some("check-sat" | "query") => Event::Unread(Wording::Satisfiability),
                Some(_) => Event::Unread(Wording::Synthesis),
                None => Event::Done,
            };
            self.input.skip_list()?;
            return Ok(Some(event));
        }
        self.read(|_, _, _| Ok(()))
    }

    fn read(
        &mut self,
        observe: impl FnOnce(&Problem, &Tree, &Command) -> Result<()>,
    ) -> Result<Option<Event>> {
        let mut reader = Reader::at(&self.input.text, self.input.cursor);
        if !self.stop.has_fired() {
            reader = reader.until(&self.stop);
        }
        let mut event = None;
        if let Some(node) = reader.read()? {
            let tree = reader.tree();
            let command = Command::new(tree, node)?;
            event = Some(Event::Done);
            self.last_span = node.into();
            let Problem { logic, unknowns, constraints, assumptions, .. } = &self.stack.problem;
            if unknowns.is_empty() && constraints.is_empty() && assumptions.is_empty() {
                self.dialect = self.dialect.shown_by(command.name, *logic);
            }
            if self.dialect.runs(tree.items(node)[0], command.name)? {
                let line = self.input.line_at(Range::from(node).start);
                if let Some(last) = &mut self.last_question {
                    last.is_stale |= question(command.name).is_none() && !DIALOGUE.contains(&command.name);
                }
                event = Some(match question(command.name) {
                    Some(name) => {
                        ask(&mut self.last_question, name, &self.stack.problem, tree, &command, line)?
                    }
                    None if command.name == "get-model" && command.args.is_empty() => Event::GetModel {
                        is_current: self.last_question.as_ref().is_some_and(|it| !it.is_stale),
                    },
                    None => run(&mut self.stack, tree, &command, line, &self.stop)?,
                });
                observe(&self.stack.problem, tree, &command)?;
            }
        }
        self.input.advance(reader.position());
        Ok(event)
    }

    /// The problem of the question that has just been asked. Ask once: the last is not copied.
    pub fn problem(&mut self) -> Problem {
        let is_last = self.is_at_end();
        let posed = self.last_question.as_mut().and_then(|question| question.posed.as_mut());
        let problem = posed.unwrap_or(&mut self.stack.problem);
        let mut problem = if is_last { std::mem::take(problem) } else { problem.clone() };
        if self.last_question.as_ref().is_some_and(|question| question.name == "check-sat") {
            problem.wording = Wording::Satisfiability;
        }
        problem
    }

    /// The first mistake that lies ahead, if the text is closed. A stop only ends the look.
    pub fn look_ahead(&self) -> Result<(), Error> {
        if self.input.is_closed && !self.is_at_end() && !self.stop.has_fired() {
            let mut copy = self.clone();
            while !copy.stop.has_fired() && copy.step()?.is_some() {}
        }
        Ok(())
    }

    /// The oracles that are in force.
    pub fn oracles(&self) -> &[Oracle] {
        self.stack.problem.oracles()
    }

    /// An error with this `message`, at the last command.
    pub fn blame(&self, message: String) -> Error {
        Error::mistake(self.last_span.clone(), message)
    }

    /// `error` with its place in the text, which is called `name`.
    pub fn render(&self, error: &Error, name: &str) -> String {
        error.render_from(self.input.origin, name, &self.input.text)
    }

    fn is_at_end(&self) -> bool {
        self.input.is_closed && (!self.input.has_more() || self.input.next_name() == Some("exit"))
    }
}

/// The one of [`QUESTIONS`] that the command `name` asks, or asks again.
fn question(name: &str) -> Option<&'static str> {
    QUESTIONS.iter().copied().find(|&question| question == name.strip_suffix("-next").unwrap_or(name))
}

/// Runs `command`, which asks the question `name` about `problem`.
fn ask(
    last: &mut Option<Question>,
    name: &'static str,
    problem: &Problem,
    tree: &Tree,
    command: &Command,
    line: usize,
) -> Result<Event> {
    let is_next = command.name != name;
    let mut posed = None;
    if !is_next && !["check-synth", "check-sat"].contains(&name) {
        Elaborator::new(posed.insert(problem.clone()), tree).pose(command, origin(tree, command, line))?;
    } else if !command.args.is_empty() {
        return Err(command.malformed());
    }
    match last.as_ref().filter(|last| last.name == name) {
        _ if !is_next => {}
        Some(last) if !last.is_stale => return Ok(Event::Next),
        // As in cvc5, a problem that has changed is solved afresh.
        Some(last) if last.posed.is_none() => {}
        _ => {
            let message = format!("{} must follow {}", quote(command.name), quote(name));
            return Err(Error::mistake(command.node, message));
        }
    }
    *last = Some(Question { name, posed, is_stale: false });
    Ok(Event::CheckSynth)
}

fn run(stack: &mut Stack, tree: &Tree, command: &Command, line: usize, stop: &Stop) -> Result<Event> {
    let &Command { node, name, args } = command;
    let count = |args: &[Node]| match args.first() {
        Some(&count) => {
            tree.text(count).parse::<u32>().map_err(|_| tree.expected(count, "a number of levels"))
        }
        None => Ok(1),
    };
    match (name, args) {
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
        ("reset-assertions", []) => stack.clear(stop),
        ("push", [] | [_]) => stack.push(count(args)?),
        ("pop", [] | [_]) => match u64::from(count(args)?) {
            count if count <= stack.depth() => stack.pop(count, stop),
            count => {
                return Err(Error::mistake(
                    node,
                    format!("cannot pop {count}, with {} pushed", stack.depth()),
                ));
            }
        },
        _ => stack.run(tree, command, line)?,
    }
    Ok(Event::Done)
}
