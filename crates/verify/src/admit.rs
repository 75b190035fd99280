//! Whether an unknown may have a body at all, whatever the constraints say.

use alchemist_parser::Problem;
use alchemist_term::{Fun, Op, Symbol, Term};
use itertools::Itertools;

use crate::counterexample::excerpt;
use crate::derive::{self, Lets};

/// The most symbols in a body. Sharing lets a term stand for far more than can be printed.
const MOST_SYMBOLS: usize = 5_000_000;

/// The `define-fun` for an unknown, and the meaning of its body as read back from that text.
pub(crate) fn as_printed(
    problem: &mut Problem,
    position: usize,
    body: Term,
    earlier: &[(Fun, Term)],
) -> Result<(String, Term), String> {
    let function = problem.pool.function(problem.unknowns[position].function).clone();
    let name = Symbol(&function.name);
    if problem.pool.size(body) > MOST_SYMBOLS {
        return Err(format!("the candidate for {name} has over {MOST_SYMBOLS} symbols"));
    }
    let text = problem.pool.show(body).to_string();
    let body =
        problem.read_body(position, &text).map_err(|error| format!("the candidate for {name}: {error}"))?;
    let meaning = admit(problem, position, body, Lets::Written, earlier)
        .map_err(|flaw| format!("the candidate for {name} {flaw}"))?;
    let pool = &problem.pool;
    let show_param = |&param: &Term| format!("({} {})", pool.show(param), pool.show_sort(pool.sort(param)));
    let params = function.params.iter().map(show_param).join(" ");
    Ok((format!("(define-fun {name} ({params}) {} {text})", pool.show_sort(function.sort)), meaning))
}

/// The meaning of `body`, if the unknown at `position` may have it. If not, what is wrong with it,
/// as the end of a sentence. `earlier` has the meanings of the unknowns before it.
pub(crate) fn admit(
    problem: &mut Problem,
    position: usize,
    body: Term,
    lets: Lets,
    earlier: &[(Fun, Term)],
) -> Result<Term, String> {
    let meaning = problem.pool.inline_all(&[body], earlier)[0];
    let Problem { pool, unknowns, logic, .. } = problem;
    let function = pool.function(unknowns[position].function);
    let is_foreign = |&term: &Term| match pool.op(term) {
        Op::Var(_) => !function.params.contains(&term),
        op => op.is_quantifier() || matches!(op, Op::Call(_)),
    };
    // The last is the outermost, so a quantifier is blamed and not its variable.
    if let Some(foreign) = pool.subterms(&[meaning]).into_iter().rfind(is_foreign) {
        let is_quantifier = pool.op(foreign).is_quantifier();
        let flaw = if is_quantifier { "has a quantifier" } else { "reads more than its parameters" };
        return Err(format!("{flaw}: {}", excerpt(pool, foreign)));
    }
    match unknowns[position].grammar.as_ref().map(|grammar| derive::fault(pool, grammar, body, lets)) {
        Some(Some((symbol, part))) => Err(format!(
            "is outside its grammar: {} does not derive {}",
            pool.show(symbol),
            excerpt(pool, part)
        )),
        None if !logic.admits(pool, function, meaning) => {
            Err("is outside the logic, by its sorts or by not being linear".to_owned())
        }
        _ => Ok(meaning),
    }
}
