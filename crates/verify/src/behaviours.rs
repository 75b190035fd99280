//! Every behaviour that a grammar has on some points, by a search with no pruning but equality.
//!
//! An unspecified value stands for any value here. That covers `Constant` holes, division by zero
//! and, under a modulus, whatever remainders do not determine.

use alchemist_problem::{Grammar, Unknown, WeightTable};
use alchemist_term::{Fun, Number, Op, Pool, Program, Sort, Term, Value};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::rule::rules;

/// The evaluations after which the behaviours are taken not to close.
const MOST_STEPS: usize = 200_000;
/// Z3 gets a case for each behaviour of the start symbol, and is slow on more than these.
const MOST_BEHAVIOURS: usize = 2_000;

/// The values at each point, and the weight, which is 0 without a [`Scale`].
type Behaviours = IndexSet<(Vec<Value>, i64), FxBuildHasher>;

/// How derivations are weighed. Those above the `most` are dropped, and so is all that is made of them.
pub(crate) struct Scale<'a> {
    pub symbol: Fun,
    pub table: &'a WeightTable,
    pub most: i64,
}

/// A closure of behaviours, with integers taken modulo `modulus` if there is one.
pub(crate) struct Closure<'a> {
    pub modulus: Option<Number>,
    pub scale: Option<Scale<'a>>,
    /// The operators that it has evaluated, and how many it may.
    pub operations: u64,
    pub limit: u64,
}

impl Closure<'_> {
    /// A formula that the ground calls of `unknown` in `formula` satisfy, whichever term it is.
    pub fn reachable(&mut self, pool: &mut Pool, unknown: &Unknown, formula: Term) -> Option<Term> {
        let mut calls = Vec::new();
        let mut points = Vec::new();
        // A call under a quantifier has no fixed arguments, and so is left free.
        let open = pool.containing(&[formula], |term| pool.is_variable(term));
        for call in pool.subterms(&[formula]) {
            if pool.op(call) == Op::Call(unknown.function) && !open.contains(&call) {
                let point = pool.args(call).iter().map(|&arg| pool.evaluate(arg)).collect_vec();
                if point.iter().all(Value::is_specified) {
                    calls.push(call);
                    points.push(point);
                }
            }
        }
        let params = pool.function(unknown.function).params.clone();
        let behaviours = self.close(pool, unknown.grammar.as_ref()?, &params, &points)?;
        let mut cases =
            behaviours.iter().map(|(values, _)| self.agreement(pool, &calls, values)).collect_vec();
        if let Some(scale) = &self.scale {
            let symbol = pool.app(Op::Call(scale.symbol), &[]);
            for (case, &(_, weight)) in cases.iter_mut().zip(&behaviours) {
                let weight = pool.int(weight);
                let weighs = pool.app(Op::Eq, &[symbol, weight]);
                *case = pool.and([*case, weighs]);
            }
            let most = pool.int(scale.most);
            cases.push(pool.app(Op::Gt, &[symbol, most]));
        }
        Some(pool.or(cases))
    }

    /// The start symbol's behaviours, once no rule makes a new one for any symbol.
    fn close(
        &mut self,
        pool: &mut Pool,
        grammar: &Grammar,
        params: &[Term],
        points: &[Vec<Value>],
    ) -> Option<Behaviours> {
        let mut sets = vec![Behaviours::default(); grammar.symbols.len()];
        for symbol in grammar.symbols.iter().positions(|symbol| symbol.any_constant) {
            let weights = self.scale.as_ref().map_or(&[0][..], |scale| &scale.table.constants[symbol]);
            sets[symbol]
                .extend(weights.iter().map(|&weight| (vec![Value::Unspecified; points.len()], weight)));
        }
        let rules = rules(pool, grammar)?;
        let mut programs = Vec::new();
        for rule in &rules {
            let meaning = if self.modulus.is_some() { blurred(pool, rule.meaning) } else { rule.meaning };
            programs.push(Program::new(pool, &[params, &rule.holes].concat(), &[meaning]));
        }
        // For each rule that has had a turn, how many behaviours its children had then.
        let mut seen: Vec<Option<Vec<usize>>> = vec![None; rules.len()];
        let mut steps = 0;
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for ((rule, program), seen) in rules.iter().zip(&mut programs).zip(&mut seen) {
                let sizes = rule.children.iter().map(|&child| sets[child].len()).collect_vec();
                for choice in sizes.iter().map(|&size| 0..size).multi_cartesian_product() {
                    let is_old =
                        seen.as_ref().is_some_and(|seen| choice.iter().zip(seen).all(|(at, size)| at < size));
                    let own =
                        self.scale.as_ref().map_or(0, |scale| scale.table.rules[rule.symbol][rule.index]);
                    let parts = rule.children.iter().zip(&choice).map(|(&child, &at)| sets[child][at].1);
                    let weight = parts.into_iter().try_fold(own, i64::checked_add)?;
                    let is_idle = is_old || self.scale.as_ref().is_some_and(|scale| weight > scale.most);
                    let runs = if is_idle { 0 } else { points.len() };
                    steps += runs.max(1);
                    self.operations += (1 + runs * (1 + program.cost())) as u64;
                    if steps > MOST_STEPS || self.operations > self.limit {
                        return None;
                    } else if is_idle {
                        continue;
                    }
                    let mut behaviour = Vec::new();
                    for (row, point) in points.iter().enumerate() {
                        let parts =
                            rule.children.iter().zip(&choice).map(|(&child, &at)| &sets[child][at].0[row]);
                        let value = program.run(point.iter().chain(parts).cloned());
                        behaviour.push(self.reduced(value, pool.sort(rule.meaning)));
                    }
                    has_grown |= sets[rule.symbol].insert((behaviour, weight));
                }
                *seen = Some(sizes);
            }
        }
        Some(sets.swap_remove(0)).filter(|behaviours| behaviours.len() <= MOST_BEHAVIOURS)
    }

    fn reduced(&self, value: &Value, sort: Sort) -> Value {
        match (value, &self.modulus, sort) {
            (Value::Number(number), Some(modulus), Sort::Int) => {
                number.rem_euclid(modulus).map_or(Value::Unspecified, Value::from)
            }
            _ => value.clone(),
        }
    }

    /// That `calls` have this behaviour.
    fn agreement(&self, pool: &mut Pool, calls: &[Term], behaviour: &[Value]) -> Term {
        let mut equations = Vec::new();
        for (&call, value) in calls.iter().zip(behaviour).filter(|(_, value)| value.is_specified()) {
            let mut sides = [call, pool.constant(value.clone(), pool.sort(call))];
            if let (Some(modulus), Sort::Int) = (&self.modulus, pool.sort(call)) {
                let modulus = pool.number(modulus.clone(), Sort::Int);
                sides[0] = pool.app(Op::Mod, &[call, modulus]);
            }
            equations.push(pool.app(Op::Eq, &sides));
        }
        pool.and(equations)
    }
}

/// `meaning` with each operator that reads more of an integer than its remainder made unspecified.
fn blurred(pool: &mut Pool, meaning: Term) -> Term {
    pool.rewrite(meaning, |pool, term, args| {
        let reads_integer = args.iter().any(|&arg| pool.sort(arg) == Sort::Int);
        match pool.op(term) {
            Op::Add | Op::Sub | Op::Mul | Op::Ite => pool.with_args(term, args),
            _ if reads_integer => pool.variable("any", pool.sort(term)),
            _ => pool.with_args(term, args),
        }
    })
}
