//! Horn structure, however the constraints are written.

use alchemist_term::{Args, Junction, Op, Pool, Sort, Term, Value};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::Spec;

/// Distributing one constraint into clauses is exponential, so it stops at this many.
const MOST_CLAUSES: usize = 256;

/// A predicate on some arguments.
#[derive(Debug, Clone, Copy)]
pub struct Call {
    /// Its position among the unknowns.
    pub predicate: usize,
    /// The call itself.
    pub term: Term,
}

/// A Horn clause: the body's calls and the constraint imply the head.
#[derive(Debug, Clone)]
pub struct Implication {
    /// The position of the conjunct that it follows from.
    pub conjunct: usize,
    /// A clause with none is a *fact*.
    pub body: Vec<Call>,
    /// It calls no unknown.
    pub constraint: Term,
    /// A clause with none is a *query*.
    pub head: Option<Call>,
}

/// Formulas, each with the truth that would satisfy the whole.
type Disjunction = Vec<(Term, bool)>;

pub(crate) fn clauses(pool: &mut Pool, spec: &Spec) -> Option<Vec<Implication>> {
    if spec.functions().any(|function| pool.function(function).sort != Sort::Bool) {
        return None;
    }
    let calling = pool.containing(&spec.conjuncts, |term| spec.callee(pool, term).is_some());
    let mut clauses = Vec::new();
    for (conjunct, &formula) in spec.conjuncts.iter().enumerate() {
        for disjunction in distribute(pool, formula, true, &calling)? {
            let mut body = Vec::new();
            let mut heads = Vec::new();
            let mut conditions = Args::new();
            for (term, truth) in disjunction.into_iter().unique() {
                match spec.callee(pool, term) {
                    _ if pool.args(term).iter().any(|arg| calling.contains(arg)) => return None,
                    Some(predicate) if truth => heads.push(Call { predicate, term }),
                    Some(predicate) => body.push(Call { predicate, term }),
                    None => conditions.push(pool.signed(term, !truth)),
                }
            }
            let head = heads.into_iter().at_most_one().ok()?;
            clauses.push(Implication { conjunct, body, constraint: pool.and(conditions), head });
        }
    }
    Some(clauses)
}

/// That `formula` has the value `truth`, in conjunctive normal form over calls and formulas without calls.
fn distribute(
    pool: &Pool,
    formula: Term,
    truth: bool,
    calling: &FxHashSet<Term>,
) -> Option<Vec<Disjunction>> {
    let groups: Vec<Disjunction> = match (pool.op(formula), pool.args(formula)) {
        (op, _) if !calling.contains(&formula) || matches!(op, Op::Call(_)) => {
            return Some(vec![vec![(formula, truth)]]);
        }
        (Op::Ite, &[test, then, otherwise]) => {
            vec![vec![(test, false), (then, truth)], vec![(test, true), (otherwise, truth)]]
        }
        (Op::Eq, &[left, right]) if pool.sort(left) == Sort::Bool => {
            vec![vec![(left, false), (right, truth)], vec![(left, true), (right, !truth)]]
        }
        _ => match pool.split(formula, truth)? {
            Junction { is_conjunction: true, parts } => parts.into_iter().map(|part| vec![part]).collect(),
            Junction { parts, .. } => vec![parts],
        },
    };
    let mut all = Vec::new();
    for group in groups {
        let mut product = vec![Disjunction::new()];
        for (part, truth) in group {
            let cases = distribute(pool, part, truth, calling)?;
            if all.len() + product.len() * cases.len() > MOST_CLAUSES {
                return None;
            }
            product = product.iter().cartesian_product(&cases).map(|(a, b)| [&a[..], b].concat()).collect();
        }
        all.extend(product);
    }
    Some(all)
}

impl Call {
    /// That the arguments at `positions` have those of `values`.
    pub fn is_at(
        &self,
        pool: &mut Pool,
        values: &[Value],
        positions: impl IntoIterator<Item = usize>,
    ) -> Term {
        let mut equations = Vec::new();
        for position in positions {
            let arg = pool.args(self.term)[position];
            let constant = pool.constant(values[position].clone(), pool.sort(arg));
            equations.push(pool.app(Op::Eq, &[arg, constant]));
        }
        pool.and(equations)
    }

    /// What `body`, over the predicate's parameters, says of these arguments.
    pub fn apply(&self, pool: &mut Pool, body: Term) -> Term {
        let (Op::Call(function), args) = pool.parts(self.term) else { unreachable!("a call calls") };
        pool.instantiate(function, body, &args)
    }
}
