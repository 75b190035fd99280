//! Shows that a recursive answer ends on every input. One that does not may define no function at all.

use alchemist_smt::Outcome;
use alchemist_term::{Fun, Number, Op, Pool, Sort, Term};
use itertools::Itertools;

use crate::Verifier;

/// To try all pairs of more measures than these would take longer than the search.
const MOST_MEASURES: usize = 12;

/// The largest magnitude of a constant in `term`, and at least 1. A recursion seldom goes further below 0.
pub(crate) fn largest_constant(pool: &Pool, term: Term) -> Number {
    let numbers = pool.subterms(&[term]).into_iter().filter_map(|part| pool.value(part)?.as_number());
    numbers.map(|number| number.abs().ceil()).fold(Number::ONE, Number::max)
}

/// The meaning of an unknown whose `body` calls `function`, which is that unknown.
pub(crate) fn tie(pool: &mut Pool, function: Fun, body: Term) -> Term {
    let declared = pool.function(function).clone();
    let params = declared.params.clone();
    let recursive = pool.declare(declared);
    let call = pool.app(Op::Recur(recursive), &params);
    let body = pool.inline_all(&[body], &[(function, call)])[0];
    pool.define_recursive(recursive, body);
    call
}

impl Verifier {
    /// The name of a recursive unknown whose meaning is not shown to end, if there is one.
    pub(crate) fn endless(
        &mut self,
        pool: &mut Pool,
        meanings: &[(Fun, Term)],
        limit: u64,
    ) -> Option<String> {
        for &(function, meaning) in meanings {
            // A body may also just call another recursive function, which cannot have this one's name.
            let Op::Recur(callee) = pool.op(meaning) else { continue };
            let name = pool.function(function).name.clone();
            if pool.function(callee).name == name && !self.terminates(pool, meaning, limit) {
                return Some(format!("`{name}`"));
            }
        }
        None
    }

    /// Whether each call that the function of `meaning`, which [`tie`] has made, makes of itself lowers one
    /// measure, or one pair of measures in lexicographic order.
    fn terminates(&mut self, pool: &mut Pool, meaning: Term, limit: u64) -> bool {
        let (op @ Op::Recur(function), params) = pool.parts(meaning) else { return false };
        let body = pool.recursive_body(function);
        let calling = pool.containing(&[body], |term| pool.op(term) == op);
        if calling.iter().any(|&term| pool.op(term).is_binder()) {
            return false;
        }
        let mut calls = pool.reached_calls(body);
        calls.retain(|&(call, _)| pool.op(call) == op);
        // Twice, as in a test for `n < -1` before a call at `n - 1`.
        let floor = largest_constant(pool, body) * Number::from(-2);
        let measures = measures(pool, &params);
        let orders = measures.iter().copied().permutations(1).chain(measures.iter().copied().permutations(2));
        orders.into_iter().any(|order| {
            let mut faults = Vec::new();
            for &(call, condition) in &calls {
                let args = pool.parts(call).1;
                let mut is_lower = pool.bool(false);
                for &old in order.iter().rev() {
                    let new = pool.substitute(old, params.iter().copied().zip(args.iter().copied()));
                    let is_same = pool.app(Op::Eq, &[new, old]);
                    let cases = [pool.is_below(new, old, &floor), pool.and([is_same, is_lower])];
                    is_lower = pool.or(cases);
                }
                let is_not_lower = pool.not(is_lower);
                faults.push(pool.and([condition, is_not_lower]));
            }
            // The function's own equation is not yet known to be true, so its calls stay uninterpreted.
            let fault = pool.or(faults);
            matches!(self.check_plain(pool, fault, limit), Outcome::Unsat)
        })
    }
}

/// Each parameter, and for integers, which may also count up, its negation and its distance from another.
fn measures(pool: &mut Pool, params: &[Term]) -> Vec<Term> {
    let integers = params.iter().copied().filter(|&param| pool.sort(param) == Sort::Int).collect_vec();
    let mut measures = params.to_vec();
    for operands in integers.iter().copied().permutations(2).chain(integers.iter().copied().permutations(1)) {
        measures.push(pool.app(Op::Sub, &operands));
    }
    measures.truncate(MOST_MEASURES);
    measures
}
