//! Asks more of a problem than its script does: a bound on size, or to improve on earlier responses.

use alchemist_problem::{Direction, NonTerminal, Origin, Weight, WeightTable};
use alchemist_term::{Function, Number, Op, Sort, Term};

use crate::elaborate::Elaborator;
use crate::error::{Error, Result};
use crate::sexp::{Node, Reader, Tree};
use crate::{Body, Claim, Problem, Responses};

impl Problem {
    /// Adds a constraint.
    pub fn require(&mut self, constraint: Term, origin: Origin) {
        self.constraints.push(constraint);
        self.origins.push(origin);
    }

    /// Lets no body have more than `most` applications: of rules with non-terminals, or without a grammar of operators.
    pub fn limit_size(&mut self, most: u32) {
        for unknown in 0..self.unknowns.len() {
            let name = format!("size of {}", self.pool.function(self.unknowns[unknown].function).name);
            let origin = Origin { text: format!("the limit on the {name}"), ..Origin::default() };
            let symbol =
                self.pool.declare(Function { name, params: Vec::new(), sort: Sort::Int, body: None });
            let grammar = self.unknowns[unknown].grammar.as_ref();
            let table = grammar.map(|grammar| WeightTable::of_applications(&self.pool, grammar));
            self.conditions.weights.push(Weight { symbol, unknown, table });
            let sides = [self.pool.app(Op::Call(symbol), &[]), self.pool.int(most.into())];
            let bound = self.pool.app(Op::Le, &sides);
            self.require(bound, origin);
        }
    }

    /// The bodies of `definitions`, which are one for each unknown.
    pub fn read_definitions(&mut self, definitions: &[String]) -> Result<Vec<Body>, Error> {
        let text = format!("({})", definitions.concat());
        let objectives = self.conditions.objectives.take();
        let claim = Responses::new(&text).and_then(|mut responses| responses.read(self));
        self.conditions.objectives = objectives;
        let Claim::Solution(bodies) = claim? else { unreachable!("a list is read as a solution") };
        Ok(bodies)
    }

    /// Notes that `definitions` have been a solution. If `must_differ`, the next has another value at some point.
    pub fn recall(&mut self, definitions: &[String], must_differ: bool) -> Result<(), Error> {
        let bodies = self.read_definitions(definitions)?;
        self.conditions.earlier.push(bodies.iter().map(|body| body.written.unwrap_or(body.shared)).collect());
        if must_differ {
            let mut meanings = Vec::new();
            let mut differences = Vec::new();
            for (unknown, body) in self.unknowns.iter().zip(bodies) {
                let meaning = self.pool.inline_all(&[body.shared], &meanings)[0];
                // A recursive body cannot be expanded, but only the same function satisfies its equation.
                if !self.pool.calls(&[meaning], unknown.function) {
                    meanings.push((unknown.function, meaning));
                }
                let params = self.pool.function(unknown.function).params.clone();
                let call = self.pool.app(Op::Call(unknown.function), &params);
                let agreement = self.pool.app(Op::Eq, &[call, meaning]);
                differences.push(self.pool.not(agreement));
            }
            let difference = self.pool.or(differences);
            self.conditions.possibilities.push(self.pool.and(self.domain.into_iter().chain([difference])));
        }
        Ok(())
    }

    /// Asks for a solution that is better than one whose objectives have `values`, by `margin` unless that is 0.
    pub fn outdo(&mut self, values: &[String], margin: &Number) -> Result<(), Error> {
        let Some(objectives) = self.conditions.objectives.clone() else { return Ok(()) };
        let mut kept = Vec::new();
        let mut gains = Vec::new();
        for (&(term, direction), text) in objectives.terms.iter().zip(values) {
            let Some(direction) = direction else { continue };
            let sort = self.pool.sort(term);
            let mut reader = Reader::new(text)?;
            let node = reader.read()?.ok_or_else(|| Error::mistake(0..0, "expected a value"))?;
            let value = self.value(reader.tree(), node, sort)?;
            let pool = &mut self.pool;
            let gain = if margin.is_zero() {
                direction.passes(pool, term, value)
            } else {
                let margin =
                    pool.number(if sort == Sort::Int { margin.ceil() } else { margin.clone() }, sort);
                let mark =
                    pool.app(if direction == Direction::Max { Op::Add } else { Op::Sub }, &[value, margin]);
                let mark = pool.simplify(mark);
                direction.reaches(pool, term, mark)
            };
            let earlier = if objectives.is_lexicographic { &kept[..] } else { &[] };
            gains.push(pool.and(earlier.iter().copied().chain([gain])));
            kept.push(direction.reaches(pool, term, value));
        }
        kept.truncate(if objectives.is_lexicographic { 0 } else { usize::MAX });
        kept.push(self.pool.or(gains));
        let better = self.pool.and(kept);
        self.require(better, objectives.origin);
        Ok(())
    }

    /// Asks that the objectives have the values in the list at `node`, as a response says that they do.
    pub(crate) fn claim_values(&mut self, tree: &Tree, node: Node) -> Result<()> {
        let Some(objectives) = self.conditions.objectives.take() else {
            return Err(tree.expected(node, "a definition, as no `optimize-synth` asks for values"));
        };
        if tree.items(node).len() != objectives.terms.len() {
            return Err(tree.expected(node, &format!("a list of {} values", objectives.terms.len())));
        }
        for (&(term, _), &item) in objectives.terms.iter().zip(tree.items(node)) {
            let value = self.value(tree, item, self.pool.sort(term))?;
            let equation = self.pool.app(Op::Eq, &[term, value]);
            self.require(equation, objectives.origin.clone());
        }
        Ok(())
    }

    fn value(&mut self, tree: &Tree, node: Node, sort: Sort) -> Result<Term> {
        let term = Elaborator::new(self, tree).term_of(node, sort, "the objective's value")?;
        if !NonTerminal::is_constant(&self.pool, term) {
            return Err(tree.expected(node, "a value"));
        }
        Ok(term)
    }
}
