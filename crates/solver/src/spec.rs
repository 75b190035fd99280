//! The problem's constraints as one formula, and as the conjuncts that strategies work on.

use alchemist_parser::Problem;
use alchemist_term::{Args, Fun, Op, Pool, Program, Term, Value};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// A value for each of [`Spec::variables`].
pub(crate) type Valuation = Vec<Value>;

/// What a solution must make valid.
pub(crate) struct Spec {
    /// The functions to synthesise, in declaration order.
    pub unknowns: Vec<Fun>,
    /// The universal variables that occur, with those of outermost `forall`s.
    pub variables: Vec<Term>,
    /// The assumptions imply the constraints. It has no macro.
    pub formula: Term,
    /// Formulas whose conjunction is `formula`, each with as few calls as splitting gives.
    pub conjuncts: Vec<Term>,
    program: Program,
}

impl Spec {
    pub fn new(problem: &mut Problem) -> Spec {
        let pool = &mut problem.pool;
        let unknowns: Vec<Fun> = problem.unknowns.iter().map(|unknown| unknown.function).collect();
        let mut formula = pool.and(problem.constraints.iter().copied());
        if !problem.assumptions.is_empty() {
            let premise = pool.and(problem.assumptions.iter().copied());
            formula = pool.app(Op::Implies, &[premise, formula]);
        }
        let formula = pool.inline(formula);
        let mut opener = Opener { pool, variables: problem.variables.clone(), done: FxHashMap::default() };
        let formula = opener.open(formula, true);
        let mut variables = opener.variables;
        let occurring: FxHashSet<Term> = pool.subterms(&[formula]).into_iter().collect();
        variables.retain(|variable| occurring.contains(variable));
        let conjuncts = split(pool, formula, &unknowns, occurring.len());
        Spec { program: Program::new(pool, &variables, &[formula]), unknowns, variables, formula, conjuncts }
    }

    /// The distinct calls of unknowns in `term`, inner ones first.
    pub fn calls(&self, pool: &Pool, term: Term) -> Vec<Term> {
        pool.subterms(&[term]).into_iter().filter(|&term| is_call(pool, term, &self.unknowns)).collect()
    }

    /// The formula's value at `valuation`, with a program over its parameters for each unknown.
    pub fn evaluate(&mut self, bodies: &mut [Program], valuation: &[Value]) -> Option<bool> {
        let call =
            |function, args: &[Value]| match self.unknowns.iter().position(|&unknown| unknown == function) {
                Some(position) => bodies[position].run(args.iter().cloned()).clone(),
                None => Value::Unspecified,
            };
        self.program.run_with(valuation.iter().cloned(), call).as_bool()
    }

    /// The constant for each variable that `valuation` specifies.
    pub fn bindings(&self, pool: &mut Pool, valuation: &[Value]) -> Vec<(Term, Term)> {
        let specified = self.variables.iter().zip(valuation).filter(|(_, value)| value.is_specified());
        specified
            .map(|(&variable, value)| (variable, pool.constant(value.clone(), pool.sort(variable))))
            .collect()
    }
}

fn is_call(pool: &Pool, term: Term, unknowns: &[Fun]) -> bool {
    matches!(pool.op(term), Op::Call(function) if unknowns.contains(&function))
}

/// The arguments of a connective with their polarities, given its own; none for any other term.
pub(crate) fn polarised(pool: &Pool, formula: Term, positive: bool) -> Vec<(Term, bool)> {
    let args = pool.args(formula);
    let negated = match pool.op(formula) {
        Op::And | Op::Or => 0,
        Op::Not => 1,
        Op::Implies => args.len() - 1,
        _ => return Vec::new(),
    };
    args.iter().enumerate().map(|(position, &arg)| (arg, positive != (position < negated))).collect()
}

/// Turns the variables of quantifiers that act as outermost `forall`s into free ones.
struct Opener<'a> {
    pool: &'a mut Pool,
    variables: Vec<Term>,
    done: FxHashMap<(Term, bool), Term>,
}

impl Opener<'_> {
    fn open(&mut self, formula: Term, positive: bool) -> Term {
        let (op, args) = self.pool.parts(formula);
        let parts = polarised(self.pool, formula, positive);
        let is_universal = op == if positive { Op::Forall } else { Op::Exists };
        if parts.is_empty() && !is_universal {
            return formula;
        }
        if let Some(&opened) = self.done.get(&(formula, positive)) {
            return opened;
        }
        let opened = if let [bound @ .., body] = &args[..]
            && is_universal
        {
            // Two uses of one macro share their bound variables, which must now be told apart.
            let fresh: Vec<Term> = bound.iter().map(|&variable| self.pool.twin(variable)).collect();
            self.variables.extend(&fresh);
            let body = self.pool.substitute(*body, bound.iter().copied().zip(fresh));
            self.open(body, positive)
        } else {
            let args: Args = parts.into_iter().map(|(arg, positive)| self.open(arg, positive)).collect();
            self.pool.with_args(formula, &args)
        };
        self.done.insert((formula, positive), opened);
        opened
    }
}

/// Splits `formula` at conjunctions, and under premises that call no unknown.
fn split(pool: &mut Pool, formula: Term, unknowns: &[Fun], subterms: usize) -> Vec<Term> {
    let calling = pool.containing(&[formula], |term| is_call(pool, term, unknowns));
    let signed = |pool: &mut Pool, term, positive| if positive { term } else { pool.not(term) };
    let always = pool.bool(true);
    let mut conjuncts = IndexSet::<Term, FxBuildHasher>::default();
    let mut stack = vec![(always, formula, true)];
    // Shared subterms can be reached under exponentially many premises.
    let mut splits_left = 2 * subterms;
    while let Some((premise, goal, positive)) = stack.pop() {
        let (op, mut parts) = (pool.op(goal), polarised(pool, goal, positive));
        let is_conjunction = op == Op::Not || (op == Op::And) == positive;
        let with_calls = parts.iter().positions(|(part, _)| calling.contains(part)).exactly_one().ok();
        if splits_left > 0 && !parts.is_empty() && is_conjunction {
            stack.extend(parts.into_iter().rev().map(|(part, positive)| (premise, part, positive)));
        } else if let Some(position) = with_calls.filter(|_| splits_left > 0) {
            let (goal, positive) = parts.remove(position);
            let conditions: Args =
                parts.into_iter().map(|(part, positive)| signed(pool, part, !positive)).collect();
            stack.push((pool.and([premise].into_iter().chain(conditions)), goal, positive));
        } else {
            let goal = signed(pool, goal, positive);
            conjuncts.insert(if premise == always { goal } else { pool.app(Op::Implies, &[premise, goal]) });
            continue;
        }
        splits_left -= 1;
    }
    conjuncts.into_iter().collect()
}
