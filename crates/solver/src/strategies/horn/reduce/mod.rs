//! Reduces a linear system to its loop heads, and lifts what is found there back.
//!
//! An invariant is far simpler at one location than over a program counter, and a search that has
//! no straight-line code to cross needs far fewer steps.

mod blocks;
mod graph;
mod precondition;
#[cfg(test)]
mod tests;
mod trace;
mod transition;

use alchemist_problem::Implication;
use alchemist_term::{Fun, Function, Op, Pool, Sort, Term};
use indexmap::IndexMap;
use itertools::Itertools;

use blocks::{Arrival, Block};
use graph::Graph;

use super::system::{Call, Clause, System};
use crate::context::Context;

pub(super) struct Reduction {
    original: System,
    graph: Graph,
    /// For each location, a predicate over its data.
    functions: Vec<Fun>,
    heads: Vec<usize>,
    others: Vec<usize>,
    blocks: Vec<Block>,
}

impl Reduction {
    /// The reduction and its system, whose predicates are the loop heads, unless that gains nothing.
    pub fn new(cx: &mut Context, original: &System) -> Option<(Reduction, System)> {
        let graph = Graph::new(cx, original)?;
        let (heads, others) = blocks::cut(&graph);
        let is_split = !graph.locations.iter().map(|location| location.predicate).all_unique();
        if !is_split && others.is_empty() {
            return None;
        }
        log::info!("locations: {}, of which loop heads: {}", graph.locations.len(), heads.len());
        let pool = &mut cx.pool;
        let functions = graph.locations.iter().map(|location| {
            let params = location.data(&original.params(pool, location.predicate));
            pool.declare(Function { name: "location".to_owned(), params, sort: Sort::Bool, body: None })
        });
        let functions = functions.collect_vec();
        let sources = [None].into_iter().chain(heads.iter().copied().map(Some));
        let blocks = sources.map(|source| Block::new(pool, &graph, &heads, &others, source)).collect();
        let reduction = Reduction { original: original.clone(), graph, functions, heads, others, blocks };
        let system = reduction.system(pool);
        Some((reduction, system))
    }

    /// A clause for each exit of each block, with the block's number as its conjunct.
    fn system(&self, pool: &mut Pool) -> System {
        let mut clauses = Vec::new();
        for (conjunct, block) in self.blocks.iter().enumerate() {
            let from = block.source.and_then(|at| self.call(pool, &self.heads, at, &self.graph.inputs(at)));
            for (target, Arrival { conditions, data }) in &block.exits {
                let head = target.and_then(|target| self.call(pool, &self.heads, target, data));
                let constraint = pool.and(conditions.iter().copied());
                let clause = Implication { conjunct, body: Vec::from_iter(from), constraint, head };
                clauses.push(Clause::new(pool, clause, &block.variables.iter().copied().collect()));
            }
        }
        System { predicates: self.heads.iter().map(|&head| self.functions[head]).collect(), clauses }
    }

    /// `location` at `data`, in a system whose predicates are `among`, if it is one of them.
    fn call(&self, pool: &mut Pool, among: &[usize], location: usize, data: &[Term]) -> Option<Call> {
        let predicate = among.iter().position(|&other| other == location)?;
        Some(Call { predicate, term: pool.app(Op::Call(self.functions[location]), data) })
    }

    /// A body for each original predicate, from an invariant at each loop head.
    pub fn solution(&self, cx: &mut Context, invariants: &[Term]) -> Option<Vec<Term>> {
        let mut known: IndexMap<usize, Term> =
            self.heads.iter().copied().zip(invariants.iter().copied()).collect();
        let from = self.graph.transitions.iter().into_group_map_by(|step| step.source);
        for &location in self.others.iter().rev() {
            let mut goals = Vec::new();
            for &step in from.get(&Some(location)).into_iter().flatten() {
                let goal =
                    step.target.map(|at| cx.pool.instantiate(self.functions[at], known[&at], &step.outputs));
                goals.push((step, goal.unwrap_or_else(|| cx.pool.bool(false))));
            }
            let formula = precondition::weakest(cx, &goals)?;
            let params = cx.pool.function(self.functions[location]).params.clone();
            known.insert(
                location,
                cx.pool.substitute(formula, self.graph.inputs(location).into_iter().zip(params)),
            );
        }
        let cases = known.iter().map(|(&at, &body)| (&self.graph.locations[at], body)).collect_vec();
        let body = |predicate| {
            let own = cases.iter().filter(|case| case.0.predicate == predicate);
            let own = own.map(|&(location, body)| (&location.control[..], body)).collect_vec();
            let params = self.original.params(&cx.pool, predicate);
            dispatch(&mut cx.pool, &params, own)
        };
        Some((0..self.original.predicates.len()).map(body).collect())
    }
}

/// The formula that tests `params` for each case's control, and is false where none has it.
fn dispatch(pool: &mut Pool, params: &[Term], cases: Vec<(&[Option<Term>], Term)>) -> Term {
    let (Some((&param, rest)), false) = (params.split_first(), cases.is_empty()) else {
        return cases.first().map_or(pool.bool(false), |case| case.1);
    };
    let mut formula = pool.bool(false);
    for fixed in cases.iter().map(|case| case.0[0]).unique().collect_vec() {
        let own = cases.iter().filter(|case| case.0[0] == fixed).map(|case| (&case.0[1..], case.1));
        let then = dispatch(pool, rest, own.collect());
        let Some(constant) = fixed else { return then };
        let test = pool.simple_app(Op::Eq, &[param, constant]);
        // The second value of a Boolean needs no test of its own.
        let decided = [(test, pool.bool(false)), (pool.negate(test), pool.bool(true))];
        let otherwise = pool.simplify_with(&[formula], decided)[0];
        formula = pool.simple_app(Op::Ite, &[test, then, otherwise]);
    }
    formula
}
