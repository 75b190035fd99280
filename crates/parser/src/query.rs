//! The commands that pose a problem of their own: `optimize-synth`, `get-abduct`, `get-interpolant` and `query`.

use alchemist_problem::{Direction, Objectives, Origin, tabulate};
use alchemist_term::{Op, Sort, Term};
use rustc_hash::FxHashSet;

use crate::Wording;
use crate::command::Command;
use crate::elaborate::Elaborator;
use crate::error::{Error, Result, quote};
use crate::scope::Meaning;
use crate::sexp::{Kind, Node};
use crate::version::Version;

impl Elaborator<'_> {
    /// Makes the problem, which is a copy, into the one that `command` poses.
    pub fn pose(&mut self, command: &Command, origin: Origin) -> Result<()> {
        match (command.name, command.args) {
            ("optimize-synth", &[terms, ref attributes @ ..]) => self.objectives(terms, attributes, origin),
            ("query", _) => self.reachability(command, origin),
            ("get-abduct" | "get-interpolant", &[name, goal, ref grammar @ ..]) if grammar.len() <= 2 => {
                if !self.problem.oracles().is_empty() {
                    return Err(Error::unsupported(command.node, "an abduct or an interpolant with oracles"));
                }
                // In SMT-LIB, what is declared is background.
                self.note_version(Version::Later);
                self.problem.wording = Wording::Formula;
                let goal = self.term_of(goal, Sort::Bool, "the goal")?;
                self.declare_unknown(name, Vec::new(), Sort::Bool, grammar)?;
                let problem = &mut *self.problem;
                let assertions = problem.pool.and(std::mem::take(&mut problem.constraints));
                let formula = problem.pool.app(Op::Call(problem.unknowns[0].function), &[]);
                if command.name == "get-abduct" {
                    self.abduct(assertions, formula, goal);
                } else {
                    self.interpolant(assertions, formula, goal);
                }
                self.problem.origins = vec![origin; self.problem.constraints.len()];
                Ok(())
            }
            _ => Err(command.malformed()),
        }
    }

    /// With the assertions, an abduct is consistent and implies the goal.
    fn abduct(&mut self, assertions: Term, abduct: Term, goal: Term) {
        let problem = &mut *self.problem;
        let premise = problem.pool.and([assertions, abduct]);
        problem.constraints.push(problem.pool.app(Op::Implies, &[premise, goal]));
        problem.conditions.possibilities.push(premise);
        problem.domain = Some(assertions);
    }

    /// An interpolant follows from the assertions and implies the goal. Unless a grammar says otherwise, it
    /// reads only what they share.
    fn interpolant(&mut self, assertions: Term, interpolant: Term, goal: Term) {
        let sides = [assertions, goal].map(|side| self.problem.symbols_read(side));
        let crate::Problem { pool, scope, constraints, unknowns, variables, .. } = &mut *self.problem;
        constraints.push(pool.app(Op::Implies, &[assertions, interpolant]));
        constraints.push(pool.app(Op::Implies, &[interpolant, goal]));
        if unknowns[0].grammar.is_some() {
            return;
        }
        let is_shared = |op| sides.iter().all(|side| side.contains(&op));
        let mut private = FxHashSet::default();
        // What is not shared stops being background, and is as universal as any variable.
        for name in scope.uninterpreted.clone() {
            match scope.background(&name) {
                Some(Meaning::Universal(constant)) if !is_shared(pool.op(constant)) => {}
                Some(Meaning::Operator(op @ Op::Call(function))) if !is_shared(op) => {
                    variables.push(tabulate(pool, function));
                }
                _ => continue,
            }
            private.insert(name);
        }
        scope.uninterpreted.retain(|name| !private.contains(name));
    }

    fn objectives(&mut self, list: Node, attributes: &[Node], origin: Origin) -> Result<()> {
        let tree = self.tree;
        let items = tree.list(list, "a list of terms such as `((! (f 0) :max))`")?;
        let terms = items.iter().map(|&item| self.objective(item)).collect::<Result<_>>()?;
        if let Some(&other) = attributes.iter().find(|&&it| tree.text(it) != ":lexico") {
            return Err(match other.kind {
                Kind::Keyword => Error::unsupported(other, &format!("the order {}", quote(tree.text(other)))),
                _ => tree.expected(other, "`:lexico`"),
            });
        }
        let is_lexicographic = !attributes.is_empty();
        self.problem.conditions.objectives = Some(Objectives { terms, is_lexicographic, origin });
        Ok(())
    }

    fn objective(&mut self, node: Node) -> Result<(Term, Option<Direction>)> {
        let tree = self.tree;
        let term = self.term(node)?;
        self.check_free_of_oracles(node, &[term], "an objective")?;
        let read = self.problem.symbols_read(term);
        let pool = &self.problem.pool;
        if let Some(&variable) = self.problem.variables.iter().find(|&&it| read.contains(&pool.op(it))) {
            let name = quote(pool.name(variable).unwrap_or_default());
            return Err(Error::mistake(node, format!("an objective cannot read the variable {name}")));
        }
        let attributes = tree.form(node).filter(|form| form.0 == "!").map_or(&[][..], |form| &form.1[1..]);
        let has = |keyword| attributes.iter().any(|&it| tree.text(it) == keyword);
        let direction = match (has(":min"), has(":max")) {
            (false, false) => return Ok((term, None)),
            (true, true) => {
                return Err(Error::mistake(node, "an objective cannot be both `:min` and `:max`"));
            }
            (true, false) => Direction::Min,
            (false, true) => Direction::Max,
        };
        if !pool.sort(term).is_numeric() {
            let sort = pool.show_sort(pool.sort(term));
            let message = format!("`:min` and `:max` need an Int or a Real, but this has sort {sort}");
            return Err(Error::mistake(node, message));
        }
        Ok((term, Some(direction)))
    }
}
