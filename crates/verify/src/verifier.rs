//! Proves that bodies meet the specification, by evaluation or by Z3.

use std::sync::Arc;

use alchemist_parser::Problem;
use alchemist_problem::{Spec, Valuation};
use alchemist_smt::{Engine, LazySmt, Outcome, Solver};
use alchemist_term::{BitVec, Fun, Pool, Program, Sort, Term, Value};
use itertools::Itertools;

use crate::Answer;
use crate::admit::as_printed;
use crate::answer::Solution;
use crate::unfolding::MOST_ROUNDS;

/// The work that a quick engine gets on a formula that it may not suit, before Z3 may choose its own.
const QUICK_TRY: u64 = 200_000;

/// Evaluation at every valuation goes first if the variables have no more bits than these together,
/// and it takes no more operations than these, which is about what starting Z3 costs.
const MOST_BITS: u32 = 10;
const MOST_OPERATIONS: usize = 200_000;

/// Whether proofs about these variables are likely to do without Z3.
pub fn are_few(pool: &Pool, variables: &[Term]) -> bool {
    few_bits(pool, variables).is_some()
}

fn few_bits(pool: &Pool, variables: &[Term]) -> Option<u32> {
    let bits = |&variable: &Term| match pool.sort(variable) {
        Sort::Bool => Some(1),
        Sort::BitVec(width) => Some(width),
        _ => None,
    };
    variables
        .iter()
        .try_fold(0, |total, variable| Some(total + bits(variable)?).filter(|&total| total <= MOST_BITS))
}

/// Without variables, one evaluation is the whole proof, and so may take far longer than one test of many.
fn compile(pool: &Pool, spec: &Spec, inputs: &[Term], output: Term) -> Program {
    let program = Program::new(pool, inputs, &[output]);
    if spec.variables.is_empty() { program.for_proof() } else { program }
}

/// What has come of a candidate.
#[derive(Debug)]
pub enum Verdict {
    /// It is a solution.
    Proved(Answer),
    /// It is wrong at this valuation.
    Refuted(Valuation),
    /// More work might decide it.
    OutOfWork,
    /// Z3 has given up on it.
    Undecided,
    /// It calls recursive functions, and neither unfolding nor a short induction has settled it.
    Inconclusive,
    /// It may not be printed, for this reason.
    Inadmissible(String),
}

/// Judges claims about one problem. All limits on work are in the units of [`Solver::limit`].
pub struct Verifier {
    /// The script's names and lines. Its terms are in the caller's pool.
    pub(crate) problem: Problem,
    pub(crate) spec: Arc<Spec>,
    pub(crate) smt: LazySmt,
    /// The work that has been done outside Z3.
    pub(crate) steps: u64,
    formula: Program,
    /// Starting a solver costs more than most checks, so these are kept from one candidate to the next.
    linear: Option<Solver>,
    incremental: Option<Solver>,
}

impl Verifier {
    /// The verifier of `problem`, whose specification is `spec`, and the pool to make claims in.
    pub fn new(mut problem: Problem, spec: Arc<Spec>, smt: LazySmt) -> (Verifier, Pool) {
        let pool = std::mem::take(&mut problem.pool);
        let formula = compile(&pool, &spec, &spec.variables, spec.formula);
        (Verifier { problem, spec, smt, steps: 0, formula, linear: None, incremental: None }, pool)
    }

    /// The work that it has done outside Z3 since this was last asked.
    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.steps)
    }

    /// Whether `bodies`, as they would be printed, solve the problem. The `suspects` are tried before Z3 is.
    pub fn solution(
        &mut self,
        pool: &mut Pool,
        bodies: &[Term],
        suspects: &[Valuation],
        limit: u64,
    ) -> Verdict {
        if bodies.len() != self.spec.unknowns.len() {
            return Verdict::Inadmissible("a candidate must define every unknown".to_owned());
        }
        let mut definitions = Vec::new();
        let mut printed = Vec::new();
        let mut meanings = Vec::new();
        for (position, &body) in bodies.iter().enumerate() {
            let spec = self.spec.clone();
            match self.reading(pool, |problem| as_printed(problem, &spec, position, body, &meanings)) {
                Ok((definition, body, meaning)) => {
                    log::debug!("candidate {definition}");
                    definitions.push(definition);
                    printed.push(body);
                    meanings.push((self.spec.unknowns[position].function, meaning));
                }
                Err(reason) => return Verdict::Inadmissible(reason),
            }
        }
        if let Some(name) = self.endless(pool, &meanings, limit) {
            return Verdict::Inadmissible(format!(
                "the candidate for {name} could not be shown to terminate"
            ));
        } else if let Err(verdict) = self.prove(pool, &meanings, suspects, limit) {
            return verdict;
        }
        let values = match self.meet_conditions(pool, &printed, &meanings, limit) {
            Ok(values) => values,
            Err(verdict) => return verdict,
        };
        let symbols = bodies.iter().map(|&body| pool.size(body)).sum();
        Verdict::Proved(Answer(Some(Solution { definitions, symbols, values })))
    }

    /// Runs `read` on the problem with `pool` as its own, as the reader wants it.
    fn reading<T>(&mut self, pool: &mut Pool, read: impl FnOnce(&mut Problem) -> T) -> T {
        std::mem::swap(pool, &mut self.problem.pool);
        let result = read(&mut self.problem);
        std::mem::swap(pool, &mut self.problem.pool);
        result
    }

    /// Proves the specification of these meanings of the unknowns, or gives the verdict that stands in the way.
    pub(crate) fn prove(
        &mut self,
        pool: &mut Pool,
        meanings: &[(Fun, Term)],
        suspects: &[Valuation],
        limit: u64,
    ) -> Result<(), Verdict> {
        let program = |&(function, body): &(Fun, Term)| {
            compile(pool, &self.spec, &pool.function(function).params, body)
        };
        let mut bodies = meanings.iter().map(program).collect_vec();
        if let Some(verdict) = self.evaluate_everywhere(pool, &mut bodies) {
            return verdict;
        }
        if let Some(known) = suspects.iter().find(|known| self.evaluate(&mut bodies, known) == Some(false)) {
            return Err(Verdict::Refuted(known.clone()));
        }
        let claim = pool.inline_all(&[self.spec.formula], meanings)[0];
        if pool.is_recursive(claim) {
            return self.prove_recursive(pool, claim, limit);
        }
        let violation = pool.not(claim);
        let before = self.smt.work();
        match self.check(pool, violation, limit) {
            Outcome::Unsat => Ok(()),
            Outcome::Sat(model) => Err(Verdict::Refuted(model.values(pool, &self.spec.variables).into())),
            Outcome::Unknown if self.smt.work() - before >= limit => Err(Verdict::OutOfWork),
            Outcome::Unknown => Err(Verdict::Undecided),
        }
    }

    /// Decides the specification by its value at every valuation, if those are few and it has one at each.
    fn evaluate_everywhere(&mut self, pool: &Pool, bodies: &mut [Program]) -> Option<Result<(), Verdict>> {
        let bits = few_bits(pool, &self.spec.variables)?;
        let calls = self.spec.shape.calls.saturating_mul(bodies.iter().map(Program::cost).max().unwrap_or(0));
        if bits > 0 && calls.saturating_add(self.formula.cost()) > MOST_OPERATIONS >> bits {
            return None;
        }
        let values = |&variable: &Term| match pool.sort(variable) {
            Sort::BitVec(width) => {
                (0..1 << width).map(|word| BitVec::from_word(width, word).into()).collect()
            }
            _ => vec![Value::Bool(false), Value::Bool(true)],
        };
        // Without variables there is one valuation, the empty one.
        let valuations = self.spec.variables.iter().map(values).multi_cartesian_product();
        for valuation in valuations {
            if !self.evaluate(bodies, &valuation)? {
                return Some(Err(Verdict::Refuted(valuation.into())));
            }
        }
        Some(Ok(()))
    }

    /// The specification's value at `valuation`, with a program over its parameters for each unknown.
    fn evaluate(&mut self, bodies: &mut [Program], valuation: &[Value]) -> Option<bool> {
        let call = |function, args: &[Value]| match self.spec.functions().position(|it| it == function) {
            Some(position) => bodies[position].run(args.iter().cloned()).clone(),
            None => Value::Unspecified,
        };
        self.formula.run_with(valuation.iter().cloned(), call).as_bool()
    }

    /// Whether `formula` has a model.
    pub(crate) fn check(&mut self, pool: &mut Pool, formula: Term, limit: u64) -> Outcome {
        if pool.is_recursive(formula) {
            self.unfold(pool, formula, MOST_ROUNDS, limit)
        } else {
            self.check_plain(pool, formula, limit)
        }
    }

    /// The same with recursive functions uninterpreted. The quick engines go first: on remainders and a
    /// division by zero, the one that Z3 4.8.12 picks never ends.
    pub(crate) fn check_plain(&mut self, pool: &Pool, formula: Term, limit: u64) -> Outcome {
        let smt = self.smt.get();
        // A definition that was read off often needs no solver at all.
        if self.linear.is_none() && self.incremental.is_none() && smt.rewrites_to_false(pool, formula) {
            return Outcome::Unsat;
        }
        let engine = Engine::suited_to(pool, formula);
        let (slot, quick_limit) = match engine {
            Engine::Linear => (&mut self.linear, limit),
            _ => (&mut self.incremental, QUICK_TRY),
        };
        let before = smt.work();
        let quick = slot.get_or_insert_with(|| smt.solver(engine));
        quick.limit(quick_limit);
        match quick.check_with(pool, formula) {
            Outcome::Unknown if smt.work() - before < limit => {
                let mut thorough = smt.solver(Engine::Automatic);
                thorough.limit(limit);
                thorough.assert(pool, formula);
                thorough.check(pool, &[])
            }
            outcome => outcome,
        }
    }
}
