//! What some solver has printed, in any of the forms that solvers use.

use std::collections::VecDeque;
use std::ops::Range;

use alchemist_term::Term;

use crate::elaborate::{Elaborator, Place};
use crate::error::{Error, Result, quote};
use crate::sexp::{Kind, Node, Reader, Tree};
use crate::{Problem, Wording};

/// One response to a `check-synth`.
#[derive(Debug, Clone)]
pub enum Claim {
    /// A definition for each unknown, in declaration order and with the declared signature.
    Solution(Vec<Body>),
    /// There is no solution.
    Infeasible,
    /// Horn clauses are said to have a solution, but no model follows.
    NoModel,
    /// The solver gave up with these words, or printed nothing.
    Fail(Option<String>),
}

/// The body of a definition, over the unknown's own parameters.
#[derive(Debug, Clone, Copy)]
pub struct Body {
    /// The term, with each `let` read as sharing.
    pub shared: Term,
    /// The term with its `let`s, if the grammar has some.
    pub written: Option<Term>,
    /// How many symbols are printed.
    pub symbols: usize,
}

/// The responses in a solver's output.
#[derive(Debug, Clone)]
pub struct Responses<'a> {
    text: &'a str,
    parts: VecDeque<(Part, Range<usize>)>,
}

#[derive(Debug, Clone)]
enum Part {
    /// A `define-fun` outside parentheses, as version 1 prints it.
    Bare(Named),
    /// Definitions in parentheses, and where the values of objectives start, if some come first.
    List(Option<usize>, Vec<Named>),
    Infeasible,
    /// `sat` or `unsat`.
    Verdict,
    Error,
    Fail,
}

/// The name in a `define-fun`, and where that starts.
type Named = (String, Range<usize>);

impl<'a> Responses<'a> {
    /// Finds the responses in `text`, among replies to other commands.
    pub fn new(text: &'a str) -> Result<Responses<'a>, Error> {
        let (mut reader, mut parts) = (Reader::new(text)?, VecDeque::new());
        while let Some(node) = reader.read()? {
            let (tree, items) = (reader.tree(), reader.tree().items(node));
            let first = items.first().copied().unwrap_or(node);
            let part = match tree.text(first) {
                "define-fun" | "define-fun-rec" => Part::Bare(named(tree, node)?),
                "infeasible" => Part::Infeasible,
                "sat" | "unsat" => Part::Verdict,
                "error" => Part::Error,
                "fail" | "unknown" | "timeout" => Part::Fail,
                // Z3 used to start a model with this word.
                "model" if node.kind == Kind::List => list(tree, &items[1..])?,
                "feasible" | "success" | "unsupported" => continue,
                _ => match first.kind {
                    Kind::String | Kind::Keyword => continue,
                    Kind::List => list(tree, items)?,
                    _ => return Err(tree.expected(node, "definitions, `infeasible` or `fail`")),
                },
            };
            parts.push_back((part, node.into()));
        }
        Ok(Responses { text, parts })
    }

    /// Takes the next response, and reads it into `problem`. Values of objectives become constraints there.
    pub fn read(&mut self, problem: &mut Problem) -> Result<Claim, Error> {
        if let Some(claim) = self.read_verdict(problem.wording) {
            return Ok(claim);
        }
        let Some((part, span)) = self.parts.pop_front() else { return Ok(Claim::Fail(None)) };
        let definitions = match part {
            Part::Infeasible => return Ok(Claim::Infeasible),
            Part::Verdict | Part::Error | Part::Fail => {
                return Ok(Claim::Fail(Some(quote(&self.text[span]))));
            }
            Part::List(values, definitions) => {
                if let Some(start) = values {
                    let mut reader = Reader::at(self.text, start);
                    let node = reader.read()?.expect("it has been read before");
                    problem.claim_values(reader.tree(), node)?;
                }
                definitions
            }
            Part::Bare(first) => {
                // Nothing marks the end of such a response but the number of unknowns.
                let mut definitions = vec![first];
                while let Some((Part::Bare(next), _)) = self.parts.front()
                    && definitions.len() < problem.unknowns.len()
                {
                    definitions.push(next.clone());
                    self.parts.pop_front();
                }
                definitions
            }
        };
        // A flag and a `get-model` may each have asked for it.
        while problem.logic.is_horn && self.take_if(|part, _| matches!(part, Part::List(..))).is_some() {}
        if problem.conditions.objectives.is_some() {
            return Err(Error::mistake(
                span,
                "the values of the objectives must come before the definitions",
            ));
        }
        let name = |unknown: &crate::Unknown| problem.pool.function(unknown.function).name.clone();
        let names: Vec<String> = problem.unknowns.iter().map(name).collect();
        let mut starts = vec![None; names.len()];
        for (name, span) in definitions {
            let mistake = |what| Error::mistake(span.clone(), format!("{} {what}", quote(&name)));
            let position = names.iter().position(|known| *known == name);
            if starts[position.ok_or_else(|| mistake("is not a function to synthesise"))?]
                .replace(span.start)
                .is_some()
            {
                return Err(mistake("is defined twice"));
            }
        }
        let read = |(position, (start, name)): (usize, (Option<usize>, String))| {
            let missing = || Error::mistake(span.clone(), format!("{} is not defined", quote(&name)));
            let mut reader = Reader::at(self.text, start.ok_or_else(missing)?);
            let node = reader.read()?.expect("it has been read before");
            definition(problem, position, reader.tree(), node)
        };
        starts.into_iter().zip(names).enumerate().map(read).collect::<Result<_>>().map(Claim::Solution)
    }

    /// Takes a `sat` or an `unsat` that comes next, and gives the claim if no definitions belong to it.
    fn read_verdict(&mut self, wording: Wording) -> Option<Claim> {
        let Some(solved) = wording.verdict(true) else {
            // cvc4 prints this before a solution.
            while self.take_if(|_, word| word == "unsat").is_some() {}
            return None;
        };
        let (part, span) = self.take_if(|part, _| matches!(part, Part::Verdict | Part::Fail))?;
        let word = &self.text[span];
        if word == solved && matches!(self.parts.front(), Some((Part::List(..) | Part::Bare(_), _))) {
            return None;
        }
        // That is the reply to a `get-model`.
        self.take_if(|part, _| matches!(part, Part::Error));
        Some(match part {
            Part::Verdict if word == solved => Claim::NoModel,
            Part::Verdict => Claim::Infeasible,
            _ => Claim::Fail(Some(quote(word))),
        })
    }

    /// Takes the next part, if that and its text pass `test`.
    fn take_if(&mut self, test: impl Fn(&Part, &str) -> bool) -> Option<(Part, Range<usize>)> {
        let (part, span) = self.parts.front()?;
        if test(part, &self.text[span.clone()]) { self.parts.pop_front() } else { None }
    }

    /// Whether all have been taken.
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// The mistake that a response is left over, if one is. An error that follows them is none.
    pub fn surplus(&self) -> Option<Error> {
        let (_, span) =
            self.parts.iter().find(|(part, _)| !matches!(part, Part::Verdict | Part::Error | Part::Fail))?;
        Some(Error::mistake(span.clone(), "no `check-synth` asks for this"))
    }
}

/// The response that is a list of `items`.
fn list(tree: &Tree, items: &[Node]) -> Result<Part> {
    let is_tuple = |&&first: &&Node| {
        first.kind == Kind::List && !tree.form(first).is_some_and(|(head, _)| head.starts_with("define-"))
    };
    let values = items.first().filter(is_tuple).map(|&first| Range::from(first).start);
    let definitions = items[usize::from(values.is_some())..].iter().map(|&it| named(tree, it));
    Ok(Part::List(values, definitions.collect::<Result<_>>()?))
}

fn named(tree: &Tree, node: Node) -> Result<Named> {
    match tree.form(node) {
        Some(("define-fun" | "define-fun-rec", &[name, _, _, _])) => {
            Ok((tree.name(name)?.into(), node.into()))
        }
        _ => Err(tree.expected(node, "`(define-fun NAME ((NAME SORT)...) SORT TERM)`")),
    }
}

/// Reads the `define-fun` at `node`, whose parameters may have any names.
fn definition(problem: &mut Problem, unknown: usize, tree: &Tree, node: Node) -> Result<Body> {
    let [_, _, list, sort, body] = *tree.items(node) else { unreachable!("`named` has seen its form") };
    let function = problem.pool.function(problem.unknowns[unknown].function).clone();
    let mut elaborator = Elaborator::new(problem, tree);
    let params = elaborator.sorted_variables(list)?;
    if params.len() != function.params.len() {
        let (name, expected, found) = (quote(&function.name), function.params.len(), params.len());
        return Err(Error::mistake(list, format!("{name} must have {expected} parameters, but has {found}")));
    }
    for ((&(name, found), &expected), &node) in params.iter().zip(&function.params).zip(tree.items(list)) {
        let [found, expected] = [found, expected].map(|param| elaborator.problem.pool.sort(param));
        elaborator.expect_sort(node, found, expected, &format!("the parameter {}", quote(name)))?;
    }
    let found = elaborator.sort(sort)?;
    elaborator.expect_sort(sort, found, function.sort, "the result")?;

    let names: Vec<String> = params.iter().map(|param| param.0.to_owned()).collect();
    let shared = problem.body(unknown, &names, tree, body, Place::SharedBody)?;
    let keyword = tree.items(node)[0];
    if tree.text(keyword) == "define-fun" && problem.pool.calls(&[shared], problem.unknowns[unknown].function)
    {
        let name = quote(&function.name);
        return Err(Error::mistake(keyword, format!("{name} calls itself, which takes `define-fun-rec`")));
    }
    // A `let` of the grammar may hide a parameter by its declared name.
    let is_renamed =
        names.iter().zip(&function.params).any(|(name, &it)| problem.pool.name(it) != Some(name));
    let has_lets = !problem.scope.views[unknown].lets.is_empty() && !is_renamed;
    let written = has_lets.then(|| problem.body(unknown, &names, tree, body, Place::Body)).transpose()?;
    let is_symbol =
        |node: &Node| node.kind != Kind::List && Range::from(*node).start >= Range::from(body).start;
    Ok(Body { shared, written, symbols: tree.inner().filter(is_symbol).count() })
}
