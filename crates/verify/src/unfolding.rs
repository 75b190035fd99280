//! Decides a formula with recursive functions by unfolding them, as Suter, Köksal and Kuncak do.
//!
//! To Z3 such a function is uninterpreted. Each round tells it the equations of the calls that it has
//! not been told about. If the formula then has no model, it has none at all; and a model that reaches
//! no untold call is a true one.

use alchemist_smt::Outcome;
use alchemist_term::{Args, Fun, Function, Op, Pool, Term};
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::Verifier;

/// A fault that shows in no list so long, nor within so many calls, is not looked for.
pub(crate) const MOST_ROUNDS: usize = 12;
const MOST_CALLS: usize = 200;

/// What `call`, of a recursive function, is by its definition.
pub(crate) fn unfolded(pool: &mut Pool, call: Term) -> Term {
    let (Op::Recur(function), args) = pool.parts(call) else { return call };
    let params = pool.function(function).params.clone();
    let body = pool.substitute_reducing(pool.recursive_body(function), &params, &args);
    pool.simplify(body)
}

/// A formula, with what is known of its calls.
#[derive(Default)]
struct Unfolding {
    equations: Vec<Term>,
    /// The calls that have no equation yet, each with the condition under which it is made.
    frontier: IndexMap<Term, Term>,
    /// What each call that has been met is by its definition.
    meanings: FxHashMap<Term, Term>,
    /// Whether some call is never unfolded, as it stands under a quantifier or is defined by itself.
    is_partial: bool,
    /// A function for each recursive one with each choice of `lambda`s among its arguments.
    specialised: FxHashMap<(Fun, Vec<Option<Term>>), Fun>,
}

impl Unfolding {
    /// Notes the calls that `term` makes, where `condition` has it evaluated.
    fn reach(&mut self, pool: &mut Pool, term: Term, condition: Term) {
        let is_opaque = |&part: &Term| pool.op(part).is_quantifier() && pool.is_recursive(part);
        self.is_partial |= pool.subterms(&[term]).iter().any(is_opaque);
        for (call, within) in pool.reached_calls(term) {
            let condition = pool.and([condition, within]);
            let known = self.frontier.get(&call).copied();
            self.frontier.insert(call, pool.or(known.into_iter().chain([condition])));
        }
    }

    /// Gives each call of the frontier its equation.
    fn deepen(&mut self, pool: &mut Pool) {
        for (call, condition) in std::mem::take(&mut self.frontier) {
            let meaning = *self.meanings.entry(call).or_insert_with(|| unfolded(pool, call));
            // An equation such as `f(x) = f(x) + 1` would prove anything.
            if pool.mentions(meaning, call) {
                self.is_partial = true;
                continue;
            }
            let equation = pool.app(Op::Eq, &[call, meaning]);
            self.equations.push(pool.app(Op::Implies, &[condition, equation]));
            self.reach(pool, meaning, condition);
        }
    }

    /// The conjunction of `formulas` and the equations, for Z3. That cannot make a model of a function that
    /// takes a `lambda`, so each choice of those gets a function of its own.
    fn with_equations(&mut self, pool: &mut Pool, formulas: &[Term]) -> Term {
        let formula = pool.and(formulas.iter().chain(&self.equations).copied());
        // The variables of a `lambda` must be the same wherever it stands.
        if self.is_partial {
            return formula;
        }
        pool.rewrite(formula, |pool, term, args| {
            let is_lambda = |arg: &Term| matches!(pool.op(*arg), Op::Lambda(_));
            let (Op::Recur(function), true) = (pool.op(term), args.iter().any(is_lambda)) else {
                return pool.with_args(term, args);
            };
            let lambdas = args.iter().map(|arg| is_lambda(arg).then_some(*arg)).collect_vec();
            let others: Args = args.iter().copied().filter(|arg| !is_lambda(arg)).collect();
            let specialised = *self.specialised.entry((function, lambdas)).or_insert_with(|| {
                let params = others.iter().map(|&arg| pool.variable("operand", pool.sort(arg))).collect();
                pool.declare(Function { params, ..pool.function(function).clone() })
            });
            pool.app(Op::Call(specialised), &others)
        })
    }
}

impl Verifier {
    /// Whether `formula`, which calls recursive functions, has a model, as far as so many `rounds` can tell.
    pub(crate) fn unfold(&mut self, pool: &mut Pool, formula: Term, rounds: usize, limit: u64) -> Outcome {
        let formula = pool.simplify(formula);
        let mut unfolding = Unfolding::default();
        let always = pool.bool(true);
        unfolding.reach(pool, formula, always);
        let before = self.smt.work();
        for _ in 0..rounds {
            unfolding.deepen(pool);
            let told = unfolding.with_equations(pool, &[formula]);
            match self.check_plain(pool, told, limit) {
                Outcome::Sat(_) => {}
                outcome => return outcome,
            }
            let beyond = pool.or(unfolding.frontier.values().copied());
            let within = pool.not(beyond);
            let bounded = unfolding.with_equations(pool, &[formula, within]);
            if is_exact(pool, &unfolding, bounded)
                && let Outcome::Sat(model) = self.check_plain(pool, bounded, limit)
            {
                return Outcome::Sat(model);
            }
            let calls = unfolding.equations.len() + unfolding.frontier.len();
            if unfolding.frontier.is_empty() || calls > MOST_CALLS || self.smt.work() - before >= limit {
                break;
            }
        }
        Outcome::Unknown
    }
}

/// Whether every call in `formula` is one that unfolding has seen, as none under a binder is.
fn is_exact(pool: &Pool, unfolding: &Unfolding, formula: Term) -> bool {
    let is_call = |term| matches!(pool.op(term), Op::Recur(_) | Op::Call(_));
    let calling = pool.containing(&[formula], is_call);
    !unfolding.is_partial && !calling.iter().any(|&term| matches!(pool.op(term), Op::Lambda(_)))
}
