//! Brings terms into linear arithmetic, or says why they are outside it.

use alchemist_term::{Op, Pool, Sort, Term};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// The longest chain of inputs that are fixed by earlier inputs. Each link takes a pass over the rules.
const MOST_PASSES: usize = 16;
/// Larger terms are not quoted.
const MOST_SYMBOLS: usize = 25;

/// The constants that the rules fix, with their values. A product with one is linear.
#[derive(Debug, Clone, Default)]
pub struct Inputs(FxHashMap<Term, Term>);

impl Inputs {
    pub fn fixed_by(pool: &mut Pool, rules: &[Term]) -> Inputs {
        let mut inputs = Inputs::default();
        for _ in 0..MOST_PASSES {
            let (count, rules) = (inputs.0.len(), inputs.simplify(pool, rules));
            let conjuncts = pool.flatten(Op::And, &rules);
            inputs.0.extend(conjuncts.into_iter().filter_map(|conjunct| fixing(pool, conjunct)));
            if inputs.0.len() == count {
                break;
            }
        }
        inputs
    }

    /// `terms` in normal form, with the values put in.
    pub fn simplify(&self, pool: &mut Pool, terms: &[Term]) -> Vec<Term> {
        pool.rewrite_all(terms, |pool, term, args| match args {
            [] => self.0.get(&term).copied().unwrap_or(term),
            _ => pool.simple_app(pool.op(term), args),
        })
    }

    /// Rules that say no more than what the values are.
    pub fn equations(&self, pool: &mut Pool) -> Vec<Term> {
        self.0.iter().sorted().map(|(&input, &value)| pool.simple_app(Op::Eq, &[input, value])).collect()
    }
}

/// The variable that `formula` fixes, and its value.
fn fixing(pool: &mut Pool, formula: Term) -> Option<(Term, Term)> {
    let variables = pool.subterms(&[formula]).into_iter().filter(|&term| pool.is_variable(term));
    let variable = variables.exactly_one().ok()?;
    pool.isolate(formula, |term| term == variable).filter(|&(_, value)| pool.value(value).is_some())
}

/// Which of the simplified `terms` is outside linear arithmetic, and why.
pub fn fault(pool: &Pool, terms: &[Term]) -> Option<(usize, String)> {
    let (culprit, cause) =
        pool.subterms(terms).into_iter().find_map(|term| Some((term, cause(pool, term)?)))?;
    let spoilt = pool.containing(terms, |term| term == culprit);
    let position = terms.iter().position(|term| spoilt.contains(term))?;
    let is_short = pool.size(culprit) <= MOST_SYMBOLS;
    let quoted = if is_short { format!("`{}`", pool.show(culprit)) } else { "a term here".to_owned() };
    Some((position, format!("{quoted} {cause}")))
}

fn cause(pool: &Pool, term: Term) -> Option<&'static str> {
    let (sort, args) = (pool.sort(term), pool.args(term));
    let constant = |&arg: &Term| pool.linear(arg).as_constant().cloned();
    match pool.op(term) {
        _ if sort != Sort::Bool && !sort.is_numeric() => Some("is not of sort Bool, Int or Real"),
        Op::Forall | Op::Exists => Some("has a quantifier, which is not supported"),
        Op::Mul if args.iter().filter(|arg| constant(arg).is_none()).count() > 1 => {
            Some("is non-linear: it multiplies two terms that the rules do not fix")
        }
        Op::Divide | Op::Div | Op::Mod => args[1..].iter().find_map(|divisor| match constant(divisor) {
            Some(divisor) => divisor.is_zero().then_some("divides by zero"),
            None => Some("is non-linear: it divides by a term that the rules do not fix"),
        }),
        Op::Const(_) | Op::Var(_) | Op::Not | Op::And | Op::Or | Op::Xor | Op::Ite => None,
        Op::Eq | Op::Le | Op::Lt | Op::Ge | Op::Gt | Op::IsInt => None,
        Op::Add | Op::Sub | Op::Mul | Op::Abs | Op::ToReal | Op::Coerce | Op::ToInt => None,
        _ => Some("is not linear arithmetic"),
    }
}
