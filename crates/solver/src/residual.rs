//! The unknowns that are settled, and what the specification still asks of the others.

use alchemist_term::{Fun, Op, Term};
use alchemist_verify::{Argument, Instance, Witness};
use itertools::Itertools;

use crate::context::{Context, Polish, Step};

pub(crate) struct Residual {
    /// The specification's conjuncts, each in its place, with the definitions put in.
    pub conjuncts: Vec<Term>,
    /// The unknowns without a definition.
    pub open: Vec<Fun>,
    /// A body may call unknowns that were open when it was made.
    definitions: Vec<(Fun, Term)>,
    /// The conjuncts that definitions were read off from.
    defining: Vec<usize>,
    /// The most that any definition needs.
    polish: Polish,
}

impl Residual {
    /// The whole specification.
    pub fn new(cx: &Context) -> Residual {
        Residual {
            conjuncts: cx.spec.conjuncts.clone(),
            open: cx.spec.functions().collect(),
            definitions: Vec::new(),
            defining: Vec::new(),
            polish: Polish::Spell,
        }
    }

    /// What is left once every constraint that defines an unknown outright has been read off.
    pub fn after_definitions(cx: &mut Context) -> Residual {
        let mut residual = Residual::new(cx);
        while !residual.open.is_empty() {
            let mut conjuncts = residual.conjuncts.iter().enumerate();
            let found =
                conjuncts.find_map(|(position, &conjunct)| Some((position, definition(cx, conjunct)?)));
            let Some((position, (function, body))) = found else { break };
            residual.defining.push(position);
            residual.conjuncts[position] = cx.pool.bool(true);
            residual.define(cx, function, body, Polish::ShrinkAndSpell);
        }
        residual
    }

    pub fn define(&mut self, cx: &mut Context, function: Fun, body: Term, polish: Polish) {
        self.open.retain(|&open| open != function);
        self.definitions.push((function, body));
        self.polish = self.polish.max(polish);
        if !self.open.is_empty() {
            self.conjuncts = cx.pool.inline_all(&self.conjuncts, &[(function, body)]);
        }
    }

    /// The candidate with these bodies, which need `polish`, for the open unknowns.
    pub fn candidate(&self, cx: &mut Context, open: &[(Fun, Term)], polish: Polish) -> Step {
        let definitions = [&self.definitions, open].concat();
        let bodies = definitions.iter().sorted().map(|&(_, body)| body).collect_vec();
        Step::candidate(cx.pool.inline_all(&bodies, &definitions), self.polish.max(polish))
    }

    /// The claim that no outputs satisfy `instances`, which take the definitions for granted.
    pub fn witness(&self, mut instances: Vec<Instance>) -> Step {
        instances.extend(self.defining.iter().map(|&conjunct| Instance { conjunct, bindings: Vec::new() }));
        Step::Witness(Witness::Instances(instances, Argument::Outputs))
    }
}

/// The unknown that `conjunct` defines for all inputs, and its body.
fn definition(cx: &mut Context, conjunct: Term) -> Option<(Fun, Term)> {
    let pool = &mut cx.pool;
    if !matches!(pool.op(conjunct), Op::Eq | Op::Not | Op::Call(_)) {
        return None;
    }
    let variables =
        pool.subterms(&[conjunct]).into_iter().filter(|&term| pool.is_variable(term)).collect_vec();
    let calls = cx.spec.calls(pool, conjunct);
    // Later unknowns are more often defined from earlier ones, and no solution is lost either way.
    for &call in calls.iter().sorted_by_key(|&&call| pool.op(call)).rev() {
        let (Op::Call(function), args) = pool.parts(call) else { continue };
        let is_general = args.len() == variables.len()
            && variables.iter().all(|variable| args.contains(variable))
            && calls.iter().all(|&other| other == call || pool.op(other) != Op::Call(function));
        if is_general && let Some((_, body)) = pool.isolate(conjunct, |term| term == call) {
            let params = pool.function(function).params.clone();
            return Some((function, pool.substitute(body, args.into_iter().zip(params))));
        }
    }
    None
}
