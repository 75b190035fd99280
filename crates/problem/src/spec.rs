//! The specification: the constraints as one formula, and as the conjuncts that strategies work on.

use std::sync::Arc;

use alchemist_term::{Args, Fun, Junction, Op, Pool, Term, Value};
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::logic::is_integer_arithmetic;
use crate::{Background, Conditions, Logic, Shape, Unknown, recursion};

/// A value for each of [`Spec::variables`].
pub type Valuation = Arc<[Value]>;

/// A problem as its script states it: for all values of the variables, the assumptions imply the constraints.
#[expect(missing_docs, reason = "the fields are named above")]
pub struct Statement<'a> {
    pub logic: Logic,
    /// The operators whose names the script's own functions have taken.
    pub hidden: Vec<Op>,
    pub unknowns: &'a [Unknown],
    pub variables: &'a [Term],
    /// Those of the variables that an answer may read.
    pub constants: Vec<Term>,
    /// The uninterpreted functions that it may call.
    pub functions: Vec<Fun>,
    /// The recursive functions, with their bodies.
    pub recursive: &'a [(Fun, Term)],
    pub assumptions: &'a [Term],
    pub constraints: &'a [Term],
    pub conditions: Conditions,
}

/// What a solution must make valid. Its terms have no macro.
#[derive(Debug, Clone)]
pub struct Spec {
    /// What a body without a grammar may use.
    pub logic: Logic,
    /// The operators that it cannot name.
    pub hidden: Vec<Op>,
    /// What it may read besides its declared parameters.
    pub background: Background,
    /// The recursive functions that every body can call, and that read nothing but their parameters.
    pub helpers: Vec<Fun>,
    /// The functions to synthesise, in declaration order, each with the background that it reads as more parameters.
    pub unknowns: Vec<Unknown>,
    /// The universal variables that occur, with those of outermost `forall`s.
    pub variables: Vec<Term>,
    /// The assumptions imply the constraints.
    pub formula: Term,
    /// Formulas whose conjunction is `formula`, each with as few calls as splitting gives.
    pub conjuncts: Vec<Term>,
    /// For each conjunct, the position of its constraint, unless it is made of several.
    pub sources: Vec<Option<usize>>,
    /// What else a solution must meet.
    pub conditions: Conditions,
    /// What kind of problem this is.
    pub shape: Shape,
}

impl Spec {
    /// Expands and splits `statement`, whose terms are of `pool`, and classifies it.
    pub fn new(pool: &mut Pool, statement: Statement) -> Arc<Spec> {
        let Statement { mut logic, hidden, variables, assumptions, constraints, .. } = statement;
        let mut background = Background::new(pool, &statement.constants, &statement.functions);
        let mut unknowns = statement.unknowns.to_vec();
        let helpers = recursion::define(pool, statement.recursive, &unknowns);
        let expanded = pool.inline_all(&[assumptions, constraints].concat(), &[]);
        let expanded =
            if statement.recursive.is_empty() { expanded } else { recursion::fold(pool, &expanded) };
        let expanded = background.pass(pool, &mut unknowns, expanded);
        let (assumptions, constraints) = expanded.split_at(assumptions.len());
        let variables = variables.iter().copied().chain(background.constants.iter().map(|it| it.1)).collect();
        let mut opener = Opener { pool, variables, done: FxHashMap::default() };
        let assumptions = assumptions.iter().map(|&premise| opener.open(premise, false)).collect_vec();
        let constraints = constraints.iter().map(|&conclusion| opener.open(conclusion, true)).collect_vec();
        let mut variables = opener.variables;
        let mut formula = pool.and(constraints.iter().copied());
        if !assumptions.is_empty() {
            let premise = pool.and(assumptions);
            formula = pool.app(Op::Implies, &[premise, formula]);
        }
        let occurring: FxHashSet<Term> = pool.subterms(&[formula]).into_iter().collect();
        variables.retain(|variable| occurring.contains(variable));
        // Constraints that compute with a logic's numerals show that their author counts on arithmetic.
        logic.integers = logic.integers
            || logic.strings && occurring.iter().any(|&term| is_integer_arithmetic(pool, term));
        let (conjuncts, sources, conditions, shape) = Default::default();
        let mut spec = Spec {
            logic,
            hidden,
            background,
            helpers,
            unknowns,
            variables,
            formula,
            conjuncts,
            sources,
            conditions,
            shape,
        };
        // Shared subterms can be reached under exponentially many premises, so the splits are counted.
        (spec.conjuncts, spec.sources) =
            spec.split(pool, &constraints, 2 * occurring.len()).into_iter().unzip();
        spec.impose(pool, statement.conditions);
        spec.shape = Shape::of(pool, &spec);
        Arc::new(spec)
    }

    /// Other `constraints` in the same logic and background, whose symbols are already among their `variables`.
    pub fn restated(
        &self,
        pool: &mut Pool,
        unknowns: &[Unknown],
        variables: &[Term],
        recursive: &[(Fun, Term)],
        constraints: &[Term],
    ) -> Arc<Spec> {
        let statement = Statement {
            conditions: Conditions::default(),
            logic: self.logic,
            hidden: self.hidden.clone(),
            unknowns,
            variables,
            constants: Vec::new(),
            functions: Vec::new(),
            recursive,
            assumptions: &[],
            constraints,
        };
        let spec = Arc::into_inner(Spec::new(pool, statement)).expect("it is not yet shared");
        Arc::new(Spec {
            variables: variables.to_vec(),
            background: self.background.clone(),
            helpers: self.helpers.clone(),
            ..spec
        })
    }

    /// The functions of the unknowns.
    pub fn functions(&self) -> impl Iterator<Item = Fun> {
        self.unknowns.iter().map(|unknown| unknown.function)
    }

    /// The position of the unknown that `term` calls, if it is such a call.
    pub fn callee(&self, pool: &Pool, term: Term) -> Option<usize> {
        let Op::Call(function) = pool.op(term) else { return None };
        self.functions().position(|unknown| unknown == function)
    }

    /// The distinct calls of unknowns in `term`, inner ones first.
    pub fn calls(&self, pool: &Pool, term: Term) -> Vec<Term> {
        pool.subterms(&[term]).into_iter().filter(|&term| self.callee(pool, term).is_some()).collect()
    }

    /// Whether `formulas` call an unknown under a `lambda`, where the call has no one value.
    pub fn passes_unknowns(&self, pool: &Pool, formulas: &[Term]) -> bool {
        let mut lambdas = pool.subterms(formulas);
        lambdas.retain(|&term| matches!(pool.op(term), Op::Lambda(_)));
        pool.subterms(&lambdas).into_iter().any(|term| self.callee(pool, term).is_some())
    }

    /// The constant for each variable that `valuation` specifies.
    pub fn bindings(&self, pool: &mut Pool, valuation: &[Value]) -> Vec<(Term, Term)> {
        let specified = self.variables.iter().zip(valuation).filter(|(_, value)| value.is_specified());
        specified
            .map(|(&variable, value)| (variable, pool.constant(value.clone(), pool.sort(variable))))
            .collect()
    }

    /// Splits the formula at conjunctions, and under premises that call no unknown.
    fn split(
        &self,
        pool: &mut Pool,
        constraints: &[Term],
        mut splits_left: usize,
    ) -> IndexMap<Term, Option<usize>, FxBuildHasher> {
        let calling = pool.containing(&[self.formula], |term| self.callee(pool, term).is_some());
        let positions: FxHashMap<Term, usize> = constraints.iter().copied().zip(0..).collect();
        let always = pool.bool(true);
        let only = (constraints.len() == 1).then_some(0);
        let mut stack = vec![Goal { premise: always, formula: self.formula, truth: true, source: only }];
        let mut conjuncts = IndexMap::default();
        while let Some(mut goal) = stack.pop() {
            if goal.truth && goal.source.is_none() {
                goal.source = positions.get(&goal.formula).copied();
            }
            let junction = if splits_left > 0 { pool.split(goal.formula, goal.truth) } else { None };
            splits_left = splits_left.saturating_sub(usize::from(junction.is_some()));
            if let Some(Junction { is_conjunction, mut parts }) = junction {
                if is_conjunction {
                    stack.extend(parts.into_iter().rev().map(|(formula, truth)| Goal {
                        formula,
                        truth,
                        ..goal
                    }));
                    continue;
                }
                if let Ok(only) = parts.iter().positions(|(part, _)| calling.contains(part)).exactly_one() {
                    let (formula, truth) = parts.remove(only);
                    let failed: Args = parts.iter().map(|&(part, truth)| pool.signed(part, !truth)).collect();
                    let premise = pool.and([goal.premise].into_iter().chain(failed));
                    stack.push(Goal { premise, formula, truth, ..goal });
                    continue;
                }
            }
            let mut conjunct = pool.signed(goal.formula, goal.truth);
            if goal.premise != always {
                conjunct = pool.app(Op::Implies, &[goal.premise, conjunct]);
            }
            conjuncts.entry(conjunct).or_insert(goal.source);
        }
        conjuncts
    }
}

/// Where `premise` holds, `formula` must have the value `truth`.
#[derive(Clone, Copy)]
struct Goal {
    premise: Term,
    formula: Term,
    truth: bool,
    source: Option<usize>,
}

/// Turns the variables of quantifiers that act as outermost `forall`s into free ones.
struct Opener<'a> {
    pool: &'a mut Pool,
    variables: Vec<Term>,
    done: FxHashMap<(Term, bool), Term>,
}

impl Opener<'_> {
    /// `formula`, which must have the value `truth`, without such quantifiers.
    fn open(&mut self, formula: Term, truth: bool) -> Term {
        if let Some(&opened) = self.done.get(&(formula, truth)) {
            return opened;
        }
        let (op, args) = self.pool.parts(formula);
        let opened = if op == if truth { Op::Forall } else { Op::Exists } {
            let (bound, body) = args.split_at(args.len() - 1);
            // Two uses of one macro share their bound variables, which must now be told apart.
            let fresh = bound.iter().map(|&variable| self.pool.twin(variable)).collect_vec();
            self.variables.extend(&fresh);
            let body = self.pool.substitute(body[0], bound.iter().copied().zip(fresh));
            self.open(body, truth)
        } else if let Some(junction) = self.pool.split(formula, truth) {
            let args: Args = junction.parts.into_iter().map(|(arg, truth)| self.open(arg, truth)).collect();
            self.pool.with_args(formula, &args)
        } else {
            return formula;
        };
        self.done.insert((formula, truth), opened);
        opened
    }
}
