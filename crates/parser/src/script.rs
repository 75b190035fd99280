//! Plain SMT-LIB 2 scripts: constants, definitions and assertions, each with its place in the text.

use std::ops::Range;

use alchemist_term::{Op, Pool, Term};

use crate::command::Command;
use crate::dialect::Dialect;
use crate::error::{Error, Result};
use crate::scope::Meaning;
use crate::sexp::Tree;
use crate::{Problem, Stream};

/// What an SMT-LIB script declares, defines and asserts, each in the order of the text.
#[derive(Debug, Clone, Default)]
pub struct Script {
    /// Owns every term below. Macros are still calls.
    pub pool: Pool,
    /// The declared constants, as variables.
    pub constants: Vec<Symbol>,
    /// The defined functions, each with its body.
    pub definitions: Vec<Definition>,
    /// The assertions.
    pub assertions: Vec<Assertion>,
}

/// A name that stands for a term.
#[derive(Debug, Clone)]
pub struct Symbol {
    /// The name, without bars.
    pub name: String,
    /// What it stands for.
    pub term: Term,
    /// Where it is introduced.
    pub span: Range<usize>,
}

/// A `define-fun` or a `define-const`.
#[derive(Debug, Clone)]
pub struct Definition {
    /// Its name and body.
    pub symbol: Symbol,
    /// How many parameters it has.
    pub arity: usize,
}

/// An `assert`.
#[derive(Debug, Clone)]
pub struct Assertion {
    /// What `:named` calls the whole formula.
    pub name: Option<String>,
    /// The formula.
    pub term: Term,
    /// Where the command stands.
    pub span: Range<usize>,
}

/// Reads a script up to its end or its `exit`. Questions such as `check-sat` are passed over.
pub fn parse_script(text: &str) -> Result<Script> {
    let mut stream = Stream::new(Dialect::SmtLib);
    stream.close(text.as_bytes())?;
    let mut script = Script::default();
    while stream.step_and(|problem, tree, command| script.record(problem, tree, command))?.is_some() {}
    Ok(Script { pool: stream.problem().pool, ..script })
}

impl Script {
    /// Notes what `command` has just added to `problem`.
    fn record(&mut self, problem: &Problem, tree: &Tree, command: &Command) -> Result<()> {
        match (command.name, command.args) {
            ("assert", _) => {
                let last = problem.constraints.len() - 1;
                let name = problem.origins[last].name.clone();
                let term = problem.constraints[last];
                self.assertions.push(Assertion { name, term, span: command.node.into() });
            }
            ("declare-const" | "declare-fun" | "define-const" | "define-fun", &[node, ..]) => {
                let name = tree.name(node)?;
                let symbol = |term| Symbol { name: name.to_owned(), term, span: node.into() };
                match problem.scope.get(name, usize::MAX) {
                    Some(Meaning::Universal(variable)) => self.constants.push(symbol(variable)),
                    Some(Meaning::Operator(Op::Call(function))) => {
                        let function = problem.pool.function(function);
                        let Some(body) = function.body else {
                            return Err(Error::unsupported(node, "an uninterpreted function"));
                        };
                        let arity = function.params.len();
                        self.definitions.push(Definition { symbol: symbol(body), arity });
                    }
                    _ => unreachable!("the command has introduced the name"),
                }
            }
            _ => {}
        }
        Ok(())
    }
}
