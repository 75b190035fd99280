//! The unknowns that are settled, and what the specification still asks of the others.

use alchemist_term::{Fun, Op, Pool, Term};
use itertools::Itertools;

use crate::pointwise::isolate;
use crate::shrink::shrink;
use crate::verify::{Instance, Witness};
use crate::workspace::Workspace;

pub(crate) struct Remainder {
    /// The specification's conjuncts, each in its place, with the definitions put in.
    pub conjuncts: Vec<Term>,
    /// The unknowns without a definition.
    pub open: Vec<Fun>,
    /// A body may call unknowns that were open when it was made.
    definitions: Vec<(Fun, Term)>,
    /// The conjuncts that definitions were read off from.
    defining: Vec<usize>,
}

impl Remainder {
    /// The whole specification.
    pub fn new(work: &Workspace) -> Remainder {
        let (conjuncts, open) = (work.spec.conjuncts.clone(), work.spec.unknowns.clone());
        Remainder { conjuncts, open, definitions: Vec::new(), defining: Vec::new() }
    }

    /// What is left once every constraint that defines an unknown outright has been read off.
    pub fn after_definitions(work: &mut Workspace) -> Remainder {
        let mut remainder = Remainder::new(work);
        let mut position = 0;
        while let Some(&conjunct) = remainder.conjuncts.get(position).filter(|_| !remainder.open.is_empty()) {
            position += 1;
            if let Some((function, body)) = definition(work, conjunct) {
                remainder.defining.push(position - 1);
                remainder.conjuncts[position - 1] = work.problem.pool.bool(true);
                remainder.define(work, function, body);
                position = 0;
            }
        }
        remainder
    }

    pub fn define(&mut self, work: &mut Workspace, function: Fun, body: Term) {
        self.open.retain(|&open| open != function);
        self.definitions.push((function, body));
        if !self.open.is_empty() {
            self.conjuncts = work.problem.pool.inline_all(&self.conjuncts, &[(function, body)]);
        }
    }

    /// Every unknown's body, shrunk and spelt, given bodies for the open ones.
    pub fn candidate(&self, work: &mut Workspace, open: &[(Fun, Term)]) -> Result<Vec<Term>, String> {
        let definitions = [&self.definitions, open].concat();
        let (functions, bodies): (Vec<Fun>, Vec<Term>) = definitions.iter().copied().unzip();
        let mut bodies =
            functions.into_iter().zip(work.problem.pool.inline_all(&bodies, &definitions)).collect_vec();
        // Learnt bodies are shrunk already.
        let read_off = self.defining.len();
        let written = bodies.clone();
        for (function, body) in &mut bodies[..read_off] {
            *body = shrink(work, &work.problem.pool.function(*function).params.clone(), *body);
        }
        let in_order =
            |bodies: Vec<(Fun, Term)>| bodies.into_iter().sorted().map(|(_, body)| body).collect_vec();
        // A grammar may derive a definition as it is written, and not its normal form.
        work.spell(&in_order(bodies))
            .or_else(|reason| if read_off > 0 { work.spell(&in_order(written)) } else { Err(reason) })
    }

    /// `witness`, which took the definitions for granted, with the conjuncts behind them.
    pub fn complete(&self, mut witness: Witness) -> Witness {
        witness
            .instances
            .extend(self.defining.iter().map(|&conjunct| Instance { conjunct, bindings: Vec::new() }));
        witness
    }
}

/// The unknown that `conjunct` defines for all inputs, and its body.
fn definition(work: &mut Workspace, conjunct: Term) -> Option<(Fun, Term)> {
    let (pool, spec) = (&mut work.problem.pool, &work.spec);
    let (op, args) = pool.parts(conjunct);
    let (left, right) = match (op, &args[..]) {
        (Op::Eq, &[left, right]) => (left, right),
        (Op::Not, &[inner]) => (inner, pool.bool(false)),
        (Op::Call(_), _) => (conjunct, pool.bool(true)),
        _ => return None,
    };
    let subterms = pool.subterms(&[conjunct]);
    let calls = spec.calls(pool, conjunct);
    // Later unknowns are more often defined from earlier ones, and no solution is lost either way.
    calls.iter().sorted_by_key(|&&call| pool.op(call)).rev().find_map(|&call| {
        let (Op::Call(function), args) = pool.parts(call) else { return None };
        let is_general = args.iter().all(|&arg| pool.is_variable(arg))
            && args.iter().all_unique()
            && subterms.iter().all(|&term| !pool.is_variable(term) || args.contains(&term))
            && calls.iter().all(|&other| other == call || pool.op(other) != Op::Call(function));
        let body = is_general.then(|| solve(pool, call, left, right))??;
        let params = pool.function(function).params.clone();
        Some((function, pool.substitute(body, args.into_iter().zip(params))))
    })
}

/// The term without `call` that `left = right` makes it equal.
fn solve(pool: &mut Pool, call: Term, left: Term, right: Term) -> Option<Term> {
    match [[left, right], [right, left]].into_iter().find(|[side, _]| *side == call) {
        Some([_, other]) if !pool.subterms(&[other]).contains(&call) => Some(other),
        _ if pool.sort(left).is_numeric() => {
            let equation = pool.compare(Op::Eq, left, right)?.form;
            isolate(pool, &equation, |term| term == call).map(|(_, body)| body)
        }
        _ => None,
    }
}
