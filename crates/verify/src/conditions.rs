//! Holds bodies to the side conditions of their problem, and says what those imply of any solution.

use alchemist_problem::Weight;
use alchemist_smt::Outcome;
use alchemist_term::{Fun, Number, Op, Pool, Program, Sort, Term, Value};
use itertools::Itertools;

use crate::admit::with_fractions;
use crate::{Instance, Verdict, Verifier, derive};

/// The most ways to choose all weights that are tried: some milliseconds of evaluation.
const MOST_CHOICES: usize = 1 << 16;

impl Verifier {
    /// Proves the side conditions of `bodies`, which have these `meanings`. Gives the objectives' values, if
    /// there are objectives.
    pub(crate) fn meet_conditions(
        &mut self,
        pool: &mut Pool,
        bodies: &[Term],
        meanings: &[(Fun, Term)],
        limit: u64,
    ) -> Result<Option<Vec<String>>, Verdict> {
        let spec = self.spec.clone();
        let meanings = [meanings, &self.choose_weights(pool, bodies, meanings, limit)?].concat();
        for possibility in pool.inline_all(&spec.conditions.possibilities, &meanings) {
            if !self.is_satisfiable(pool, possibility, limit)? {
                let flaw = match self.problem.conditions.earlier.is_empty() {
                    true => "the abduct contradicts the assertions",
                    false => "the candidate repeats an earlier solution, or contradicts the assertions",
                };
                return Err(Verdict::Inadmissible(flaw.to_owned()));
            }
        }
        let mut values = Vec::new();
        for objective in spec.conditions.reported() {
            let term = pool.inline_all(&[objective], &meanings)[0];
            let value = Program::new(pool, &[], &[term]).for_proof().run([]).clone();
            if !value.is_specified() {
                let objective = self.show(pool, objective);
                return Err(Verdict::Inadmissible(format!("the objective {objective} has no one value")));
            }
            let constant = pool.constant(value, pool.sort(term));
            let constant = with_fractions(pool, spec.logic, constant);
            values.push(pool.show(constant).to_string());
        }
        Ok(spec.conditions.objectives.is_some().then_some(values))
    }

    /// A weight of some derivation for each weight symbol, by which the weighted conjuncts are valid. As the
    /// standard has it, each symbol has a derivation of its own.
    fn choose_weights(
        &mut self,
        pool: &mut Pool,
        bodies: &[Term],
        meanings: &[(Fun, Term)],
        limit: u64,
    ) -> Result<Vec<(Fun, Term)>, Verdict> {
        let spec = self.spec.clone();
        let weights = &spec.conditions.weights;
        if weights.is_empty() {
            return Ok(Vec::new());
        }
        let (options, are_all): (Vec<_>, Vec<_>) =
            weights.iter().map(|weight| self.weigh(pool, weight, bodies[weight.unknown])).unzip();
        let stated = pool.and(spec.conditions.weighted.iter().copied());
        let claim = pool.inline_all(&[stated], meanings)[0];
        let symbols = weights.iter().map(|weight| pool.app(Op::Call(weight.symbol), &[])).collect_vec();
        let mut program = Program::new(pool, &symbols, &[claim]).for_proof();
        let mut choices = options.iter().multi_cartesian_product();
        for choice in choices.by_ref().take(MOST_CHOICES) {
            let truth = program.run(choice.iter().map(|&weight| Value::from(weight.clone()))).as_bool();
            if truth == Some(false) {
                continue;
            }
            let constants = choice.into_iter().map(|weight| pool.number(weight.clone(), Sort::Int));
            let chosen = weights.iter().map(|weight| weight.symbol).zip(constants).collect_vec();
            let instance = pool.inline_all(&[claim], &chosen)[0];
            let violation = pool.not(instance);
            if truth == Some(true) || !self.is_satisfiable(pool, violation, limit)? {
                return Ok(chosen);
            }
        }
        if choices.next().is_some() || are_all.contains(&false) {
            return Err(Verdict::Undecided);
        }
        let show = |(&symbol, options): (&Term, &Vec<Number>)| {
            format!("{} is {}", pool.show(symbol), options.iter().join(" or "))
        };
        let found = symbols.iter().zip(&options).map(show).join(", and ");
        Err(Verdict::Inadmissible(format!("{found}, which breaks {}", self.show(pool, stated))))
    }

    /// The weights that `body` may have, least first, and whether those are all.
    fn weigh(&self, pool: &Pool, weight: &Weight, body: Term) -> (Vec<Number>, bool) {
        if let (Some(grammar), Some(table)) = (&self.spec.unknowns[weight.unknown].grammar, &weight.table) {
            return derive::weights(pool, grammar, table, body);
        }
        let applications = pool.occurrences(body).into_iter().filter(|&(term, _)| {
            !pool.args(term).is_empty() && pool.op(term) != Op::Coerce && pool.literal(term).is_none()
        });
        let count = applications.map(|(_, count)| count).fold(0, usize::saturating_add);
        (vec![i64::try_from(count).unwrap_or(i64::MAX).into()], true)
    }

    fn is_satisfiable(&mut self, pool: &mut Pool, formula: Term, limit: u64) -> Result<bool, Verdict> {
        if let Some(truth) = Program::new(pool, &[], &[formula]).for_proof().run([]).as_bool() {
            return Ok(truth);
        }
        let before = self.smt.work();
        match self.check(pool, formula, limit) {
            Outcome::Sat(model) => {
                // Z3 may only have approximated an operator that it lacks.
                let variables = pool.free_variables(&[formula]);
                let mut program = Program::new(pool, &variables, &[formula]);
                let is_spurious = program.run(model.values(pool, &variables)).as_bool() == Some(false);
                if is_spurious { Err(Verdict::Undecided) } else { Ok(true) }
            }
            Outcome::Unsat => Ok(false),
            Outcome::Unknown if self.smt.work() - before >= limit => Err(Verdict::OutOfWork),
            Outcome::Unknown => Err(Verdict::Undecided),
        }
    }

    /// What the side conditions say of any solution: the range of each weight, the weighted conjuncts where
    /// `instances` are, and each possibility at a point of its own.
    pub(crate) fn implied_by_conditions(&self, pool: &mut Pool, instances: &[Instance]) -> Option<Term> {
        let conditions = &self.spec.conditions;
        let mut facts = Vec::new();
        for weight in &conditions.weights {
            let range = match (&self.spec.unknowns[weight.unknown].grammar, &weight.table) {
                (Some(grammar), Some(table)) => table.range(pool, grammar),
                _ => [Some(0), None],
            };
            for (op, bound) in [Op::Ge, Op::Le].into_iter().zip(range) {
                let Some(bound) = bound else { continue };
                let sides = [pool.app(Op::Call(weight.symbol), &[]), pool.int(bound)];
                facts.push(pool.app(op, &sides));
            }
        }
        for &conjunct in &conditions.weighted {
            for bindings in instances.iter().map(|instance| &instance.bindings).unique() {
                facts.push(self.instantiate(pool, conjunct, bindings)?);
            }
        }
        let mut claims = Vec::new();
        for &possibility in &conditions.possibilities {
            let variables = pool.free_variables(&[possibility]);
            let point = variables.into_iter().map(|it| (it, pool.twin(it))).collect_vec();
            claims.push(pool.substitute(possibility, point));
        }
        // No search can name those points, so the instances there are made here.
        facts.extend(self.spec.matching_instances(pool, &claims));
        facts.extend(claims);
        Some(pool.and(facts.into_iter().unique()))
    }
}
