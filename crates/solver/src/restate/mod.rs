//! A problem in other terms, which the strategies are better at, and the way back.
//!
//! Each stated unknown becomes a *template*: a term over its parameters that calls new unknowns. The
//! strategies see only those. The verifier sees only the problem as it was stated, so a slip here can
//! lose an answer but never make a wrong one.

mod descents;
mod records;
mod steps;
mod trace;

use std::sync::Arc;

use alchemist_problem::{Spec, Unknown, Valuation};
use alchemist_term::{Fun, Op, Pool, Program, Term};
use alchemist_verify::{Argument, Instance, Witness};
use itertools::Itertools;

/// What to ask in place of a specification.
struct Plan {
    /// One for each stated unknown, in the words of its grammar.
    templates: Vec<Term>,
    /// Each new unknown, with the position of the stated one that it serves.
    unknowns: Vec<(Unknown, usize)>,
    /// Each new variable, as a term over the stated ones.
    variables: Vec<(Term, Term)>,
    /// Each stated variable as a term over the new ones.
    stated_variables: Vec<Term>,
    /// One for each stated conjunct.
    constraints: Vec<Term>,
    recursive: Vec<(Fun, Term)>,
}

pub(crate) struct Restatement {
    stated: Arc<Spec>,
    /// What the strategies solve.
    pub spec: Arc<Spec>,
    plan: Plan,
    /// From a valuation of the stated variables to one of the new, and back.
    forth: Program,
    back: Program,
}

impl Restatement {
    /// The restatement of `stated`, if it has recursive grammars, or records or functions that can be taken apart.
    pub fn of(pool: &mut Pool, stated: &Arc<Spec>) -> Option<Restatement> {
        // Side conditions are not restated, so only a recursive grammar is worth searching without their guidance.
        let plan = steps::plan(pool, stated)
            .or_else(|| stated.conditions.is_empty().then(|| records::plan(pool, stated))?)?;
        let unknowns = plan.unknowns.iter().map(|(unknown, _)| unknown.clone()).collect_vec();
        let (variables, meanings): (Vec<Term>, Vec<Term>) = plan.variables.iter().copied().unzip();
        Some(Restatement {
            spec: stated.restated(pool, &unknowns, &variables, &plan.recursive, &plan.constraints),
            forth: Program::new(pool, &stated.variables, &meanings),
            back: Program::new(pool, &variables, &plan.stated_variables),
            stated: stated.clone(),
            plan,
        })
    }

    /// A valuation of the stated variables as one of the new.
    pub fn valuation(&self, stated: &Valuation) -> Valuation {
        convert(&mut self.forth.clone(), stated)
    }

    pub fn stated_valuations(&self, valuations: &[Valuation]) -> Vec<Valuation> {
        let mut back = self.back.clone();
        valuations.iter().map(|valuation| convert(&mut back, valuation)).collect()
    }

    /// The bodies of the stated unknowns, given those of the new. Macros stay as they are.
    pub fn stated_bodies(&self, pool: &mut Pool, bodies: &[Term]) -> Vec<Term> {
        let filled =
            pool.rewrite_all(&self.plan.templates, |pool, term, args| match self.spec.callee(pool, term) {
                Some(position) => {
                    pool.instantiate(self.spec.unknowns[position].function, bodies[position], args)
                }
                None => pool.with_args(term, args),
            });
        let tidy = |(body, unknown): (Term, &Unknown)| match unknown.grammar {
            Some(_) => steps::with_tests_first(pool, self.stated.background.declared(unknown.function), body),
            None => records::rejoined(pool, body),
        };
        filled.into_iter().zip(&self.stated.unknowns).map(tidy).collect()
    }

    /// `witness` in the stated problem's terms, if it has any there.
    pub fn stated_witness(&self, pool: &mut Pool, witness: Witness) -> Option<Witness> {
        let (instances, argument) = match witness {
            Witness::Instances(instances, argument) => (instances, argument),
            Witness::Trace(stretches) => return self.stated_trace(pool, &stretches).map(Witness::Trace),
        };
        let stated_position = |position: usize| self.plan.unknowns[position].1;
        let argument = match argument {
            Argument::Behaviours { unknown, modulus } => {
                Argument::Behaviours { unknown: stated_position(unknown), modulus }
            }
            Argument::TruthTables { unknown } => Argument::TruthTables { unknown: stated_position(unknown) },
            Argument::Outputs | Argument::Derivations | Argument::Weights { .. } => argument,
        };
        let instances = instances.iter().filter_map(|instance| self.stated_instance(pool, instance));
        Some(Witness::Instances(
            instances.unique_by(|it| (it.conjunct, it.bindings.clone())).collect(),
            argument,
        ))
    }

    fn stated_instance(&self, pool: &mut Pool, instance: &Instance) -> Option<Instance> {
        let mut bindings = Vec::new();
        for (&variable, &whole) in self.stated.variables.iter().zip(&self.plan.stated_variables) {
            let bound = pool.substitute(whole, instance.bindings.iter().copied());
            if bound != whole {
                bindings.push((variable, pool.substitute(bound, self.plan.variables.iter().copied())));
            }
        }
        Some(Instance { conjunct: self.spec.sources[instance.conjunct]?, bindings })
    }
}

fn convert(program: &mut Program, valuation: &Valuation) -> Valuation {
    program.run(valuation.iter().cloned());
    program.outputs().cloned().collect()
}

/// The template of an unknown that stays as it is.
fn own_call(pool: &mut Pool, function: Fun) -> Term {
    let params = pool.function(function).params.clone();
    pool.app(Op::Call(function), &params)
}
