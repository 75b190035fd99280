//! Takes records apart: tuples, and other datatypes of one constructor.
//!
//! A parameter or a variable becomes one for each field, and an unknown that gives a record becomes one
//! for each field too. One that gives a function takes that function's parameters as its own. Each step
//! is only taken where it loses no solution, and what is left is often plain arithmetic.

use alchemist_problem::{Grammar, NonTerminal, Spec, Unknown};
use alchemist_term::{Args, ConstructorId, Function, Op, Pool, Sort, Term};
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Plan;

/// Records of records can have exponentially many fields.
const MOST_FIELDS: usize = 64;

pub(super) fn plan(pool: &mut Pool, spec: &Spec) -> Option<Plan> {
    let is_compound = |sort| record(pool, sort).is_some() || matches!(sort, Sort::Function(_));
    let has_compounds = spec.functions().map(|function| pool.function(function)).any(|function| {
        is_compound(function.sort)
            || function.params.iter().any(|&param| record(pool, pool.sort(param)).is_some())
    });
    // A derivation is only carried back where each predicate has all of its fields.
    let has_grammar = spec.unknowns.iter().any(|unknown| unknown.grammar.is_some());
    if !has_compounds || spec.shape.has_induction() && has_grammar || has_forward_calls(pool, spec) {
        return None;
    }
    let mut templates = Vec::new();
    let mut unknowns = Vec::new();
    for (position, unknown) in spec.unknowns.iter().enumerate() {
        let mut splitter = Splitter::new(pool, unknown);
        templates.push(splitter.template(unknown));
        unknowns.extend(splitter.unknowns.into_iter().map(|unknown| (unknown, position)));
    }
    let is_changed = |(&template, unknown): (&Term, &Unknown)| {
        pool.args(template) != pool.function(unknown.function).params
    };
    if unknowns.is_empty()
        || unknowns.len() == templates.len() && !templates.iter().zip(&spec.unknowns).any(is_changed)
    {
        return None;
    }

    let mut variables = Vec::new();
    let wholes = spec.variables.iter().map(|&variable| apart(pool, variable, &mut variables)).collect_vec();
    let definitions = spec.functions().zip(templates.iter().copied()).collect_vec();
    let conjuncts = pool.inline_all(&spec.conjuncts, &definitions);
    let wholes_by_variable: FxHashMap<Term, Term> =
        spec.variables.iter().copied().zip(wholes.iter().copied()).collect();
    let mut fields = Fields::default();
    let constraints = pool.rewrite_all(&conjuncts, |pool, term, args| {
        wholes_by_variable.get(&term).copied().unwrap_or_else(|| fields.reduce(pool, term, args))
    });
    Some(Plan {
        templates,
        unknowns,
        variables,
        stated_variables: wholes,
        constraints,
        recursive: Vec::new(),
    })
}

fn has_forward_calls(pool: &mut Pool, spec: &Spec) -> bool {
    let rules = pool.inline_all(&spec.unknowns.iter().flat_map(Unknown::rules).collect_vec(), &[]);
    spec.functions().any(|function| pool.calls(&rules, function))
}

/// The one constructor of `sort`, if it is a record of no more fields than can be taken apart.
fn record(pool: &Pool, sort: Sort) -> Option<ConstructorId> {
    let constructor = |sort| match sort {
        Sort::Declared(id) => pool.constructors(id).iter().copied().exactly_one().ok(),
        _ => None,
    };
    let own = constructor(sort)?;
    let mut waiting = vec![own];
    let mut count = 0;
    while let Some(id) = waiting.pop().filter(|_| count <= MOST_FIELDS) {
        count += pool.constructor(id).fields.len();
        waiting.extend(pool.constructor(id).fields.iter().filter_map(|field| constructor(field.1)));
    }
    (count <= MOST_FIELDS).then_some(own)
}

/// `whole` as constructors on variables that are no records. Each is added to `leaves` with the part that it stands for.
fn apart(pool: &mut Pool, whole: Term, leaves: &mut Vec<(Term, Term)>) -> Term {
    let Some(id) = record(pool, pool.sort(whole)) else {
        let name = pool.show(whole).to_string();
        let leaf = if pool.is_variable(whole) { whole } else { pool.variable(&name, pool.sort(whole)) };
        leaves.push((leaf, whole));
        return leaf;
    };
    let count = pool.constructor(id).fields.len();
    let field = |position| {
        let part = pool.app(Op::Field(id, position as u32), &[whole]);
        apart(pool, part, leaves)
    };
    let fields: Args = (0..count).map(field).collect();
    pool.app(Op::Construct(id), &fields)
}

/// The term of `sort` that [`apart`] would take into the next few of `leaves`.
pub(super) fn together(pool: &mut Pool, sort: Sort, leaves: &mut impl Iterator<Item = Term>) -> Option<Term> {
    let Some(id) = record(pool, sort) else { return leaves.next() };
    let sorts = pool.constructor(id).fields.iter().map(|field| field.1).collect_vec();
    let fields: Option<Args> = sorts.into_iter().map(|sort| together(pool, sort, leaves)).collect();
    Some(pool.app(Op::Construct(id), &fields?))
}

/// Makes the new unknowns for a stated one.
struct Splitter<'a> {
    pool: &'a mut Pool,
    name: String,
    /// Their parameters, each with the term over the stated ones that it stands for.
    leaves: Vec<(Term, Term)>,
    /// The stated grammar over those.
    grammar: Option<Grammar>,
    unknowns: Vec<Unknown>,
}

impl<'a> Splitter<'a> {
    fn new(pool: &'a mut Pool, unknown: &Unknown) -> Splitter<'a> {
        let Function { name, params, .. } = pool.function(unknown.function).clone();
        let mut splitter = Splitter {
            pool,
            name,
            leaves: Vec::new(),
            grammar: unknown.grammar.clone(),
            unknowns: Vec::new(),
        };
        for param in params {
            if splitter.grammar.is_none() {
                apart(splitter.pool, param, &mut splitter.leaves);
            } else if !splitter.take_selections(param) {
                splitter.leaves.push((param, param));
            }
        }
        splitter
    }

    /// Makes a leaf of each field of `param` that the grammar selects, if it reads that record in no other way.
    fn take_selections(&mut self, param: Term) -> bool {
        let pool = &mut *self.pool;
        let Some(mut grammar) = self.grammar.clone().filter(|_| record(pool, pool.sort(param)).is_some())
        else {
            return false;
        };
        let mut leaves = IndexMap::new();
        for symbol in &mut grammar.symbols {
            symbol.rules = pool.rewrite_all(&symbol.rules, |pool, term, args| {
                if is_selection(pool, term, param) && record(pool, pool.sort(term)).is_none() {
                    let name = pool.show(term).to_string();
                    *leaves.entry(term).or_insert_with(|| pool.variable(&name, pool.sort(term)))
                } else {
                    pool.with_args(term, args)
                }
            });
            if pool.subterms(&symbol.rules).contains(&param) {
                return false;
            }
        }
        self.leaves.extend(leaves.into_iter().map(|(selection, leaf)| (leaf, selection)));
        self.grammar = Some(grammar);
        true
    }

    fn template(&mut self, unknown: &Unknown) -> Term {
        let sort = self.pool.function(unknown.function).sort;
        let Some(grammar) = self.grammar.take() else { return self.without_grammar(sort) };
        let start = &grammar.symbols[0];
        let rules = grammar.symbols.iter().flat_map(|symbol| &symbol.rules).copied().collect_vec();
        match start.rules[..] {
            [rule]
                if matches!(standard_op(self.pool, rule), Op::Construct(_))
                    && !start.any_constant
                    && !self.pool.subterms(&rules).contains(&start.variable) =>
            {
                let fields: Args =
                    self.pool.parts(rule).1.into_iter().map(|field| self.field(&grammar, field)).collect();
                self.pool.with_args(rule, &fields)
            }
            _ => self.call(sort, Some(grammar)),
        }
    }

    /// The call of a new unknown that is what `grammar` derives from `pattern`.
    fn field(&mut self, grammar: &Grammar, pattern: Term) -> Term {
        let sort = self.pool.sort(pattern);
        let mut symbols = grammar.symbols[1..].to_vec();
        match symbols.iter().position(|symbol| symbol.variable == pattern) {
            Some(start) => symbols.swap(0, start),
            None => {
                let variable = self.pool.variable("Field", sort);
                symbols.insert(0, NonTerminal { variable, rules: vec![pattern], any_constant: false });
            }
        }
        self.call(sort, Some(Grammar { symbols }))
    }

    fn without_grammar(&mut self, sort: Sort) -> Term {
        let (inputs, result) = self.pool.uncurried(sort);
        if !inputs.is_empty() {
            let taken = self.leaves.iter().flat_map(|leaf| self.pool.free_variables(&[leaf.1])).collect_vec();
            let taken = taken.into_iter().map(|param| self.pool.show(param).to_string()).collect_vec();
            let names = (1..).map(|number| format!("x{number}")).filter(|name| !taken.contains(name));
            let bound = names.zip(inputs).map(|(name, sort)| self.pool.variable(&name, sort)).collect_vec();
            let count = self.leaves.len();
            for &variable in &bound {
                let leaf = self.pool.twin(variable);
                self.leaves.push((leaf, variable));
            }
            let body = self.without_grammar(result);
            self.leaves.truncate(count);
            return self.pool.lambda(&bound, body);
        }
        let Some(id) = record(self.pool, sort) else { return self.call(sort, None) };
        let sorts = self.pool.constructor(id).fields.iter().map(|field| field.1).collect_vec();
        let fields: Args = sorts.into_iter().map(|sort| self.without_grammar(sort)).collect();
        self.pool.app(Op::Construct(id), &fields)
    }

    fn call(&mut self, sort: Sort, grammar: Option<Grammar>) -> Term {
        let (params, args): (Vec<Term>, Vec<Term>) = self.leaves.iter().copied().unzip();
        let function = self.pool.declare(Function { name: self.name.clone(), params, sort, body: None });
        self.unknowns.push(Unknown { function, grammar });
        self.pool.app(Op::Call(function), &args)
    }
}

/// The head of `term`, however it is spelt.
fn standard_op(pool: &Pool, term: Term) -> Op {
    pool.synonym_of(pool.op(term)).unwrap_or(pool.op(term))
}

/// Whether `term` is `param` under selectors of records.
fn is_selection(pool: &Pool, term: Term, param: Term) -> bool {
    match (standard_op(pool, term), pool.args(term)) {
        (Op::Field(..), &[inner]) => {
            record(pool, pool.sort(inner)).is_some() && is_selection(pool, inner, param)
        }
        _ => term == param,
    }
}

/// Moves selectors and equations into the records that they are about.
#[derive(Default)]
struct Fields {
    selected: FxHashMap<(Op, Term), Term>,
}

impl Fields {
    /// `term` on other `args`, which have been reduced.
    fn reduce(&mut self, pool: &mut Pool, term: Term, args: &[Term]) -> Term {
        let is_about_records = args.first().is_some_and(|&first| record(pool, pool.sort(first)).is_some());
        match (pool.op(term), args) {
            (op @ Op::Field(..), &[subject]) if is_about_records => self.select(pool, op, subject),
            (Op::Is(_), _) if is_about_records => pool.bool(true),
            (Op::Eq, &[left, right]) if is_about_records => self.equate(pool, left, right),
            _ => pool.with_args(term, args),
        }
    }

    fn select(&mut self, pool: &mut Pool, selector: Op, subject: Term) -> Term {
        if let Some(&known) = self.selected.get(&(selector, subject)) {
            return known;
        }
        let part = match (selector, pool.parts(subject)) {
            (Op::Field(_, position), (Op::Construct(_), fields)) => fields[position as usize],
            (_, (Op::Ite, args)) => {
                let [then, otherwise] = [args[1], args[2]].map(|branch| self.select(pool, selector, branch));
                if then == otherwise { then } else { pool.app(Op::Ite, &[args[0], then, otherwise]) }
            }
            _ => pool.app(selector, &[subject]),
        };
        self.selected.insert((selector, subject), part);
        part
    }

    fn equate(&mut self, pool: &mut Pool, left: Term, right: Term) -> Term {
        let Some(id) = record(pool, pool.sort(left)) else { return pool.app(Op::Eq, &[left, right]) };
        let mut equations = Vec::new();
        for position in 0..pool.constructor(id).fields.len() as u32 {
            let [left, right] = [left, right].map(|side| self.select(pool, Op::Field(id, position), side));
            equations.push(self.equate(pool, left, right));
        }
        pool.and(equations)
    }
}

/// `body` with records put together again, where that is shorter.
pub(super) fn rejoined(pool: &mut Pool, body: Term) -> Term {
    pool.rewrite(body, |pool, term, args| match pool.op(term) {
        Op::Construct(id) if record(pool, pool.sort(term)).is_some() => join(pool, id, args),
        _ => pool.with_args(term, args),
    })
}

/// The record of `fields`: one that they are all selected from, or a choice between two by a test that they all make.
fn join(pool: &mut Pool, id: ConstructorId, fields: &[Term]) -> Term {
    let plain = pool.app(Op::Construct(id), fields);
    let Ok(&first_operand) =
        fields.iter().map(|&field| pool.args(field).first()).all_equal_value().map(|it| it.unwrap_or(&plain))
    else {
        return plain;
    };
    if fields.iter().zip(0..).all(|(&field, position)| pool.op(field) == Op::Field(id, position)) {
        return first_operand;
    } else if fields.iter().any(|&field| pool.op(field) != Op::Ite) {
        return plain;
    }
    let [then, otherwise] = [1, 2].map(|side| {
        let branches: Args = fields.iter().map(|&field| pool.args(field)[side]).collect();
        join(pool, id, &branches)
    });
    let choice = pool.app(Op::Ite, &[first_operand, then, otherwise]);
    pool.shorter(plain, choice)
}
