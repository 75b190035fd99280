//! What the specification says of one unknown at one point: a formula in its parameters and output.

mod compile;
mod compiled;
mod oracle;
mod outputs;

use alchemist_problem::Spec;
use alchemist_term::{Fun, Number, Op, Pool, Program, Sort, Term, Value};
use alchemist_verify::Instance;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

pub(crate) use compiled::Compiled;
pub(crate) use oracle::Oracle;

use crate::context::{Context, End, Work};
use crate::residual::Residual;

/// The work that Z3 gets for one question about a relation. Nearly all take a thousandth of it.
pub(crate) const QUESTION_WORK: Work = Work::millis(2_000);
/// A quantifier that takes longer to eliminate leaves a relation that is too large to learn from.
const ELIMINATION_WORK: Work = Work::millis(200);

/// Every solution satisfies it. It is exact where no constraint has two different calls.
pub(crate) struct Relation {
    function: Fun,
    pub params: Vec<Term>,
    /// A variable that stands for the function's value.
    pub output: Term,
    /// What holds at every point. It has no quantifier and no other variable.
    pub formula: Term,
    /// What else holds at the points that the specification names outright.
    pub examples: IndexMap<Vec<Number>, Vec<Term>, FxBuildHasher>,
    /// Each call, with the positions of the conjuncts that constrain it.
    sites: Vec<(Site, Vec<usize>)>,
    /// The arguments of the calls that are not examples, end to end.
    arguments: Vec<Term>,
}

enum Site {
    /// A call at this point.
    Example(Vec<Number>),
    /// A call whose arguments determine these variables, as terms over the parameters.
    General(Vec<(Term, Term)>),
}

/// What `function` reads or gives that is neither a number nor a truth value, in the script's words.
fn beyond_arithmetic(cx: &Context, function: Fun) -> Option<String> {
    let Context { pool, spec, .. } = cx;
    let is_foreign = |sort: Sort| sort != Sort::Bool && !sort.is_numeric();
    let declared = pool.function(spec.background.declared(function));
    let mut sorts = declared.params.iter().map(|&param| pool.sort(param)).chain([declared.sort]);
    if let Some(sort) = sorts.find(|&sort| is_foreign(sort)) {
        return Some(format!("the sort {} of {}", pool.show_sort(sort), declared.name));
    }
    let &symbol = pool.function(function).params.iter().find(|&&param| is_foreign(pool.sort(param)))?;
    Some(match spec.background.tabulated(symbol) {
        Some(_) => format!("the uninterpreted function {}", pool.show(symbol)),
        None => format!("the sort {} of {}", pool.show_sort(pool.sort(symbol)), pool.show(symbol)),
    })
}

impl Relation {
    pub fn new(cx: &mut Context, residual: &Residual, function: Fun) -> Result<Relation, End> {
        let signature = cx.pool.function(function).clone();
        if let Some(construct) = beyond_arithmetic(cx, function) {
            return Err(End::Unsuited(construct));
        }
        let output = cx.pool.variable("output", signature.sort);
        let (examples, sites, arguments) = Default::default();
        let mut relation = Relation {
            function,
            params: signature.params,
            output,
            formula: output,
            examples,
            sites,
            arguments,
        };
        let mut general = Vec::new();
        for (call, conjuncts) in group(&cx.pool, &cx.spec, residual, function) {
            let (_, args) = cx.pool.parts(call);
            let formula = cx.pool.and(conjuncts.iter().map(|&conjunct| residual.conjuncts[conjunct]));
            let formula = cx.pool.substitute(formula, [(call, output)]);
            let value = |&arg: &Term| cx.pool.literal(arg).unwrap_or_else(|| cx.pool.evaluate(arg));
            let site = match coordinates(&args.iter().map(value).collect_vec()) {
                Some(point) if !point.is_empty() => {
                    let formula = relation.close(cx, formula)?;
                    relation.examples.entry(point.clone()).or_default().push(formula);
                    Site::Example(point)
                }
                _ => {
                    let (formula, bindings) = relation.over_params(cx, formula, &args);
                    general.push(relation.close(cx, formula)?);
                    Site::General(bindings)
                }
            };
            relation.sites.push((site, conjuncts));
        }
        relation.formula = cx.pool.and(general);
        Ok(relation)
    }

    /// The relation with what each conjunct of two calls adds: that the other call can have a value
    /// that the relation allows there. So a symmetric function is settled by half of its values.
    /// `None` if there is no such conjunct.
    pub fn unfolded(mut self, cx: &mut Context, residual: &Residual) -> Option<Relation> {
        let mut parts = vec![self.formula];
        for &conjunct in &residual.conjuncts {
            let [first, second] = cx.spec.calls(&cx.pool, conjunct)[..] else { continue };
            let is_own = |call| cx.pool.op(call) == Op::Call(self.function);
            if !is_own(first) || !is_own(second) || cx.pool.mentions(second, first) {
                continue;
            }
            for [call, other] in [[first, second], [second, first]] {
                let elsewhere =
                    self.params.iter().copied().zip(cx.pool.parts(other).1).chain([(self.output, other)]);
                let here = cx.pool.substitute(conjunct, [(call, self.output)]);
                let there = cx.pool.substitute(self.formula, elsewhere);
                let both = cx.pool.and([here, there]);
                let (formula, _) = self.over_params(cx, both, &cx.pool.parts(call).1);
                parts.push(self.close(cx, formula).ok()?);
            }
        }
        let has_grown = parts.len() > 1;
        self.formula = cx.pool.and(parts);
        has_grown.then_some(self)
    }

    /// The points at which the function is called under `valuation`.
    pub fn points(&self, cx: &Context, valuation: &[Value]) -> Vec<Vec<Number>> {
        let mut program = Program::new(&cx.pool, &cx.spec.variables, &self.arguments);
        program.run(valuation.iter().cloned());
        let values = program.outputs().cloned().collect_vec();
        match self.params.len() {
            0 => vec![Vec::new()],
            arity => values.chunks(arity).filter_map(coordinates).unique().collect(),
        }
    }

    /// Each parameter with its value at `inputs`.
    fn bindings(&self, pool: &mut Pool, inputs: &[Number]) -> Vec<(Term, Term)> {
        let bind = |(&param, input)| (param, pool.constant(value(input, pool.sort(param)), pool.sort(param)));
        self.params.iter().zip(inputs).map(bind).collect()
    }

    /// The instances of the specification that constrain the output at `inputs`.
    pub fn instances(&self, pool: &mut Pool, inputs: &[Number]) -> Vec<Instance> {
        let values = self.bindings(pool, inputs);
        let mut instances = Vec::new();
        for (site, conjuncts) in &self.sites {
            let at_inputs =
                |&(variable, term): &(Term, Term)| (variable, pool.substitute(term, values.clone()));
            let bindings = match site {
                Site::Example(point) if point != inputs => continue,
                Site::Example(_) => Vec::new(),
                Site::General(solved) => solved.iter().map(at_inputs).collect(),
            };
            instances
                .extend(conjuncts.iter().map(|&conjunct| Instance { conjunct, bindings: bindings.clone() }));
        }
        instances
    }

    /// Notes a call on `args`. Gives `formula` where the parameters equal those, with the variables that
    /// this determines put in, and those variables.
    fn over_params(&mut self, cx: &mut Context, formula: Term, args: &[Term]) -> (Term, Vec<(Term, Term)>) {
        let pool = &mut cx.pool;
        self.arguments.extend(args);
        let mut solved = IndexMap::<Term, Term, FxBuildHasher>::default();
        let mut others = Vec::new();
        for (&param, &arg) in self.params.iter().zip(args) {
            if pool.is_variable(arg) && !solved.contains_key(&arg) {
                solved.insert(arg, param);
            } else {
                others.push((arg, param));
            }
        }
        let compound = others.iter().copied().filter(|&(arg, _)| !pool.args(arg).is_empty()).collect_vec();
        let mut formula = pool.substitute(formula, compound);
        for (arg, param) in others {
            let arg = pool.substitute(arg, solved.clone());
            let equation = pool.app(Op::Eq, &[param, arg]);
            let Some((variable, term)) = pool.isolate(equation, |term| cx.spec.variables.contains(&term))
            else {
                formula = pool.app(Op::Implies, &[equation, formula]);
                continue;
            };
            for earlier in solved.values_mut() {
                *earlier = pool.substitute(*earlier, [(variable, term)]);
            }
            solved.insert(variable, term);
        }
        (pool.substitute(formula, solved.clone()), solved.into_iter().collect())
    }

    /// The formula in the parameters and the output alone which says that, for all values of the other
    /// variables, the other unknowns can have values that satisfy `formula`.
    fn close(&self, cx: &mut Context, formula: Term) -> Result<Term, End> {
        let pool = &mut cx.pool;
        let is_foreign = |&term: &Term| match pool.op(term) {
            Op::Var(_) => term != self.output && !self.params.contains(&term),
            op => matches!(op, Op::Call(_)),
        };
        if !pool.subterms(&[formula]).iter().any(is_foreign) {
            return Ok(formula);
        }
        let calls = cx.spec.calls(pool, formula);
        let results = calls.iter().map(|&call| pool.variable("result", pool.sort(call))).collect_vec();
        let formula = pool.substitute(formula, calls.into_iter().zip(results.iter().copied()));
        let present: FxHashSet<Term> = pool.subterms(&[formula]).into_iter().collect();
        let hidden =
            cx.spec.variables.iter().copied().filter(|variable| present.contains(variable)).collect_vec();
        let inner = pool.quantify(Op::Exists, &results, formula);
        let closed = pool.quantify(Op::Forall, &hidden, inner);
        let eliminated = cx.smt().eliminate(&mut cx.pool, closed, ELIMINATION_WORK.z3());
        eliminated.ok_or_else(|| {
            End::unsuited("quantifiers, or variables that are not arguments, in these constraints")
        })
    }
}

/// Numbers for `values`, with 0 and 1 for truth values, if all are specified.
pub(crate) fn coordinates<'a>(values: impl IntoIterator<Item = &'a Value>) -> Option<Vec<Number>> {
    values.into_iter().map(coordinate).collect()
}

fn coordinate(value: &Value) -> Option<Number> {
    value.as_number().cloned().or(value.as_bool().map(|truth| i64::from(truth).into()))
}

/// The value of `sort` that `coordinate` stands for.
pub(crate) fn value(coordinate: &Number, sort: Sort) -> Value {
    if sort == Sort::Bool { coordinate.is_positive().into() } else { coordinate.clone().into() }
}

/// Each call of `function` that is its only one in some conjuncts, with those conjuncts and the ones
/// that bear on it through calls of other unknowns.
fn group(
    pool: &Pool,
    spec: &Spec,
    residual: &Residual,
    function: Fun,
) -> IndexMap<Term, Vec<usize>, FxBuildHasher> {
    let calls = residual.conjuncts.iter().map(|&conjunct| spec.calls(pool, conjunct)).collect_vec();
    let mut groups = IndexMap::<Term, Vec<usize>, _>::default();
    let mut others = Vec::new();
    for (conjunct, calls) in calls.iter().enumerate() {
        match calls.iter().filter(|&&call| pool.op(call) == Op::Call(function)).at_most_one() {
            Ok(Some(&call)) if calls.len() == 1 || spec.calls(pool, call).len() == 1 => {
                groups.entry(call).or_default().push(conjunct);
            }
            Ok(None) if !calls.is_empty() => others.push(conjunct),
            _ => {}
        }
    }
    if others.is_empty() {
        return groups;
    }
    for conjuncts in groups.values_mut() {
        let mut reached: FxHashSet<Term> =
            conjuncts.iter().flat_map(|&conjunct| &calls[conjunct]).copied().collect();
        let mut rest = others.clone();
        while let Some(next) =
            rest.iter().position(|&other| calls[other].iter().any(|call| reached.contains(call)))
        {
            reached.extend(&calls[rest[next]]);
            conjuncts.push(rest.remove(next));
        }
    }
    groups
}
