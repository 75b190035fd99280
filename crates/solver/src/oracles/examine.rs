//! Holds a candidate to the oracles, by the calls that are likeliest to refute it.

use alchemist_parser::{Body, Oracle, Problem, Role};
use alchemist_process::Limits;
use alchemist_term::{Fun, Number, Op, Pool, Program, Term, Value};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Bindings, Oracles};
use crate::run::Failure;
use crate::sample::{Sampler, bits};

/// A candidate must pass so many new tests of each oracle, unless one that judges it whole has the last word.
const TESTS: usize = 100;
const TESTS_BESIDE_A_JUDGE: usize = 8;
/// With no more bits than these, every input is tried. So many draws find each, and find enough that meet a premise.
const MOST_BITS: u32 = 8;
const MOST_DRAWS: usize = 20_000;
/// A few faults at once save rounds of search, and more would waste calls on a candidate that is known to be wrong.
const ENOUGH_FAULTS: usize = 3;
/// An oracle without inputs that repeats itself so many times in a row has nothing more to say.
const MOST_REPEATS: usize = 8;
/// A third of the tests have numbers of up to so many more digits, as a tariff's last bracket may start anywhere.
const MOST_DIGITS: u32 = 7;

/// What each unknown of a candidate means, without macros.
pub(crate) struct Meanings {
    all: Vec<(Fun, Term)>,
    /// Those that do not call themselves, and so can be put in.
    plain: Vec<(Fun, Term)>,
}

impl Meanings {
    pub fn new(problem: &mut Problem, bodies: &[Body]) -> Meanings {
        let mut meanings = Meanings { all: Vec::new(), plain: Vec::new() };
        for (unknown, body) in problem.unknowns.iter().zip(bodies) {
            let meaning = (unknown.function, meanings.put_in(&mut problem.pool, body.shared));
            meanings.all.push(meaning);
            if !problem.pool.calls(&[meaning.1], meaning.0) {
                meanings.plain.push(meaning);
            }
        }
        meanings
    }

    pub(super) fn put_in(&self, pool: &mut Pool, term: Term) -> Term {
        pool.inline_all(&[term], &self.plain)[0]
    }

    fn lambda(&self, pool: &mut Pool, position: usize) -> Term {
        let (function, meaning) = self.all[position];
        let value = pool.as_value(function);
        pool.rewrite(value, |pool, term, args| match pool.op(term) {
            Op::Call(_) => pool.instantiate(function, meaning, args),
            _ => pool.with_args(term, args),
        })
    }
}

/// What testing has made of a candidate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Examined {
    Passed,
    Refuted,
}

impl Oracles {
    /// Asks each oracle about the candidate with these `meanings`.
    pub fn examine(&mut self, meanings: &Meanings, limits: &Limits) -> Result<Examined, Failure> {
        let has_judge = self.oracles.iter().any(|oracle| self.judges(oracle));
        let tests = if has_judge { TESTS_BESIDE_A_JUDGE } else { TESTS };
        let mut faults = 0;
        for position in 0..self.oracles.len() {
            if !matches!(self.oracles[position].role, Role::Function(_)) {
                faults += self.test(position, meanings, tests, limits)?;
            }
        }
        if faults == 0 && !self.tables.is_empty() {
            let variables = self.problem.variables.clone();
            let constraints = self.dependent_constraints().into_iter().map(|it| it.1).collect_vec();
            let sampler = Sampler::new(&self.problem.pool, &variables, &constraints);
            let is_ground = self.problem.pool.free_variables(&constraints).is_empty();
            for _ in 0..if is_ground { 1 } else { TESTS } {
                let values = sampler.draw(&mut self.rng);
                let bindings = constants(&mut self.problem.pool, &variables, values);
                faults += usize::from(self.holds_at(meanings, bindings, limits)? == Some(false));
                if faults == ENOUGH_FAULTS {
                    break;
                }
            }
        }
        Ok(if faults == 0 { Examined::Passed } else { Examined::Refuted })
    }

    /// Whether the constraints that call oracles' functions hold at `bindings`. Unless they do, the next search is told.
    pub fn holds_at(
        &mut self,
        meanings: &Meanings,
        bindings: Bindings,
        limits: &Limits,
    ) -> Result<Option<bool>, Failure> {
        let mut verdict = Some(true);
        for (_, constraint) in self.dependent_constraints() {
            let claim = meanings.put_in(&mut self.problem.pool, constraint);
            match self.settle(claim, &bindings, limits)?.as_bool() {
                Some(true) => {}
                Some(false) => verdict = Some(false),
                None => verdict = verdict.filter(|&truth| !truth),
            }
        }
        if verdict != Some(true) {
            self.refutations.insert(bindings);
        }
        Ok(verdict)
    }

    /// Notes that the candidate of these `definitions` is wrong, where a search could not otherwise tell.
    pub fn reject(&mut self, definitions: &[String]) {
        let pool = &self.problem.pool;
        let takes_function =
            |&function: &Fun| pool.function(function).params.iter().any(|&it| pool.is_function(it));
        if self.tables.keys().any(takes_function) {
            self.rejected.push(definitions.to_vec());
        }
    }

    /// Puts up to `tests` new inputs to the oracle at `position`, and counts the replies that refute the candidate.
    fn test(
        &mut self,
        position: usize,
        meanings: &Meanings,
        mut tests: usize,
        limits: &Limits,
    ) -> Result<usize, Failure> {
        let oracle = self.oracles[position].clone();
        let mut inputs = Inputs::new(&mut self.problem.pool, &oracle, meanings);
        if inputs.are_few {
            tests = usize::MAX;
        }
        let mut seen = FxHashSet::default();
        let mut faults = 0;
        let mut repeats = 0;
        for _ in 0..if inputs.drawn.is_empty() && !oracle.inputs.is_empty() { 1 } else { MOST_DRAWS } {
            let Some(drawn) = inputs.draw(&mut self.problem.pool, &mut self.rng) else { break };
            if !drawn.is_empty() && !seen.insert(drawn.clone()) {
                continue;
            }
            let Some((fact, is_new)) = self.consult(position, &drawn, limits)? else { continue };
            repeats = if is_new { 0 } else { repeats + 1 };
            if is_new {
                tests -= 1;
                let claim = meanings.put_in(&mut self.problem.pool, fact);
                if matches!(oracle.role, Role::Constraint(_)) && self.evaluate(claim, &[]).0 == false.into() {
                    faults += 1;
                    self.follow_up(fact, limits)?;
                }
            }
            if tests == 0 || faults == ENOUGH_FAULTS || drawn.is_empty() && repeats == MOST_REPEATS {
                break;
            }
        }
        Ok(faults)
    }

    /// Asks for the right outputs at the points where `fact` has shown a candidate wrong.
    fn follow_up(&mut self, fact: Term, limits: &Limits) -> Result<(), Failure> {
        for call in self.problem.pool.subterms(&[fact]) {
            let pool = &mut self.problem.pool;
            let (op @ Op::Call(_), point) = pool.parts(call) else { continue };
            if !point.iter().all(|&arg| pool.evaluate(arg).is_specified()) {
                continue;
            }
            for position in 0..self.oracles.len() {
                if example_call(&self.problem.pool, &self.oracles[position])
                    .is_some_and(|it| self.problem.pool.op(it) == op)
                {
                    self.consult(position, &point, limits)?;
                }
            }
            self.note_counterexample(op, &point);
        }
        Ok(())
    }
}

/// The call on just its inputs that `oracle` constrains, if it has one.
pub(super) fn example_call(pool: &Pool, oracle: &Oracle) -> Option<Term> {
    let Role::Constraint(formula) = oracle.role else { return None };
    let is_example = |&term: &Term| matches!(pool.op(term), Op::Call(_)) && pool.args(term) == oracle.inputs;
    pool.subterms(&[formula]).into_iter().find(is_example).filter(|_| !oracle.inputs.is_empty())
}

/// A constant for each of `variables` that has a value.
fn constants(pool: &mut Pool, variables: &[Term], values: Vec<Value>) -> Bindings {
    let specified = variables.iter().zip(values).filter(|(_, value)| value.is_specified());
    specified.map(|(&variable, value)| (variable, pool.constant(value, pool.sort(variable)))).collect()
}

/// Draws the inputs of one oracle.
struct Inputs {
    all: Vec<Term>,
    /// Those that stand for the candidate, and the others.
    candidates: Bindings,
    drawn: Vec<Term>,
    are_few: bool,
    sampler: Sampler,
    /// An input that an equation ties to the others, as the output in a query of membership. Chance would not meet that.
    tied: Option<(usize, Program)>,
}

impl Inputs {
    fn new(pool: &mut Pool, oracle: &Oracle, meanings: &Meanings) -> Inputs {
        let (Role::Constraint(formula) | Role::Assumption(formula)) = oracle.role else {
            unreachable!("a function is not tested")
        };
        let candidates = oracle
            .candidates
            .iter()
            .map(|&(input, position)| (input, meanings.lambda(pool, position)))
            .collect_vec();
        let drawn = oracle
            .inputs
            .iter()
            .copied()
            .filter(|input| candidates.iter().all(|it| it.0 != *input))
            .collect_vec();
        let total = drawn.iter().try_fold(0, |total: u32, &input| total.checked_add(bits(pool.sort(input))?));
        let mut tied = None;
        for term in pool.subterms(&[formula]) {
            if pool.op(term) == Op::Eq
                && let Some((input, side)) = pool.isolate(term, |part| drawn.contains(&part))
            {
                let side = meanings.put_in(pool, side);
                let position = drawn.iter().position(|&it| it == input).expect("it is drawn");
                tied.get_or_insert((position, Program::new(pool, &drawn, &[side])));
            }
        }
        // The candidate's own constants show where its cases change.
        let claim = meanings.put_in(pool, formula);
        let sampler = Sampler::new(pool, &drawn, &[claim]);
        let are_few = !drawn.is_empty() && total.is_some_and(|total| total <= MOST_BITS);
        Inputs { all: oracle.inputs.clone(), candidates, drawn, are_few, sampler, tied }
    }

    /// A constant for each input, unless some sort has none.
    fn draw(&mut self, pool: &mut Pool, rng: &mut fastrand::Rng) -> Option<Vec<Term>> {
        let mut values = self.sampler.draw(rng);
        if rng.u8(..3) == 0 {
            let scale = 10i64.pow(rng.u32(1..=MOST_DIGITS));
            for value in values.iter_mut().filter(|value| value.as_number().is_some()) {
                *value = Number::from(rng.i64(-scale..=scale)).into();
            }
        }
        if let Some((position, side)) = self.tied.as_mut().filter(|_| rng.bool()) {
            let value = side.run(values.iter().cloned());
            if value.is_specified() {
                values[*position] = value.clone();
            }
        }
        let bindings = [constants(pool, &self.drawn, values), self.candidates.clone()].concat();
        self.all.iter().map(|input| bindings.iter().find(|it| it.0 == *input).map(|it| it.1)).collect()
    }
}
