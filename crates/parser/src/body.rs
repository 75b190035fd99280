//! Answers, read in the scope of their unknown.

use alchemist_term::{Op, Symbol, Term};

use crate::Problem;
use crate::elaborate::{Elaborator, Place};
use crate::error::{Error, Result};
use crate::scope::Meaning;
use crate::sexp::{Node, Reader, Tree};

impl Problem {
    /// Reads `text`, which is one term, as the body of `self.unknowns[unknown]`.
    ///
    /// It sees the unknown's parameters, the background symbols and what was declared before the unknown,
    /// but no universal variable. Macros stay calls. A `let` stays too, and binds the same variable as a `let` of
    /// that name and sort does in the grammar.
    pub fn read_body(&mut self, unknown: usize, text: &str) -> Result<Term, Error> {
        let mut reader = Reader::new(text)?;
        let node = reader.read()?.ok_or_else(|| Error::mistake(0..0, "expected a term, found nothing"))?;
        let params = &self.pool.function(self.unknowns[unknown].function).params;
        let names: Vec<String> =
            params.iter().map(|&it| self.pool.name(it).unwrap_or_default().into()).collect();
        let body = self.body(unknown, &names, reader.tree(), node, Place::Body)?;
        match reader.read()? {
            Some(extra) => Err(reader.tree().expected(extra, "the end of the body")),
            None => Ok(body),
        }
    }

    /// The body at `node`, in which the unknown's parameters have `names`.
    pub(crate) fn body(
        &mut self,
        unknown: usize,
        names: &[String],
        tree: &Tree,
        node: Node,
        place: Place,
    ) -> Result<Term> {
        let function = self.pool.function(self.unknowns[unknown].function).clone();
        let view = self.scope.views[unknown].clone();
        let itself =
            Some(&self.unknowns[unknown]).filter(|it| it.is_recursive(&self.pool)).map(|it| it.function);
        let mut elaborator = Elaborator::new(self, tree);
        (elaborator.place, elaborator.horizon, elaborator.lets) = (place, view.horizon, view.lets);
        elaborator.owner = Some((&function.name, function.params.clone()));
        elaborator.itself = itself;
        let bindings = names.iter().map(String::as_str).zip(function.params);
        elaborator.with(bindings, |this| this.term_of(node, function.sort, "the body"))
    }

    /// The name to print for `self.unknowns[unknown]`. Verifiers look a predicate up in a model by their own
    /// text for it, so that keeps its bars even if it needs none.
    pub fn printed_name(&self, unknown: usize) -> String {
        let name = &self.pool.function(self.unknowns[unknown].function).name;
        let keeps_bars = self.logic.is_horn && self.scope.views[unknown].is_quoted;
        if keeps_bars { format!("|{name}|") } else { Symbol(name).to_string() }
    }

    /// Whether a function of the user's hides the built-in `op` in the body of `self.unknowns[unknown]`.
    pub fn shadows(&self, unknown: usize, op: Op) -> bool {
        let horizon = self.scope.views[unknown].horizon;
        matches!(op.name().and_then(|name| self.scope.get(name, horizon)), Some(Meaning::Operator(_)))
    }
}
