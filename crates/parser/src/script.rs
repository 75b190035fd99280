//! Plain SMT-LIB 2 scripts: constants, definitions and assertions, each with its place in the text.

use std::ops::Range;

use alchemist_term::{Op, Pool, Sort, Term};

use crate::Problem;
use crate::command::Command;
use crate::elaborate::Elaborator;
use crate::error::{Error, Result, quote};
use crate::origin::label;
use crate::scope::Meaning;
use crate::sexp::{Node, Reader};

/// Commands that mean the same in a SyGuS problem.
const SHARED: &[&str] = &[
    "declare-const",
    "declare-fun",
    "define-const",
    "define-fun",
    "define-sort",
    "set-info",
    "set-logic",
    "set-option",
];

/// Commands that only ask a solver for something.
const QUESTIONS: &[&str] = &[
    "check-sat",
    "check-sat-using",
    "echo",
    "eval",
    "get-assertions",
    "get-assignment",
    "get-info",
    "get-model",
    "get-objectives",
    "get-option",
    "get-proof",
    "get-unsat-core",
    "get-value",
];

/// Commands that would change what the script says.
const UNSUPPORTED: &[&str] = &[
    "assert-soft",
    "check-sat-assuming",
    "declare-datatype",
    "declare-datatypes",
    "declare-sort",
    "define-fun-rec",
    "define-funs-rec",
    "maximize",
    "minimize",
    "pop",
    "push",
    "reset",
    "reset-assertions",
];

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
    let mut reader = Reader::new(text)?;
    let (mut problem, mut script) = (Problem::default(), Script::default());
    while let Some(node) = reader.read()? {
        let tree = reader.tree();
        let (name, args) = tree.form(node).ok_or_else(|| tree.expected(node, "a command"))?;
        let mut elaborator = Elaborator::new(&mut problem, tree);
        match (name, args) {
            ("exit", _) => break,
            ("assert", &[formula]) => {
                let term = elaborator.term_of(formula, Sort::Bool, "an assertion")?;
                script.assertions.push(Assertion { name: label(tree, formula), term, span: node.into() });
            }
            ("assert", _) => return Err(Error::mistake(node, "expected `(assert TERM)`")),
            _ if QUESTIONS.contains(&name) => {}
            _ if SHARED.contains(&name) => {
                elaborator.run(&Command::new(tree, node)?)?;
                if name.ends_with("-fun") || name.ends_with("-const") {
                    script.record(&elaborator, args[0])?;
                }
            }
            _ => return Err(refusal(tree.items(node)[0], name)),
        }
    }
    Ok(Script { pool: problem.pool, ..script })
}

impl Script {
    /// Notes what has just been declared or defined at `node`.
    fn record(&mut self, elaborator: &Elaborator, node: Node) -> Result<()> {
        let name = elaborator.tree.name(node)?;
        let symbol = |term| Symbol { name: name.to_owned(), term, span: node.into() };
        match elaborator.lookup(name) {
            Some(Meaning::Universal(variable)) => self.constants.push(symbol(variable)),
            Some(Meaning::Operator(Op::Call(function))) => {
                let function = elaborator.problem.pool.function(function);
                let body =
                    function.body.ok_or_else(|| Error::unsupported(node, "an uninterpreted function"))?;
                self.definitions.push(Definition { symbol: symbol(body), arity: function.params.len() });
            }
            _ => unreachable!("the command has introduced the name"),
        }
        Ok(())
    }
}

fn refusal(head: Node, name: &str) -> Error {
    if UNSUPPORTED.contains(&name) {
        return Error::unsupported(head, &format!("the command {}", quote(name)));
    }
    Error::unknown(head, "command", name, SHARED.iter().chain(QUESTIONS).copied().chain(["assert"]))
}
