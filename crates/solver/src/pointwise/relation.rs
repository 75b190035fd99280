//! What the specification says of one unknown at one point: a formula in its parameters and output.

use alchemist_term::{Fun, Linear, Number, Op, Pool, Program, Sort, Term, Value};
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::remainder::Remainder;
use crate::spec::Spec;
use crate::verify::{Argument, Instance, Witness};
use crate::workspace::{Fuel, Workspace};

/// The work that Z3 gets for one question about a relation.
pub(super) const Z3_WORK: Fuel = 20_000_000;

/// Every solution satisfies it. It is exact where no constraint has two different calls.
pub(crate) struct Relation {
    pub params: Vec<Term>,
    /// A variable that stands for the function's value.
    pub output: Term,
    /// What holds at every point. It has no quantifier and no other variable.
    pub formula: Term,
    /// What else holds at the points that the specification names outright, as examples do.
    pub pinned: IndexMap<Vec<Number>, Vec<Term>, FxBuildHasher>,
    sites: Vec<Site>,
    /// The arguments of the calls that are not pinned, end to end.
    arguments: Vec<Term>,
}

/// One call, with the conjuncts that constrain it.
struct Site {
    conjuncts: Vec<usize>,
    /// The point that it is pinned to, or else the variables that its arguments determine.
    place: Result<Vec<Number>, Vec<(Term, Term)>>,
}

impl Relation {
    pub fn new(work: &mut Workspace, remainder: &Remainder, function: Fun) -> Result<Relation, String> {
        let signature = work.problem.pool.function(function).clone();
        let (params, pool) = (signature.params, &mut work.problem.pool);
        let mut sorts = params.iter().map(|&param| pool.sort(param)).chain([signature.sort]);
        if let Some(sort) = sorts.find(|&sort| sort != Sort::Bool && !sort.is_numeric()) {
            return Err(format!(
                "the sort {} of {} is outside arithmetic",
                pool.show_sort(sort),
                signature.name
            ));
        }
        let output = pool.variable("output", signature.sort);
        let (mut general, mut pinned, mut sites, mut arguments) =
            (Vec::new(), IndexMap::default(), Vec::new(), Vec::new());
        for (call, conjuncts) in group(pool, &work.spec, remainder, function) {
            let pool = &mut work.problem.pool;
            let (_, args) = pool.parts(call);
            let formula = pool.and(conjuncts.iter().map(|&conjunct| remainder.conjuncts[conjunct]));
            let formula = pool.substitute(formula, [(call, output)]);
            let values =
                args.iter().map(|&arg| pool.literal(arg).unwrap_or_else(|| pool.evaluate(arg))).collect_vec();
            let (formula, place) = match coordinates(&values).filter(|_| !params.is_empty()) {
                Some(point) => (formula, Ok(point)),
                None => {
                    arguments.extend(&args);
                    let (formula, bindings) = over_params(pool, &work.spec, formula, &params, &args);
                    (formula, Err(bindings))
                }
            };
            let formula = close(work, formula, &params, output)?;
            match &place {
                Ok(point) => pinned.entry(point.clone()).or_insert_with(Vec::new).push(formula),
                Err(_) => general.push(formula),
            }
            sites.push(Site { conjuncts, place });
        }
        let pool = &mut work.problem.pool;

        Ok(Relation { params, output, formula: pool.and(general), pinned, sites, arguments })
    }

    /// The relation with what each conjunct of two calls adds: that the other call can have a value
    /// that the relation allows there. So a symmetric function is settled by half of its values.
    /// `None` if there is no such conjunct.
    pub fn unfolded(
        mut self,
        work: &mut Workspace,
        remainder: &Remainder,
        function: Fun,
    ) -> Option<Relation> {
        let mut parts = vec![self.formula];
        for &conjunct in &remainder.conjuncts {
            let pool = &work.problem.pool;
            let &[first, second] = &work.spec.calls(pool, conjunct)[..] else { continue };
            if [first, second]
                .iter()
                .any(|&call| pool.op(call) != Op::Call(function) || work.spec.calls(pool, call).len() > 1)
            {
                continue;
            }
            for [call, other] in [[first, second], [second, first]] {
                let pool = &mut work.problem.pool;
                let ((_, args), (_, elsewhere)) = (pool.parts(call), pool.parts(other));
                let there = self.params.iter().copied().zip(elsewhere).chain([(self.output, other)]);
                let both =
                    [pool.substitute(conjunct, [(call, self.output)]), pool.substitute(self.formula, there)];
                let formula = pool.and(both);
                let (formula, _) = over_params(pool, &work.spec, formula, &self.params, &args);
                parts.push(close(work, formula, &self.params, self.output).ok()?);
                self.arguments.extend(args);
            }
        }
        let has_grown = parts.len() > 1;
        self.formula = work.problem.pool.and(parts);
        has_grown.then_some(self)
    }

    /// The points at which the function is called under `valuation`.
    pub fn points(&self, work: &Workspace, valuation: &[Value]) -> Vec<Vec<Number>> {
        let mut program = Program::new(&work.problem.pool, &work.spec.variables, &self.arguments);
        program.run(valuation.iter().cloned());
        let values = program.outputs().cloned().collect_vec();
        match self.params.len() {
            0 => vec![Vec::new()],
            arity => values.chunks(arity).filter_map(coordinates).unique().collect(),
        }
    }

    /// Each parameter with its value at `inputs`.
    pub fn bindings(&self, pool: &mut Pool, inputs: &[Number]) -> Vec<(Term, Term)> {
        let bind = |(&param, input)| (param, pool.constant(value(input, pool.sort(param)), pool.sort(param)));
        self.params.iter().zip(inputs).map(bind).collect()
    }

    /// The claim that no output is right at `inputs`.
    pub fn witness(&self, work: &mut Workspace, inputs: &[Number]) -> Witness {
        let pool = &mut work.problem.pool;
        let (values, mut instances) = (self.bindings(pool, inputs), Vec::new());
        for site in &self.sites {
            let bindings = match &site.place {
                Ok(point) if point != inputs => continue,
                Ok(_) => Vec::new(),
                Err(solved) => solved
                    .iter()
                    .map(|&(variable, term)| (variable, pool.substitute(term, values.clone())))
                    .collect(),
            };
            instances.extend(
                site.conjuncts.iter().map(|&conjunct| Instance { conjunct, bindings: bindings.clone() }),
            );
        }
        Witness { instances, inputs: crate::refute::describe(pool, &values), argument: Argument::Outputs }
    }
}

/// Numbers for `values`, with 0 and 1 for truth values, if all are specified.
pub(crate) fn coordinates<'a>(values: impl IntoIterator<Item = &'a Value>) -> Option<Vec<Number>> {
    values.into_iter().map(coordinate).collect()
}

pub(super) fn coordinate(value: &Value) -> Option<Number> {
    value.as_number().cloned().or(value.as_bool().map(|truth| i64::from(truth).into()))
}

/// The value of `sort` that `coordinate` stands for.
pub(super) fn value(coordinate: &Number, sort: Sort) -> Value {
    if sort == Sort::Bool { coordinate.is_positive().into() } else { coordinate.clone().into() }
}

/// Each call of `function` that is its only one in some conjuncts, with those conjuncts and the ones
/// that bear on it through calls of other unknowns.
fn group(
    pool: &Pool,
    spec: &Spec,
    remainder: &Remainder,
    function: Fun,
) -> IndexMap<Term, Vec<usize>, FxBuildHasher> {
    let is_own = |call: &&Term| pool.op(**call) == Op::Call(function);
    let calls = remainder.conjuncts.iter().map(|&conjunct| spec.calls(pool, conjunct)).collect_vec();
    let mut groups = IndexMap::<Term, Vec<usize>, _>::default();
    for (conjunct, calls) in calls.iter().enumerate() {
        if let Ok(&call) = calls.iter().filter(is_own).exactly_one()
            && (calls.len() == 1 || spec.calls(pool, call).len() == 1)
        {
            groups.entry(call).or_default().push(conjunct);
        }
    }
    let others = calls
        .iter()
        .positions(|calls| !calls.is_empty() && !calls.iter().any(|call| is_own(&call)))
        .collect_vec();
    for conjuncts in groups.values_mut().filter(|_| !others.is_empty()) {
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

/// `formula` where the parameters equal `args`, with the variables that this determines put in.
fn over_params(
    pool: &mut Pool,
    spec: &Spec,
    formula: Term,
    params: &[Term],
    args: &[Term],
) -> (Term, Vec<(Term, Term)>) {
    let mut solved = IndexMap::<Term, Term, FxBuildHasher>::default();
    let mut rest = Vec::new();
    for (&param, &arg) in params.iter().zip(args) {
        match pool.is_variable(arg) && !solved.contains_key(&arg) {
            true => _ = solved.insert(arg, param),
            false => rest.push((param, arg)),
        }
    }
    let compound =
        rest.iter().filter(|(_, arg)| !pool.args(*arg).is_empty()).map(|&(param, arg)| (arg, param));
    let mut formula = pool.substitute(formula, compound.collect_vec());
    for (param, arg) in rest {
        let arg = pool.substitute(arg, solved.clone());
        let equation = pool.sort(arg).is_numeric().then(|| &pool.linear(arg) - &Linear::variable(param));
        match equation.and_then(|equation| isolate(pool, &equation, |term| spec.variables.contains(&term))) {
            Some((variable, term)) => {
                solved
                    .values_mut()
                    .for_each(|earlier| *earlier = pool.substitute(*earlier, [(variable, term)]));
                solved.insert(variable, term);
            }
            None => {
                let premise = pool.app(Op::Eq, &[param, arg]);
                formula = pool.app(Op::Implies, &[premise, formula]);
            }
        }
    }
    (pool.substitute(formula, solved.clone()), solved.into_iter().collect())
}

/// A `wanted` variable of `equation = 0` and a term of its sort, without it, that it must equal.
pub(crate) fn isolate(
    pool: &mut Pool,
    equation: &Linear<Term>,
    wanted: impl Fn(Term) -> bool,
) -> Option<(Term, Term)> {
    equation.terms().iter().rev().filter(|(variable, _)| wanted(*variable)).find_map(|&(variable, _)| {
        let (form, sort) = (equation.solve_for(variable)?, pool.sort(variable));
        let term = (sort == Sort::Real || pool.is_integral(&form)).then(|| pool.sum(&form, sort))?;
        (!pool.subterms(&[term]).contains(&variable)).then_some((variable, term))
    })
}

/// The formula in `params` and `output` alone which says that, for all values of the other variables,
/// the other unknowns can have values that satisfy `formula`.
fn close(work: &mut Workspace, formula: Term, params: &[Term], output: Term) -> Result<Term, String> {
    let pool = &mut work.problem.pool;
    let is_foreign = |&term: &Term| match pool.op(term) {
        Op::Var(_) => term != output && !params.contains(&term),
        op => matches!(op, Op::Call(_)),
    };
    if !pool.subterms(&[formula]).iter().any(is_foreign) {
        return Ok(formula);
    }
    let calls = work.spec.calls(pool, formula);
    let results = calls.iter().map(|&call| pool.variable("result", pool.sort(call))).collect_vec();
    let formula = pool.substitute(formula, calls.into_iter().zip(results.iter().copied()));
    let present: FxHashSet<Term> = pool.subterms(&[formula]).into_iter().collect();
    let hidden =
        work.spec.variables.iter().copied().filter(|variable| present.contains(variable)).collect_vec();
    let inner = pool.quantify(Op::Exists, &results, formula);
    let closed = pool.quantify(Op::Forall, &hidden, inner);
    let eliminated = work.smt().eliminate(&mut work.problem.pool, closed, Z3_WORK / 10);
    eliminated.ok_or_else(|| "could not eliminate the variables that are not arguments".to_owned())
}
