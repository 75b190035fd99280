//! Checks a claim that there is no solution.

use alchemist_problem::{Spec, Valuation};
use alchemist_smt::{Engine, Outcome};
use alchemist_term::{Op, Pool, Sort, Term};
use itertools::Itertools;

use crate::counterexample::{at, excerpt};
use crate::{Answer, Stretch, Verifier, behaviours, derivations, truth_tables};

/// The most constraints and inputs that are quoted from a witness.
const MOST_QUOTED: usize = 12;
/// The applications of gates, and the evaluator's operations, in the time of one of Z3's units of work.
const GATES_A_UNIT: u64 = 8;
const OPERATIONS_A_UNIT: u64 = 4;

/// A reason to think that there is no solution.
#[derive(Debug, Clone)]
pub enum Witness {
    /// No solution satisfies these instances together, by this argument.
    Instances(Vec<Instance>, Argument),
    /// A derivation of a state that must, and must not, satisfy a predicate.
    Trace(Vec<Stretch>),
}

/// A conjunct with terms put in for some variables. The rest stay universal.
#[derive(Debug, Clone)]
pub struct Instance {
    /// Its position in the specification.
    pub conjunct: usize,
    /// Universal variables, each with a term over such variables.
    pub bindings: Vec<(Term, Term)>,
}

impl Instance {
    /// Every conjunct at each of `valuations`.
    pub fn all(pool: &mut Pool, spec: &Spec, valuations: &[Valuation]) -> Vec<Instance> {
        let mut instances = Vec::new();
        for valuation in valuations {
            let bindings = spec.bindings(pool, valuation);
            instances.extend(
                (0..spec.conjuncts.len()).map(|conjunct| Instance { conjunct, bindings: bindings.clone() }),
            );
        }
        instances
    }
}

/// Why some instances cannot be satisfied. Unknowns are given by their positions.
#[derive(Debug, Clone, Copy)]
#[expect(missing_docs, reason = "the variants describe their fields")]
pub enum Argument {
    /// No functions at all satisfy them.
    Outputs,
    /// The grammars that are finite derive none that do.
    Derivations,
    /// Where they call this unknown, its grammar reaches no outputs that do, even if integers are
    /// only compared by their remainders.
    Behaviours { unknown: usize, modulus: Option<i64> },
    /// The same for the unknown of this weight symbol, whose behaviours are only sought up to the `most` weight.
    Weights { weight: usize, most: i64, modulus: Option<i64> },
    /// They fix rows of this unknown's truth table in a way that its grammar cannot reach.
    TruthTables { unknown: usize },
}

impl Verifier {
    /// The answer `infeasible`, if `witness` proves it within about `limit`. Nothing is taken on trust:
    /// each instance follows from the specification, and each search is made anew.
    pub fn infeasible(&mut self, pool: &mut Pool, witness: &Witness, limit: u64) -> Option<Answer> {
        let is_proved = match witness {
            Witness::Trace(stretches) => self.replays(pool, stretches, limit)?,
            Witness::Instances(instances, argument) => self.refutes(pool, instances, *argument, limit)?,
        };
        is_proved.then_some(Answer(None))
    }

    fn refutes(
        &mut self,
        pool: &mut Pool,
        instances: &[Instance],
        argument: Argument,
        limit: u64,
    ) -> Option<bool> {
        let consequences: Vec<Term> =
            instances.iter().map(|it| self.consequence(pool, it)).collect::<Option<_>>()?;
        let implied = self.implied_by_conditions(pool, instances)?;
        let mut formula = pool.and(consequences.iter().copied().chain([implied]));
        match argument {
            Argument::Outputs => {}
            // The other arguments take a body for a finite term.
            _ if self.problem.unknowns.iter().any(|unknown| unknown.is_recursive(pool)) => return None,
            Argument::Derivations => {
                let mut bodies = Vec::new();
                for unknown in &self.spec.unknowns {
                    let body =
                        unknown.grammar.as_ref().and_then(|grammar| derivations::unfold(pool, grammar));
                    bodies.extend(body.map(|body| (unknown.function, body)));
                }
                formula = pool.inline_all(&[formula], &bodies)[0];
            }
            Argument::Behaviours { unknown, modulus } => {
                formula = self.within_reach(pool, formula, unknown, modulus, None, limit)?;
            }
            Argument::Weights { weight, most, modulus } => {
                let spec = self.spec.clone();
                let weight = spec.conditions.weights.get(weight)?;
                let table = weight.table.as_ref()?;
                // Where a rule can take weight off, a heavy part may belong to a light body.
                let most = if table.is_monotone() { most } else { i64::MAX };
                let scale = behaviours::Scale { symbol: weight.symbol, table, most };
                formula = self.within_reach(pool, formula, weight.unknown, modulus, Some(scale), limit)?;
            }
            Argument::TruthTables { unknown } => {
                let mut closure = truth_tables::Closure::default();
                let is_refuted = closure.refutes(pool, &self.spec, unknown, &consequences);
                self.steps += closure.steps as u64 / GATES_A_UNIT;
                formula = pool.bool(!is_refuted?);
            }
        }
        let is_proved = self.is_unsatisfiable(pool, formula, limit);
        if is_proved && log::log_enabled!(log::Level::Info) {
            // Most instances are of no account, and Z3 can often tell which.
            let mut solver = self.smt.get().solver(Engine::Incremental);
            solver.limit(limit);
            let is_plain = matches!(argument, Argument::Outputs)
                && matches!(solver.check(pool, &consequences), Outcome::Unsat);
            let core = if is_plain { solver.core(pool, &consequences) } else { consequences.clone() };
            let needed =
                instances.iter().zip(&consequences).filter(|(_, consequence)| core.contains(consequence));
            self.report(pool, &needed.map(|(instance, _)| instance).collect_vec(), argument);
        }
        Some(is_proved)
    }

    /// `formula`, and that its calls of `unknown` have one of the behaviours of that grammar.
    fn within_reach(
        &mut self,
        pool: &mut Pool,
        formula: Term,
        unknown: usize,
        modulus: Option<i64>,
        scale: Option<behaviours::Scale>,
        limit: u64,
    ) -> Option<Term> {
        let limit = limit.saturating_mul(OPERATIONS_A_UNIT);
        let mut closure =
            behaviours::Closure { modulus: modulus.map(Into::into), scale, operations: 0, limit };
        let reachable = closure.reachable(pool, self.spec.unknowns.get(unknown)?, formula);
        self.steps += closure.operations / OPERATIONS_A_UNIT;
        Some(pool.and([formula, reachable?]))
    }

    pub(crate) fn is_unsatisfiable(&mut self, pool: &mut Pool, formula: Term, limit: u64) -> bool {
        match pool.value(formula) {
            Some(truth) => *truth == false.into(),
            None => matches!(self.check(pool, formula, limit), Outcome::Unsat),
        }
    }

    /// The formula that `instance` is, if it is a true instance of the specification.
    fn consequence(&self, pool: &mut Pool, Instance { conjunct, bindings }: &Instance) -> Option<Term> {
        self.instantiate(pool, *self.spec.conjuncts.get(*conjunct)?, bindings)
    }

    /// `conjunct` with `bindings` put in and its other variables bound, if those are sound.
    pub(crate) fn instantiate(
        &self,
        pool: &mut Pool,
        conjunct: Term,
        bindings: &[(Term, Term)],
    ) -> Option<Term> {
        let is_universal = |variable: &Term| self.spec.variables.contains(variable);
        for &(variable, term) in bindings {
            let parts = pool.subterms(&[term]);
            let is_closed = parts.iter().all(|part| !pool.is_variable(*part) || is_universal(part));
            let is_sorted =
                pool.sort(term) == pool.sort(variable) && parts.iter().all(|&it| pool.is_well_sorted(it));
            if !(is_universal(&variable) && is_closed && is_sorted) {
                return None;
            }
        }
        let instance = pool.substitute(conjunct, bindings.iter().copied());
        let open = pool
            .subterms(&[instance])
            .into_iter()
            .filter(|term| pool.is_variable(*term) && is_universal(term));
        // Z3 can crash on a quantifier over arrays. Left free, such a variable only makes a weaker consequence.
        let is_array = |sort| matches!(sort, Sort::Array(_) | Sort::Function(_) | Sort::Set(_));
        let bound = open.filter(|&variable| !pool.sort_holds(pool.sort(variable), is_array));
        Some(pool.quantify(Op::Forall, &bound.collect_vec(), instance))
    }

    /// Logs the inputs and the constraints behind a proof.
    fn report(&self, pool: &mut Pool, instances: &[&Instance], argument: Argument) {
        let subject = if matches!(argument, Argument::Outputs) { "output" } else { "term of the grammar" };
        let mut equation = |&(variable, term): &(Term, Term)| {
            if self.is_declared(variable) {
                format!("{} = {}", excerpt(pool, variable), self.show(pool, term))
            } else {
                format!("one choice of {}", excerpt(pool, variable))
            }
        };
        let points = instances.iter().map(|instance| &instance.bindings).filter(|it| !it.is_empty()).unique();
        let points =
            abridged(points.map(|bindings| at(&bindings.iter().map(&mut equation).collect_vec())), " and");
        let quotes = instances.iter().map(|instance| self.quote(pool, instance.conjunct)).unique();
        log::info!("no {subject} is right{points}, given\n  {}", abridged(quotes, "\n  "));
    }
}

fn abridged(mut items: impl Iterator<Item = String>, separator: &str) -> String {
    let first = items.by_ref().take(MOST_QUOTED).join(separator);
    match items.count() {
        0 => first,
        more => format!("{first}{separator} {more} more"),
    }
}
