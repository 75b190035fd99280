//! A recursive grammar as the search for a *step*: a function that is handed the results of its recursive
//! calls, as further parameters, and so does not recur.
//!
//! Where the constraints say what those results are, as a definition or a full set of examples does, they
//! are put in, and each point stands alone. That is how Escher works. Otherwise the step is run by a
//! recursive function. A call that would not descend gives junk, so a step must test before it uses one.

use alchemist_problem::{Grammar, NonTerminal, Spec, Unknown};
use alchemist_term::{Fun, Function, Op, Pool, Sort, Term, Value};
use fastrand::Rng;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::descents::{Descent, descents};
use super::{Plan, own_call};
use crate::sample::Sampler;

/// Each descent is one more leaf of the grammar. If the step has to be run, each also multiplies the time for that.
const MOST_KNOWN_DESCENTS: usize = 24;
const MOST_RUN_DESCENTS: usize = 3;
/// So many draws find two values of any sort that has two.
const DRAWS: usize = 16;

pub(super) fn plan(pool: &mut Pool, spec: &Spec) -> Option<Plan> {
    let is_recursive = |pool: &Pool, unknown: &Unknown| {
        pool.calls(&unknown.rules().collect_vec(), spec.background.declared(unknown.function))
    };
    if !spec.unknowns.iter().any(|unknown| is_recursive(pool, unknown)) {
        return None;
    }
    let mut plan = Plan {
        templates: Vec::new(),
        unknowns: Vec::new(),
        variables: spec.variables.iter().map(|&variable| (variable, variable)).collect(),
        stated_variables: spec.variables.clone(),
        constraints: Vec::new(),
        recursive: Vec::new(),
    };
    let mut steps = Vec::new();
    for (position, unknown) in spec.unknowns.iter().enumerate() {
        if is_recursive(pool, unknown) {
            let (step, unknown) = Step::new(pool, spec, unknown);
            plan.templates.push(step.call(pool, &step.params, &step.written));
            plan.unknowns.push((unknown, position));
            steps.push(step);
        } else {
            plan.templates.push(own_call(pool, unknown.function));
            plan.unknowns.push((unknown.clone(), position));
        }
    }
    // With two kinds of junk, no step can use it and be right by chance.
    let copies = [0, 1].map(|copy| {
        let runs = steps.iter().map(|step| step.run(pool, copy, &mut plan.recursive)).collect_vec();
        pool.rewrite_all(&spec.conjuncts, |pool, term, args| {
            match steps.iter().position(|step| pool.op(term) == Op::Call(step.stated)) {
                Some(at) => steps[at].at(pool, args, copy, runs[at]),
                None => pool.with_args(term, args),
            }
        })
    });
    plan.constraints =
        copies[0].iter().zip(&copies[1]).map(|(&first, &second)| pool.and([first, second])).collect();
    Some(plan)
}

struct Step {
    stated: Fun,
    params: Vec<Term>,
    /// It has those parameters, and one for each descent.
    function: Fun,
    descents: Vec<Descent>,
    /// Their calls as the grammar has them.
    written: Vec<Term>,
    junk: Option<[Term; 2]>,
    /// What the constraints say of the results of all descents, if they say enough.
    known: Option<Known>,
}

impl Step {
    fn new(pool: &mut Pool, spec: &Spec, unknown: &Unknown) -> (Step, Unknown) {
        let stated = pool.function(unknown.function).clone();
        let own = spec.background.declared(unknown.function);
        let (mut grammar, aliases) = with_call_symbols(pool, unknown, own);
        let count = aliases.len();
        let all = descents(pool, &grammar, count, &stated.params, spec.formula);

        let known = Known::of(pool, spec, unknown.function);
        let mut descents = all.clone();
        descents.retain(|descent| known.covers(pool, spec, unknown.function, descent));
        descents.truncate(MOST_KNOWN_DESCENTS);
        // If not even the likeliest is known, those that are will hardly do.
        let known = (descents.first().map(|it| it.call) == all.first().map(|it| it.call)).then_some(known);
        if known.is_none() {
            descents = all.iter().copied().min_set_by_key(|descent| descent.rank(pool, &stated.params));
            descents.truncate(MOST_RUN_DESCENTS);
        }

        let first_call = grammar.symbols.len() - count;
        grammar.symbols[first_call..].iter_mut().for_each(|symbol| symbol.rules.clear());
        let mut params = stated.params.clone();
        let mut written = Vec::new();
        for descent in &descents {
            let names = aliases[descent.symbol - first_call].iter().map(|&(name, part)| (part, name));
            written.push(pool.substitute(descent.call, names));
            let name = pool.show(descent.call).to_string();
            params.push(pool.variable(&name, stated.sort));
            grammar.symbols[descent.symbol].rules.extend(params.last());
        }
        // `(<= n 0)` and `(= n 0)` look alike from 0 up. The first rule is kept, and only an order ends all recursions.
        for symbol in &mut grammar.symbols {
            symbol.rules.sort_by_key(|&rule| pool.op(rule) == Op::Eq);
        }
        let function = pool.declare(Function { params, ..stated.clone() });
        let junk = junk(pool, stated.sort, spec.formula);
        let step = Step {
            stated: unknown.function,
            params: stated.params,
            function,
            descents,
            written,
            junk,
            known,
        };
        (step, Unknown { function, grammar: Some(grammar) })
    }

    fn call(&self, pool: &mut Pool, args: &[Term], results: &[Term]) -> Term {
        pool.app(Op::Call(self.function), &[args, results].concat())
    }

    /// Adds to `recursive` the function that runs the step with one `copy` of the junk, if one is needed.
    fn run(&self, pool: &mut Pool, copy: usize, recursive: &mut Vec<(Fun, Term)>) -> Option<Fun> {
        let run = self.known.is_none().then(|| pool.declare(pool.function(self.stated).clone()))?;
        recursive.push((run, self.at(pool, &self.params, copy, Some(run))));
        Some(run)
    }

    /// The stated function on `args`, as a call of the step.
    fn at(&self, pool: &mut Pool, args: &[Term], copy: usize, run: Option<Fun>) -> Term {
        let mut results = Vec::new();
        for descent in &self.descents {
            let (is_lower, lower) = descent.on(pool, &self.params, args);
            let result = match (run, &self.known) {
                (Some(run), _) => Some((is_lower, pool.app(Op::Call(run), &lower))),
                (None, known) => known.as_ref().and_then(|known| known.result(pool, is_lower, &lower)),
            };
            results.push(match (result, self.junk) {
                (Some((condition, result)), Some(junk)) => {
                    pool.simple_app(Op::Ite, &[condition, result, junk[copy]])
                }
                (Some((_, result)), None) => result,
                (None, Some(junk)) => junk[copy],
                (None, None) => pool.app(Op::Call(self.stated), &lower),
            });
        }
        self.call(pool, args, &results)
    }
}

impl Descent {
    /// Its condition and all of its arguments, from a call on `args`. It leaves background symbols as they are.
    fn on(&self, pool: &mut Pool, params: &[Term], args: &[Term]) -> (Term, Vec<Term>) {
        let own = pool.inline_all(&pool.parts(self.call).1, &[]);
        let terms = [&[self.is_lower], &own[..], &params[own.len()..]].concat();
        let mut terms = pool.simplify_with(&terms, params.iter().copied().zip(args.iter().copied()));
        (terms.remove(0), terms)
    }
}

/// Variables of patterns, each with the part of a parameter that it names.
type Aliases = Vec<(Term, Term)>;

/// The grammar of `unknown` with a symbol of its own, at the end, for each call of `own` in its rules. Such a call
/// may stand in a `match`, so its symbol has it with the variables of patterns replaced, as its aliases say.
fn with_call_symbols(pool: &mut Pool, unknown: &Unknown, own: Fun) -> (Grammar, Vec<Aliases>) {
    let mut symbols = unknown.grammar.iter().flat_map(|grammar| &grammar.symbols).cloned().collect_vec();
    let mut calls = IndexMap::new();
    for symbol in &mut symbols {
        symbol.rules = pool.rewrite_all(&symbol.rules, |pool, term, args| {
            let term = pool.with_args(term, args);
            if pool.op(term) != Op::Call(own) {
                return term;
            }
            *calls.entry(term).or_insert_with(|| pool.variable("Call", pool.sort(term)))
        });
        // What is left passes the function on as a value, and would not be shown to end.
        symbol.rules.retain(|&rule| !pool.calls(&[rule], own));
    }
    let all = aliases(pool, unknown);
    let mut each = Vec::new();
    for (call, variable) in calls {
        let aliases = all.iter().copied().filter(|alias| pool.mentions(call, alias.0)).collect_vec();
        let rules = vec![pool.substitute(call, aliases.iter().copied())];
        symbols.push(NonTerminal { variable, rules, any_constant: false });
        each.push(aliases);
    }
    (Grammar { symbols }, each)
}

/// Those of all patterns in the grammar of `unknown`. A subject that is a symbol is taken for the first parameter of its sort.
fn aliases(pool: &mut Pool, unknown: &Unknown) -> Aliases {
    let params = pool.function(unknown.function).params.clone();
    let symbols = unknown.grammar.iter().flat_map(|grammar| &grammar.symbols).map(|symbol| symbol.variable);
    let likeliest =
        |symbol| Some((symbol, *params.iter().find(|&&param| pool.sort(param) == pool.sort(symbol))?));
    let subjects = symbols.filter_map(likeliest).collect_vec();
    let mut aliases = Aliases::new();
    // Outer ones come first, as an inner subject may be one of their variables.
    for term in pool.subterms(&unknown.rules().collect_vec()).into_iter().rev() {
        let (Op::Match, args) = pool.parts(term) else { continue };
        let subject = pool.substitute(args[0], subjects.iter().chain(&aliases).copied());
        for &pattern in args[1..].iter().step_by(2) {
            match pool.parts(pattern) {
                (Op::Construct(id), names) => {
                    aliases.extend(
                        names
                            .into_iter()
                            .zip(0..)
                            .map(|(name, at)| (name, pool.app(Op::Field(id, at), &[subject]))),
                    );
                }
                _ => aliases.push((pattern, subject)),
            }
        }
    }
    aliases
}

/// Two constants of `sort`, which differ if they can.
fn junk(pool: &mut Pool, sort: Sort, formula: Term) -> Option<[Term; 2]> {
    let variable = pool.variable("junk", sort);
    let sampler = Sampler::new(pool, &[variable], &[formula]);
    let mut rng = Rng::with_seed(0);
    let values =
        (0..DRAWS).flat_map(|_| sampler.draw(&mut rng)).filter(Value::is_specified).sorted().collect_vec();
    Some([values.first()?, values.last()?].map(|value| pool.constant(value.clone(), sort)))
}

/// What equations among the constraints say of a function.
#[derive(Default)]
struct Known {
    examples: FxHashMap<Vec<Value>, Term>,
    /// Those for all arguments that meet a premise.
    cases: Vec<Case>,
}

struct Case {
    variables: Vec<Term>,
    premise: Term,
    result: Term,
}

impl Known {
    fn of(pool: &mut Pool, spec: &Spec, function: Fun) -> Known {
        let mut known = Known::default();
        for &conjunct in &spec.conjuncts {
            let [call] = spec.calls(pool, conjunct)[..] else { continue };
            let (premise, equation) = match (pool.op(conjunct), pool.args(conjunct)) {
                (Op::Implies, &[premise, equation]) if !pool.mentions(premise, call) => (premise, equation),
                _ => (pool.bool(true), conjunct),
            };
            let (op, args) = pool.parts(call);
            let Some((_, result)) =
                pool.isolate(equation, |term| term == call).filter(|_| op == Op::Call(function))
            else {
                continue;
            };
            let variables = pool.free_variables(&[conjunct]);
            if let Some(point) = point(pool, &args).filter(|_| variables.is_empty()) {
                known.examples.insert(point, result);
            } else if args.len() == variables.len()
                && variables.iter().all(|variable| args.contains(variable))
            {
                known.cases.push(Case { variables: args.to_vec(), premise, result });
            }
        }
        known
    }

    /// Whether it has the result of `descent` wherever the constraints call `function`.
    fn covers(&self, pool: &mut Pool, spec: &Spec, function: Fun, descent: &Descent) -> bool {
        let params = pool.function(function).params.clone();
        spec.calls(pool, spec.formula).into_iter().all(|call| {
            let (op, args) = pool.parts(call);
            op != Op::Call(function) || {
                let (is_lower, lower) = descent.on(pool, &params, &args);
                pool.evaluate(is_lower) == false.into() || self.result(pool, is_lower, &lower).is_some()
            }
        })
    }

    /// The result on `args` and where it is that, which is at most where `condition` holds.
    fn result(&self, pool: &mut Pool, condition: Term, args: &[Term]) -> Option<(Term, Term)> {
        if let Some(&result) = point(pool, args).and_then(|point| self.examples.get(&point)) {
            return Some((condition, result));
        }
        let mut premises = Vec::new();
        let mut chain = None;
        for case in &self.cases {
            let [premise, result] =
                [case.premise, case.result].map(|term| pool.substitute_reducing(term, &case.variables, args));
            premises.push(premise);
            chain = Some(chain.map_or(result, |otherwise| pool.app(Op::Ite, &[premise, result, otherwise])));
        }
        let some_premise = pool.or(premises);
        Some((pool.and([condition, some_premise]), chain?))
    }
}

fn point(pool: &Pool, args: &[Term]) -> Option<Vec<Value>> {
    args.iter().map(|&arg| Some(pool.evaluate(arg)).filter(Value::is_specified)).collect()
}

/// `body` with the test before the recursive call in each `and` and `or`, as those are read from left to right.
pub(super) fn with_tests_first(pool: &mut Pool, own: Fun, body: Term) -> Term {
    let calling = pool.containing(&[body], |term| pool.op(term) == Op::Call(own));
    pool.rewrite(body, |pool, term, args| match (pool.op(term), pool.args(term)) {
        (Op::And | Op::Or, [left, right]) if calling.contains(left) && !calling.contains(right) => {
            pool.with_args(term, &[args[1], args[0]])
        }
        _ => pool.with_args(term, args),
    })
}
