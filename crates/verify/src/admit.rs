//! Whether an unknown may have a body at all, whatever the constraints say.

use alchemist_parser::Problem;
use alchemist_problem::{Logic, Spec};
use alchemist_term::{Fun, Op, Pool, Sort, Term, Value};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::counterexample::excerpt;
use crate::derive::{self, Reading};
use crate::termination::tie;

/// The most symbols in a body. Sharing lets a term stand for far more than can be printed.
const MOST_SYMBOLS: usize = 5_000_000;

/// The `define-fun` for an unknown, its body as read back from that text, and the meaning of that.
pub(crate) fn as_printed(
    problem: &mut Problem,
    spec: &Spec,
    position: usize,
    body: Term,
    earlier: &[(Fun, Term)],
) -> Result<(String, Term, Term), String> {
    let function = problem.pool.function(problem.unknowns[position].function).clone();
    let name = problem.printed_name(position);
    if problem.pool.size(body) > MOST_SYMBOLS {
        return Err(format!("the candidate for {name} has over {MOST_SYMBOLS} symbols"));
    }
    let body = spec.background.as_declared(&mut problem.pool, body);
    let body = with_fractions(&mut problem.pool, spec.logic, body);
    let body =
        if problem.unknowns[position].grammar.is_some() { body } else { problem.with_own_tuples(body) };
    let text = problem.pool.show(body).to_string();
    let body =
        problem.read_body(position, &text).map_err(|error| format!("the candidate for {name}: {error}"))?;
    let meaning = admit(&mut problem.pool, spec, position, body, Reading::Exact, earlier)
        .map_err(|flaw| format!("the candidate for {name} {flaw}"))?;
    let pool = &problem.pool;
    let show_param = |&param: &Term| format!("({} {})", pool.show(param), pool.show_sort(pool.sort(param)));
    let params = function.params.iter().map(show_param).join(" ");
    let keyword = if pool.calls(&[body], problem.unknowns[position].function) {
        "define-fun-rec"
    } else {
        "define-fun"
    };
    Ok((format!("({keyword} {name} ({params}) {} {text})", pool.show_sort(function.sort)), body, meaning))
}

/// `body` with each constant that has no decimal in SyGuS-IF's form, such as `(/ (- 1) 3)`.
pub(crate) fn with_fractions(pool: &mut Pool, logic: Logic, body: Term) -> Term {
    pool.rewrite(body, |pool, term, args| match pool.value(term) {
        Some(Value::Number(number)) if !number.is_integer() && number.to_decimal().is_none() => {
            let parts = [number.numerator(), number.denominator()].map(|part| {
                let sort = if logic.numeral_fractions { Sort::Int } else { Sort::Real };
                let part = pool.number(part, sort);
                if sort == Sort::Int { pool.app(Op::Coerce, &[part]) } else { part }
            });
            pool.app(Op::Divide, &parts)
        }
        _ => pool.with_args(term, args),
    })
}

/// The meaning of `body`, if the unknown at `position` may have it. If not, what is wrong with it,
/// as the end of a sentence. `earlier` has the meanings of the unknowns before it.
pub(crate) fn admit(
    pool: &mut Pool,
    spec: &Spec,
    position: usize,
    body: Term,
    reading: Reading,
    earlier: &[(Fun, Term)],
) -> Result<Term, String> {
    let unknown = &spec.unknowns[position];
    let params = pool.function(unknown.function).params.clone();
    if let Some(constant) = hidden_constant(pool, spec, unknown.function, body) {
        return Err(format!("reads {}, which a parameter of that name hides", excerpt(pool, constant)));
    }
    let meaning = pool.inline_all(&[body], earlier)[0];
    // A constant that the calls do not pass is read where the specification has it.
    let unpassed = spec.background.constants.iter().filter(|(constant, _)| !params.contains(constant));
    let meaning = pool.substitute(meaning, unpassed.copied());

    // What a grammar's own macros hold is its author's business.
    let visible = if unknown.grammar.is_some() { body } else { meaning };
    let quantified = pool.subterms(&[visible]).into_iter().rfind(|&term| pool.op(term).is_quantifier());
    if let Some(part) = quantified.filter(|_| !spec.logic.is_horn) {
        let part = spec.background.as_declared(pool, part);
        return Err(format!("has a quantifier: {}", excerpt(pool, part)));
    }
    let universals = spec.background.constants.iter().map(|&(_, variable)| variable);
    if let Some(part) =
        foreign(pool, meaning, unknown.function, &params.into_iter().chain(universals).collect())
    {
        return Err(format!("reads more than its parameters: {}", excerpt(pool, part)));
    }
    if let Some(grammar) = &unknown.grammar {
        if let Some((symbol, part)) = derive::fault(pool, grammar, body, reading) {
            return Err(format!(
                "is outside its grammar: {} does not derive {}",
                pool.show(symbol),
                excerpt(pool, part)
            ));
        }
        let is_recursive = pool.calls(&[meaning], unknown.function);
        return Ok(if is_recursive { tie(pool, unknown.function, meaning) } else { meaning });
    }
    let declared = spec.background.as_declared(pool, meaning);
    if let Some(part) = spec.logic_of(pool, position).fault(pool, declared) {
        return Err(format!(
            "is outside the logic, by its theories or by not being linear: {}",
            excerpt(pool, part)
        ));
    }
    Ok(meaning)
}

/// A background constant that `body` could not name if `function` had its parameters as declared. An answer
/// that renames them must gain nothing by it: a grammar would take the constant for the parameter.
fn hidden_constant(pool: &Pool, spec: &Spec, function: Fun, body: Term) -> Option<Term> {
    let params = &pool.function(spec.background.declared(function)).params;
    let is_hidden = |constant: Term| params.iter().any(|&param| pool.name(param) == pool.name(constant));
    let mut constants = spec.background.constants.iter().map(|&(constant, _)| constant);
    constants.find(|&constant| is_hidden(constant) && pool.mentions(body, constant))
}

/// A call in `meaning` of another function than its `own`, or a free variable that is not `readable`.
fn foreign(pool: &Pool, meaning: Term, own: Fun, readable: &FxHashSet<Term>) -> Option<Term> {
    let is_foreign = |&part: &Term| matches!(pool.op(part), Op::Call(callee) if callee != own);
    let call = pool.subterms(&[meaning]).into_iter().rfind(is_foreign);
    call.or_else(|| pool.free_variables(&[meaning]).into_iter().find(|variable| !readable.contains(variable)))
}
