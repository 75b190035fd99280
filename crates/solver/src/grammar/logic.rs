//! What a body may be where no grammar says.

use alchemist_parser::Logic;
use alchemist_term::{Function, Op, Pool, Sort, Term};

/// Whether `body`, without macros, keeps to the sorts of the logic and of its own signature, and is
/// linear if the logic is.
pub(crate) fn is_in_logic(pool: &Pool, logic: Logic, function: &Function, body: Term) -> bool {
    let in_signature =
        |sort| function.sort == sort || function.params.iter().any(|&param| pool.sort(param) == sort);
    let is_allowed = |term| match pool.sort(term) {
        Sort::Int => logic.integers || !logic.reals || in_signature(Sort::Int),
        Sort::Real => logic.reals || in_signature(Sort::Real),
        _ => true,
    };
    pool.subterms(&[body]).into_iter().all(is_allowed) && (!logic.linear || is_linear(pool, body))
}

/// Whether every product in `root` has at most one factor that varies, and no divisor varies.
pub(crate) fn is_linear(pool: &Pool, root: Term) -> bool {
    let varying = pool.containing(&[root], |term| matches!(pool.op(term), Op::Var(_) | Op::Call(_)));
    varying.iter().all(|&term| {
        let varies = pool.args(term).iter().map(|arg| varying.contains(arg));
        match pool.op(term) {
            Op::Mul => varies.filter(|&varies| varies).count() <= 1,
            Op::Divide | Op::Div | Op::Mod => !varies.skip(1).any(|varies| varies),
            _ => true,
        }
    })
}
