//! Synthesis with oracles (Polgreen, Reynolds and Seshia, VMCAI 2022).
//!
//! A search knows nothing of them. It gets the problem *relaxed* to what they have said so far. Its answer
//! is then examined, which asks them more, and is either refuted or proved of the *strict* problem: the one
//! in which every reply counts, and an oracle's function may be anything where it has not been called.

mod amend;
mod calls;
mod examine;
mod teacher;

use std::path::Path;

use alchemist_parser::{Oracle, Problem, Role};
use alchemist_process::Limits;
use alchemist_term::{Fun, Op, Program, Term, Value};
use fastrand::Rng;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use crate::run::Failure;
pub(crate) use amend::Outlook;
use calls::{Calls, blame, excerpt};
pub(crate) use examine::{Examined, Meanings};
use teacher::Lesson;

/// Constants for some universal variables.
pub(crate) type Bindings = Vec<(Term, Term)>;

/// A problem's oracles, and all that they have said.
pub(crate) struct Oracles {
    /// The problem without them, with its macros expanded and its outermost `forall`s opened.
    pub problem: Problem,
    oracles: Vec<Oracle>,
    calls: Calls,
    /// What their replies have added.
    constraints: IndexSet<Term>,
    assumptions: IndexSet<Term>,
    /// The values of their functions.
    tables: IndexMap<Fun, IndexMap<Vec<Value>, Term>>,
    /// The valuations at which the constraints that call those have refuted a candidate.
    refutations: IndexSet<Bindings>,
    /// The candidates that an oracle has turned down as a whole.
    rejected: Vec<Vec<String>>,
    lesson: Option<Lesson>,
    rng: Rng,
}

impl Oracles {
    /// Takes on the oracles of `problem`, if they are in `folder`.
    pub fn new(mut problem: Problem, folder: Option<&Path>, seed: u64) -> Result<Oracles, Failure> {
        let mut oracles = problem.take_oracles();
        let calls = Calls::new(folder, &oracles)?;
        let mut tables = IndexMap::new();
        for oracle in &mut oracles {
            match &mut oracle.role {
                Role::Constraint(formula) | Role::Assumption(formula) => {
                    *formula = problem.pool.inline(*formula)
                }
                Role::Function(function) => _ = tables.insert(*function, IndexMap::new()),
            }
        }
        amend::open(&mut problem);
        let lesson = Lesson::new(&mut problem, &oracles, seed);
        let (constraints, assumptions, refutations, rejected) = Default::default();
        let rng = Rng::with_seed(seed);
        Ok(Oracles {
            problem,
            oracles,
            calls,
            constraints,
            assumptions,
            tables,
            refutations,
            rejected,
            lesson,
            rng,
        })
    }

    /// Whether `infeasible` of the relaxed problem is so of the whole. Further assumptions could excuse anything,
    /// and an oracle that turns a candidate down may go by its text.
    pub fn is_relaxation_final(&self) -> bool {
        self.rejected.is_empty()
            && !self.oracles.iter().any(|oracle| matches!(oracle.role, Role::Assumption(_)))
    }

    /// What a user should know of an answer, if only testing has held it to some oracle.
    pub fn caveat(&self) -> Option<String> {
        let is_test =
            |oracle: &Oracle| matches!(oracle.role, Role::Constraint(_)) && oracle.candidates.is_empty();
        let is_judged = self.oracles.iter().any(|oracle| self.judges(oracle));
        (self.oracles.iter().any(is_test) && !is_judged).then(|| {
            format!(
                "note: the answer agrees with all {} replies of the oracles; other inputs were not tried",
                self.calls.count
            )
        })
    }

    /// Whether `oracle` is given a whole candidate.
    fn judges(&self, oracle: &Oracle) -> bool {
        !oracle.candidates.is_empty()
            || oracle.inputs.iter().any(|&input| self.problem.pool.is_function(input))
    }

    /// The reply of the oracle at `position` to `inputs`, as a constant for each of its first few outputs.
    fn ask(&mut self, position: usize, inputs: &[Term], limits: &Limits) -> Result<Vec<Term>, Failure> {
        let oracle = &self.oracles[position];
        let texts = inputs.iter().map(|&input| self.problem.pool.show(input).to_string()).collect_vec();
        let reply = self.calls.reply(oracle, &texts, limits)?;
        let garbled =
            |reason: &str| blame(oracle, &texts, &format!("printed `{}`: {reason}", excerpt(&reply)));
        let outputs =
            self.problem.read_values(&reply, &oracle.outputs).map_err(|error| garbled(&error.message))?;
        let Some(&missing) = oracle.outputs.get(outputs.len()) else { return Ok(outputs) };
        // An oracle that has no counterexample need not make one up.
        if let Role::Constraint(formula) = oracle.role {
            let pool = &mut self.problem.pool;
            let rest = pool
                .simplify_with(&[formula], oracle.outputs.iter().copied().zip(outputs.iter().copied()))[0];
            if !outputs.is_empty() && rest == pool.bool(true) {
                return Ok(outputs);
            }
        }
        let pool = &self.problem.pool;
        Err(garbled(&format!("a value of sort {} is missing", pool.show_sort(pool.sort(missing)))))
    }

    /// Asks an oracle that adds constraints or assumptions, and gives what it has added and whether that is new.
    /// It is not asked where its reply could add nothing, so a premise keeps it from inputs that it cannot take.
    fn consult(
        &mut self,
        position: usize,
        inputs: &[Term],
        limits: &Limits,
    ) -> Result<Option<(Term, bool)>, Failure> {
        let Oracle { inputs: params, outputs, role, .. } = self.oracles[position].clone();
        let (Role::Constraint(formula) | Role::Assumption(formula)) = role else { return Ok(None) };
        let pool = &mut self.problem.pool;
        let formula = pool.substitute_reducing(formula, &params, inputs);
        if pool.evaluate(formula) == true.into() {
            return Ok(None);
        }
        let values = self.ask(position, inputs, limits)?;
        let pool = &mut self.problem.pool;
        let fact = pool.substitute_reducing(formula, &outputs[..values.len()], &values);
        let fact = pool.simplify(fact);
        let facts =
            if matches!(role, Role::Constraint(_)) { &mut self.constraints } else { &mut self.assumptions };
        Ok(Some((fact, facts.insert(fact))))
    }

    /// The value of `term` at `bindings`, with the oracles' functions as far as they are known, and the first
    /// of their calls that is not.
    fn evaluate(&self, term: Term, bindings: &[(Term, Term)]) -> (Value, Option<(Fun, Vec<Value>)>) {
        let pool = &self.problem.pool;
        let (variables, values): (Vec<Term>, Vec<Value>) =
            bindings.iter().map(|it| (it.0, pool.evaluate(it.1))).unzip();
        // A function that calls an unknown is no value yet.
        let mut lambdas = pool.subterms(&[term]);
        lambdas.retain(|&part| matches!(pool.op(part), Op::Lambda(_)));
        let is_open = self.problem.unknowns.iter().any(|unknown| pool.calls(&lambdas, unknown.function));
        let is_value = |arg: &Value| arg.is_specified() && !(is_open && matches!(arg, Value::Closure(_)));
        let mut missing = None;
        let mut program = Program::new(pool, &variables, &[term]);
        let value = program.run_with(values, |function, args| {
            let table = self.tables.get(&function).filter(|_| args.iter().all(is_value));
            let known = table.and_then(|table| table.get(args));
            if table.is_some() && known.is_none() {
                missing.get_or_insert_with(|| (function, args.to_vec()));
            }
            known.map_or(Value::Unspecified, |&constant| pool.evaluate(constant))
        });
        (value.clone(), missing)
    }

    /// The same, once the oracles have been asked for as many of their functions' values as that takes.
    fn settle(&mut self, term: Term, bindings: &[(Term, Term)], limits: &Limits) -> Result<Value, Failure> {
        loop {
            let (function, args) = match self.evaluate(term, bindings) {
                (Value::Unspecified, Some(call)) => call,
                (value, _) => return Ok(value),
            };
            let position = self.oracles.iter().position(|oracle| oracle.role == Role::Function(function));
            let position = position.expect("each table has its oracle");
            let pool = &mut self.problem.pool;
            let params = self.oracles[position].inputs.iter();
            let inputs = args
                .iter()
                .zip(params)
                .map(|(arg, &param)| pool.constant(arg.clone(), pool.sort(param)))
                .collect_vec();
            let value = self.ask(position, &inputs, limits)?[0];
            self.tables[&function].insert(args, value);
        }
    }

    /// The calls of the oracles' functions in `term`, inner ones first.
    fn calls_in(&self, term: Term) -> Vec<Term> {
        let pool = &self.problem.pool;
        let mut calls = pool.subterms(&[term]);
        calls.retain(
            |&part| matches!(pool.op(part), Op::Call(function) if self.tables.contains_key(&function)),
        );
        calls
    }

    /// How many assumptions the oracles have added.
    pub fn assumption_count(&self) -> usize {
        self.assumptions.len()
    }

    /// How many values of their functions are known.
    pub fn value_count(&self) -> usize {
        self.tables.values().map(IndexMap::len).sum()
    }
}

/// Checks that each of `oracles` may be run from `folder`.
pub(crate) fn locate(folder: Option<&Path>, oracles: &[Oracle]) -> Result<(), Failure> {
    Calls::new(folder, oracles).map(drop)
}
