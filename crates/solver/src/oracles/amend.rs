//! The two problems without oracles that stand on either side of one with them.

use alchemist_parser::{Origin, Problem};
use alchemist_process::Limits;
use alchemist_term::{Args, Op, Pool, Term, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Bindings, Meanings, Oracles};
use crate::run::Failure;
use crate::sample::Sampler;

/// What to make of a call of an oracle's function whose value is not known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outlook {
    /// It turns out well. Every solution solves such a problem.
    Hopeful,
    /// It turns out badly, so a search keeps to the known values.
    Wary,
}

/// Expands the macros of `problem` and opens its outermost `forall`s, so that a valuation shows what is called.
pub(super) fn open(problem: &mut Problem) {
    let pool = &mut problem.pool;
    problem.assumptions = pool.inline_all(&problem.assumptions, &[]);
    problem.constraints = pool.inline_all(&problem.constraints, &[]);
    for constraint in &mut problem.constraints {
        while let (Op::Forall, [bound @ .., body]) = (pool.op(*constraint), &pool.parts(*constraint).1[..]) {
            let twins = bound.iter().map(|&variable| pool.twin(variable)).collect_vec();
            *constraint = pool.substitute_reducing(*body, bound, &twins);
            problem.variables.extend(twins);
        }
    }
}

fn require(problem: &mut Problem, constraint: Term, what: &str) {
    problem.require(constraint, Origin { text: what.to_owned(), ..Origin::default() });
}

impl Oracles {
    /// The problem with all that the oracles' replies have added.
    fn amended(&self) -> Problem {
        let mut problem = self.problem.clone();
        problem.assumptions.extend(&self.assumptions);
        for &constraint in &self.constraints {
            let text = super::excerpt(&problem.pool.show(constraint).to_string());
            require(&mut problem, constraint, &format!("an oracle's reply, {text}"));
        }
        problem
    }

    /// Each constraint that calls an oracle's function, itself or in the assumptions, under those and by its position.
    pub(super) fn dependent_constraints(&mut self) -> Vec<(usize, Term)> {
        if self.tables.is_empty() {
            return Vec::new();
        }
        let premise =
            self.problem.pool.and(self.problem.assumptions.iter().chain(&self.assumptions).copied());
        let constraints = self.problem.constraints.iter().chain(&self.constraints).copied().collect_vec();
        let under_premise = |constraint| self.problem.pool.app(Op::Implies, &[premise, constraint]);
        let mut constraints = constraints.into_iter().map(under_premise).enumerate().collect_vec();
        constraints.retain(|&(_, constraint)| !self.calls_in(constraint).is_empty());
        constraints
    }

    /// What to search for next. With a `guess`, the unknown that is being taught must be that.
    pub fn relaxed(
        &mut self,
        guess: Option<Term>,
        outlook: Outlook,
        limits: &Limits,
    ) -> Result<Problem, Failure> {
        let mut problem = self.relaxed_for(None, outlook, limits)?;
        if let Some(guess) = guess {
            require(&mut problem, guess, "what has been learnt from an oracle");
        }
        for definitions in &self.rejected {
            problem.recall(definitions, true).expect("our own answers can be read");
        }
        Ok(problem)
    }

    /// The problem as far as the replies so far bear on it. It may be one that speaks only of the `candidate`.
    pub fn relaxed_for(
        &mut self,
        candidate: Option<&Meanings>,
        outlook: Outlook,
        limits: &Limits,
    ) -> Result<Problem, Failure> {
        let mut replacements = Vec::new();
        for (position, constraint) in self.dependent_constraints() {
            let constraint = candidate.map_or(constraint, |it| it.put_in(&mut self.problem.pool, constraint));
            let is_ground = self.problem.pool.free_variables(&[constraint]).is_empty();
            let valuations =
                if is_ground { vec![Vec::new()] } else { self.refutations.iter().cloned().collect() };
            let mut instances = Vec::new();
            for bindings in valuations {
                self.settle(constraint, &bindings, limits)?;
                let instance = self.instance(constraint, bindings);
                let instance =
                    self.weakened(instance, outlook == Outlook::Hopeful, &mut FxHashMap::default());
                instances.push(self.problem.pool.simplify(instance));
            }
            replacements.push((position, self.problem.pool.and(instances)));
        }
        let mut problem = self.amended();
        for (position, replacement) in replacements {
            problem.constraints[position] = replacement;
        }
        // Then every constraint has been replaced, each under its own instances of the assumptions.
        if problem.assumptions.iter().any(|&assumption| !self.calls_in(assumption).is_empty()) {
            problem.assumptions.clear();
        }
        Ok(problem)
    }

    /// `constraint` at `bindings`. A variable that may be read out of sight is bound by a premise too.
    fn instance(&mut self, constraint: Term, bindings: Bindings) -> Term {
        let hidden = bindings.iter().copied().filter(|it| self.problem.may_hide(it.0)).collect_vec();
        let pool = &mut self.problem.pool;
        let equations: Args =
            hidden.into_iter().map(|sides| pool.app(Op::Eq, &<[Term; 2]>::from(sides))).collect();
        let sides = [pool.and(equations), pool.substitute(constraint, bindings)];
        pool.app(Op::Implies, &sides)
    }

    /// `formula`, which must have the value `truth`, with each part let off that calls an oracle's function
    /// where its value is not known.
    fn weakened(&mut self, formula: Term, truth: bool, done: &mut FxHashMap<(Term, bool), Term>) -> Term {
        if let Some(&known) = done.get(&(formula, truth)) {
            return known;
        }
        let weakened = if let Some(junction) = self.problem.pool.split(formula, truth) {
            let args: Args =
                junction.parts.into_iter().map(|(part, truth)| self.weakened(part, truth, done)).collect();
            self.problem.pool.with_args(formula, &args)
        } else if let Some(sides) = self.where_known(formula) {
            self.problem.pool.app(if truth { Op::Implies } else { Op::And }, &sides)
        } else {
            self.problem.pool.bool(truth)
        };
        done.insert((formula, truth), weakened);
        weakened
    }

    /// That each call that `formula` makes of an oracle's function is one whose value is known, and what it
    /// says then.
    fn where_known(&mut self, formula: Term) -> Option<[Term; 2]> {
        let mut conditions = Vec::new();
        let mut values = Vec::new();
        for call in self.calls_in(formula) {
            let value = self.evaluate(call, &[]).0;
            let pool = &mut self.problem.pool;
            let (Op::Call(function), args) = pool.parts(call) else { unreachable!("it is a call") };
            if value.is_specified() {
                values.push((call, pool.constant(value, pool.sort(call))));
                continue;
            }
            let is_universal = |variable| self.problem.variables.contains(variable);
            if args.iter().any(|&arg| pool.is_function(arg))
                || !pool.free_variables(&args).iter().all(is_universal)
            {
                return None;
            }
            let args: Args =
                args.into_iter().map(|arg| pool.substitute(arg, values.iter().copied())).collect();
            let mut cases = Vec::new();
            let mut chain = None;
            for (point, &result) in &self.tables[&function] {
                let is_there = is_at(pool, &args, point);
                cases.push(is_there);
                chain =
                    Some(chain.map_or(result, |otherwise| pool.app(Op::Ite, &[is_there, result, otherwise])));
            }
            conditions.push(pool.or(cases));
            values.push((call, chain?));
        }
        let pool = &mut self.problem.pool;
        Some([pool.and(conditions), pool.substitute(formula, values)])
    }

    /// A problem that the candidate with these `meanings` solves only if it is a solution.
    pub fn strict(&mut self, meanings: &Meanings) -> Problem {
        let mut values = Vec::new();
        let mut is_open = false;
        let stated = self.problem.constraints.iter().chain(&self.problem.assumptions);
        let stated = stated.chain(&self.constraints).chain(&self.assumptions).copied().collect_vec();
        for call in stated.into_iter().flat_map(|formula| self.calls_in(formula)).unique().collect_vec() {
            let instance = meanings.put_in(&mut self.problem.pool, call);
            let value = self.evaluate(instance, &[]).0;
            is_open |= !value.is_specified();
            let pool = &mut self.problem.pool;
            values.extend(value.is_specified().then(|| (call, pool.constant(value, pool.sort(call)))));
        }
        let mut problem = self.amended();
        let pool = &mut problem.pool;
        for formula in problem.constraints.iter_mut().chain(&mut problem.assumptions) {
            *formula = pool.substitute(*formula, values.iter().copied());
        }
        for (&function, table) in self.tables.iter().filter(|_| is_open) {
            let params = pool.function(function).params.clone();
            for (point, &result) in table {
                let args: Args = point
                    .iter()
                    .zip(&params)
                    .map(|(value, &it)| pool.constant(value.clone(), pool.sort(it)))
                    .collect();
                let call = pool.app(Op::Call(function), &args);
                problem.assumptions.push(pool.app(Op::Eq, &[call, result]));
            }
        }
        problem
    }

    /// Calls at a random point each oracle's function whose arguments a candidate chooses, and says whether there
    /// is one. A hopeful search only steps aside from each value that fails, and may do so for ever in one direction.
    pub fn explore(&mut self, limits: &Limits) -> Result<bool, Failure> {
        let mut has_any = false;
        for (_, constraint) in self.dependent_constraints() {
            for call in self.calls_in(constraint) {
                let pool = &mut self.problem.pool;
                let args = pool.parts(call).1;
                let is_chosen =
                    self.problem.unknowns.iter().any(|unknown| pool.calls(&args, unknown.function));
                if is_chosen && !args.iter().any(|&arg| pool.is_function(arg)) {
                    has_any = true;
                    let point = Sampler::new(pool, &args, &[constraint]).draw(&mut self.rng);
                    let constants = point.into_iter().zip(&args).map(|(value, &arg)| match value {
                        Value::Unspecified => arg,
                        value => pool.constant(value, pool.sort(arg)),
                    });
                    let constants: Args = constants.collect();
                    let probe = pool.with_args(call, &constants);
                    self.settle(probe, &[], limits)?;
                }
            }
        }
        Ok(has_any)
    }

    /// The problem with no constraint, which any candidate solves.
    pub fn unconstrained(&self) -> Problem {
        let mut problem = self.problem.clone();
        problem.assumptions.clear();
        problem.constraints.clear();
        problem.origins.clear();
        problem
    }
}

fn is_at(pool: &mut Pool, args: &[Term], point: &[Value]) -> Term {
    let mut equations = Vec::new();
    for (&arg, value) in args.iter().zip(point) {
        let constant = pool.constant(value.clone(), pool.sort(arg));
        equations.push(pool.app(Op::Eq, &[arg, constant]));
    }
    pool.and(equations)
}
