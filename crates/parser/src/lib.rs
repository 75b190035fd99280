//! SyGuS-IF text to sort-checked problems, or a located error.
//!
//! A [`Stream`] runs a script as it comes, and [`Responses`] reads what solvers print.
//! Plain SMT-LIB is read by [`parse_script`], and its models by [`parse_model`].
//!
//! Versions 1, 2.0 and 2.1 are read alike. Terms stay as they are written, since derivation from a
//! grammar is structural.
//!
//! ```
//! let text = "(synth-fun f ((x Int)) Int) (declare-var y Int) (constraint (> (f y) y)) (check-synth)";
//! let mut problem = alchemist_parser::parse(text)?.remove(0);
//! assert_eq!(problem.pool.show(problem.constraints[0]).to_string(), "(> (f y) y)");
//!
//! assert!(problem.read_body(0, "(+ x 1)").is_ok());
//! assert!(problem.read_body(0, "(+ y 1)").is_err());
//! # Ok::<(), alchemist_parser::Error>(())
//! ```

mod amend;
mod apply;
mod binder;
mod body;
mod builtin;
mod collection;
mod command;
mod constraint;
mod constructor;
mod datatype;
mod dialect;
mod elaborate;
mod error;
mod expansion;
mod float;
mod function;
mod grammar;
mod horn;
mod input;
pub mod limits;
mod literal;
mod model;
mod oracle;
mod origin;
mod overflow;
mod pattern;
mod problem;
mod query;
mod recursion;
mod response;
mod scope;
pub mod script;
mod setting;
mod sexp;
mod sort;
mod stack;
mod stop;
mod stream;
mod tuple;
mod version;
mod weight;

pub use alchemist_problem::{Grammar, Logic, NonTerminal, Origin, Unknown};
pub use error::{Error, ErrorKind};
pub use model::parse_model;
pub use oracle::{Oracle, Role};
pub use problem::{Problem, Wording};
pub use response::{Body, Claim, Responses};
pub use script::parse_script;
pub use setting::{Setting, changes_output};
pub use stop::StopTest;
pub use stream::{Event, Stream};

/// The problem as it stands at each `check-synth` of `text`, up to its end or its `exit`.
pub fn parse(text: &str) -> Result<Vec<Problem>, Error> {
    let (mut stream, mut problems) = (Stream::default(), Vec::new());
    stream.close(text.as_bytes())?;
    while let Some(event) = stream.step()? {
        problems.extend(matches!(event, Event::CheckSynth | Event::Next).then(|| stream.problem()));
    }
    Ok(problems)
}
