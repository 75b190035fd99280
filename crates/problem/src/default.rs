//! The grammar of an unknown that has none: the logic's operators and the specification's constants.

use std::cmp::Reverse;

use alchemist_term::{
    Args, Array, BitVec, BvOp, BvRelation, Op, Pool, ReOp, Rounding, Sort, StrOp, Term, Value, apply,
};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use crate::{Grammar, Logic, NonTerminal, Spec, collection, float};

/// Each constant multiplies the number of terms, and `(Constant S)` stands for the rest.
const MOST_CONSTANTS: usize = 12;

impl Spec {
    /// The grammar of the unknown at `position`, or else that of the logic's operators.
    pub fn grammar(&self, pool: &mut Pool, position: usize) -> Grammar {
        self.unknowns[position].grammar.clone().unwrap_or_else(|| default_grammar(pool, self, position))
    }

    /// The logic, with the theories that the signature of the unknown at `position` and the background need.
    pub fn logic_of(&self, pool: &Pool, position: usize) -> Logic {
        let function = pool.function(self.unknowns[position].function);
        let inputs = function.params.iter().chain(self.background.constants.iter().map(|it| &it.0));
        let mut sorts = IndexSet::from([function.sort]);
        for &input in inputs {
            // A table is our own, and brings no arrays.
            match self.background.tabulated(input).map(|callee| pool.function(callee)) {
                Some(callee) => sorts.extend(sorts_of(pool, &callee.params).into_iter().chain([callee.sort])),
                None => sorts.extend([pool.sort(input)]),
            }
        }
        self.logic.with_sorts(sorts_within(pool, sorts))
    }
}

/// A grammar for the unknown at `position`, with a symbol for each sort that it may need. All that
/// it derives is within the logic.
fn default_grammar(pool: &mut Pool, spec: &Spec, position: usize) -> Grammar {
    let function = pool.function(spec.unknowns[position].function).clone();
    let logic = spec.logic_of(pool, position);
    // A background function is offered by its name, and not as its table.
    let mut params = function.params.clone();
    let mut callees = spec.background.tables.clone();
    callees.retain(|(_, table)| params.contains(table));
    params.retain(|param| callees.iter().all(|(_, table)| table != param));
    let given = sorts_of(pool, &params);
    let calls =
        callees.iter().map(|&(callee, _)| (Op::Call(callee), sorts_of(pool, &pool.function(callee).params)));
    let calls = calls.collect_vec();

    let mut sorts = IndexSet::from([function.sort]);
    sorts.extend(&given);
    sorts.extend(callees.iter().map(|&(callee, _)| pool.function(callee).sort));
    sorts.extend(calls.iter().flat_map(|(_, inputs)| inputs));
    sorts.insert(Sort::Bool);
    let sorts = sorts_within(pool, sorts);
    let symbols: IndexMap<Sort, Term> = sorts.iter().map(|&sort| (sort, pool.variable("E", sort))).collect();
    let mut shapes = theory_operators(pool, spec.formula, logic, &sorts);
    shapes.extend(calls);
    shapes.extend(
        spec.helpers.iter().map(|&helper| (Op::Call(helper), sorts_of(pool, &pool.function(helper).params))),
    );
    shapes.retain(|(op, _)| !spec.hidden.contains(op));

    let mut rules: IndexSet<Term> = params.into_iter().collect();
    let mut factors: IndexMap<Sort, NonTerminal> = IndexMap::new();
    // A constant of a compound sort is seldom wanted where a parameter has that sort.
    for &sort in sorts.iter().filter(|&sort| is_atomic(*sort) || !given.contains(sort)) {
        let constants = constants(pool, spec.formula, sort).into_iter().take(MOST_CONSTANTS);
        let constants = constants.map(|value| pool.constant(value, sort)).collect_vec();
        rules.extend(&constants);
        if sort.is_numeric() && logic.linear {
            let variable = pool.variable("K", sort);
            factors.insert(sort, NonTerminal { variable, rules: constants, any_constant: true });
        }
    }
    for (op, sorts) in shapes {
        let Some(mut args) = sorts.iter().map(|sort| symbols.get(sort).copied()).collect::<Option<Args>>()
        else {
            continue;
        };
        if let (Op::Mul | Op::Div | Op::Mod | Op::Divide, Some(sort)) = (op, sorts.first())
            && let Some(factor) = factors.get(sort)
        {
            args[1..].fill(factor.variable);
        }
        rules.extend(pool.try_app(op, &args));
    }
    rules.retain(|&rule| logic.has_head(pool, rule));
    let symbol = |(&sort, &variable): (&Sort, &Term)| NonTerminal {
        variable,
        rules: rules.iter().copied().filter(|&rule| pool.sort(rule) == sort).collect(),
        // Without arithmetic, a negative integer has no spelling.
        any_constant: is_atomic(sort) && sort != Sort::Bool && (sort != Sort::Int || logic.integers),
    };
    Grammar { symbols: symbols.iter().map(symbol).chain(factors.into_values()).collect() }
}

fn sorts_of(pool: &Pool, terms: &[Term]) -> Vec<Sort> {
    terms.iter().map(|&term| pool.sort(term)).collect()
}

/// The operators that are worth their cost in a body of these `sorts`, each with the sorts of its arguments.
fn theory_operators(
    pool: &Pool,
    formula: Term,
    logic: Logic,
    sorts: &IndexSet<Sort>,
) -> IndexSet<(Op, Vec<Sort>)> {
    let mut shapes: IndexSet<_> = sorts.iter().flat_map(|&sort| operators(pool, sort)).collect();
    shapes.extend(resizings(sorts));
    for (&sort, &other) in sorts.iter().cartesian_product(sorts) {
        if let Sort::Float(format) = sort {
            shapes.extend(float::conversions(format, other));
        }
    }
    // Those with indices, and rare ones, are only offered where the specification has them.
    for term in pool.subterms(&[formula]).into_iter().filter(|&term| is_rare(pool.op(term))) {
        shapes.insert((pool.op(term), sorts_of(pool, pool.args(term))));
    }
    if !logic.linear && !pool.is_linear(formula) {
        let quotients = [(Op::Div, Sort::Int), (Op::Mod, Sort::Int), (Op::Divide, Sort::Real)];
        shapes.extend(quotients.map(|(op, sort)| (op, vec![sort; 2])));
    }
    shapes
}

/// Whether the values of `sort` are literals.
fn is_atomic(sort: Sort) -> bool {
    !matches!(
        sort,
        Sort::Array(_) | Sort::Declared(_) | Sort::Function(_) | Sort::RegLan | Sort::Seq(_) | Sort::Set(_)
    )
}

/// `sorts`, and those of their values' parts.
fn sorts_within(pool: &Pool, mut sorts: IndexSet<Sort>) -> IndexSet<Sort> {
    let mut next = 0;
    while let Some(&sort) = sorts.get_index(next) {
        next += 1;
        match sort {
            Sort::String => sorts.extend([Sort::Int]),
            Sort::Seq(id) => sorts.extend([pool.element(id), Sort::Int]),
            Sort::Set(id) => sorts.extend([pool.element(id)]),
            Sort::Float(_) => sorts.extend([Sort::Rounding]),
            Sort::Array(array) => sorts.extend(<[Sort; 2]>::from(pool.array_parts(array))),
            Sort::Function(_) => {
                let (params, result) = pool.uncurried(sort);
                sorts.extend(params.into_iter().chain([result]));
            }
            Sort::Declared(id) => {
                let fields = pool.constructors(id).iter().flat_map(|&id| &pool.constructor(id).fields);
                sorts.extend(fields.map(|field| field.1));
            }
            _ => {}
        }
    }
    sorts
}

/// The operators that lead from one of the widths in `sorts` to another.
fn resizings(sorts: &IndexSet<Sort>) -> Vec<(Op, Vec<Sort>)> {
    let widths =
        sorts.iter().filter_map(|sort| if let Sort::BitVec(width) = sort { Some(*width) } else { None });
    let between = |(narrow, wide): (u32, u32)| {
        let from = Sort::BitVec(narrow);
        let to = Sort::BitVec(wide);
        let more = wide - narrow;
        [
            (Op::ZeroExtend(more), vec![from]),
            (Op::SignExtend(more), vec![from]),
            (Op::Concat, vec![Sort::BitVec(more), from]),
            (Op::Extract(narrow - 1, 0), vec![to]),
            (Op::Extract(wide - 1, more), vec![to]),
        ]
    };
    widths.sorted().tuple_combinations().flat_map(between).collect()
}

fn is_rare(op: Op) -> bool {
    use Op::*;
    matches!(op, Xor | Abs | Div | Mod | Divide | ToInt | IsInt | Bv(_) | Str(_) | Concat | BvComp | BvToNat)
        || matches!(op, Extract(..) | ZeroExtend(_) | SignExtend(_) | Repeat(_) | IntToBv(_))
        || matches!(op, RotateLeft(_) | RotateRight(_) | ConstArray(_) | Float(_) | Seq(_) | Set(_))
}

/// The usual operators on `sort`, each with the sorts of its arguments.
fn operators(pool: &Pool, sort: Sort) -> Vec<(Op, Vec<Sort>)> {
    let mut shapes = vec![(Op::Ite, vec![Sort::Bool, sort, sort]), (Op::Eq, vec![sort; 2])];
    let mut add = |ops: &[Op], sorts: &[Sort]| shapes.extend(ops.iter().map(|&op| (op, sorts.to_vec())));
    match sort {
        Sort::Bool => {
            add(&[Op::Not], &[sort]);
            add(&[Op::And, Op::Or], &[sort; 2]);
        }
        Sort::Int | Sort::Real => {
            add(&[Op::Add, Op::Sub, Op::Mul, Op::Le, Op::Lt], &[sort; 2]);
            add(&[Op::Sub, Op::ToReal], &[sort]);
        }
        Sort::BitVec(_) => {
            use {BvOp::*, BvRelation::*};
            add(&[Op::BvNot, Op::BvNeg], &[sort]);
            add(&[And, Or, Xor, Add, Sub, Mul, Shl, Lshr, Ashr, Udiv, Urem].map(Op::Bv), &[sort; 2]);
            add(&[Ult, Ule, Slt, Sle].map(Op::BvCompare), &[sort; 2]);
        }
        Sort::String => {
            use StrOp::*;
            add(&[Len, ToInt].map(Op::Str), &[sort]);
            add(&[Concat, PrefixOf, SuffixOf, Contains].map(Op::Str), &[sort; 2]);
            add(&[Op::Str(Replace)], &[sort; 3]);
            add(&[Op::Str(FromInt)], &[Sort::Int]);
            add(&[Op::Str(At)], &[sort, Sort::Int]);
            add(&[Op::Str(Substr)], &[sort, Sort::Int, Sort::Int]);
            add(&[Op::Str(IndexOf)], &[sort, sort, Sort::Int]);
        }
        Sort::Array(array) => {
            let (index, element) = pool.array_parts(array);
            add(&[Op::Select], &[sort, index]);
            add(&[Op::Store], &[sort, index, element]);
        }
        Sort::Declared(id) => {
            for &constructor in pool.constructors(id) {
                let fields = pool.constructor(constructor).fields.iter().map(|field| field.1).collect_vec();
                add(&[Op::Construct(constructor)], &fields);
                add(&[Op::Is(constructor)], &[sort]);
                add(
                    &(0..fields.len() as u32).map(|field| Op::Field(constructor, field)).collect_vec(),
                    &[sort],
                );
            }
        }
        // To compare two functions, or to choose between them, is seldom wanted.
        Sort::Function(_) => return vec![(Op::Apply, [vec![sort], pool.uncurried(sort).0].concat())],
        Sort::Float(format) => shapes.extend(float::operators(format)),
        // A mode is seldom worth computing.
        Sort::Rounding => shapes.retain(|(op, _)| *op == Op::Eq),
        Sort::Seq(id) => shapes.extend(collection::sequence_operators(pool, id)),
        Sort::Set(id) => shapes.extend(collection::set_operators(pool, id)),
        Sort::RegLan => {}
    }
    shapes
}

/// The constants of `sort` that a body may want, the likeliest first: the simplest ones, then those
/// that `formula` uses most.
pub fn constants(pool: &Pool, formula: Term, sort: Sort) -> Vec<Value> {
    let simplest: Vec<Value> = match sort {
        Sort::Bool => vec![false.into(), true.into()],
        Sort::Int | Sort::Real => vec![0.into(), 1.into()],
        Sort::BitVec(width) => {
            let [zero, one] = [0, 1].map(|word| BitVec::from_word(width, word));
            [zero.clone(), one, zero.complement()].map(Value::from).into()
        }
        Sort::Float(format) => float::simplest(format),
        Sort::Rounding => Rounding::ALL.map(Value::Rounding).into(),
        Sort::String => vec!["".into()],
        Sort::Seq(_) => vec![Value::Seq([].into())],
        Sort::Set(_) => vec![Value::Set([].into())],
        Sort::RegLan => [ReOp::None, ReOp::All, ReOp::AllChar].map(|op| apply(Op::Re(op), [].iter())).into(),
        Sort::Array(array) => {
            let elements = constants(pool, formula, pool.array_parts(array).1);
            elements.into_iter().map(|element| Array::constant(element).into()).collect()
        }
        _ => Vec::new(),
    };
    let mut uses = IndexMap::<Value, usize>::new();
    let occurrences = pool.occurrences(formula);
    // Sharing lets a term occur more often than can be counted.
    let mut count = |value, more| {
        let uses = uses.entry(value).or_default();
        *uses = uses.saturating_add(more);
    };
    let is_call = |term: Term| matches!(pool.op(term), Op::Call(_));
    for term in pool.subterms(&[formula]) {
        let is_example = pool
            .args(term)
            .iter()
            .any(|&arg| is_call(arg) && pool.args(arg).iter().all(|&input| pool.literal(input).is_some()));
        // An example's input says little about the body, and its output less than a constant at work.
        let weight = if is_call(term) {
            0
        } else if is_example {
            1
        } else {
            occurrences[&term].saturating_mul(2)
        };
        for value in
            pool.args(term).iter().filter(|&&arg| pool.sort(arg) == sort).flat_map(|&arg| pool.literal(arg))
        {
            for token in tokens(value.as_string().unwrap_or_default()).unique() {
                count(Value::String(token.into()), 1);
            }
            count(value, weight);
        }
    }
    // Text that belongs to one example would only let a body learn that example by heart.
    let likely = uses.into_iter().filter(|(_, uses)| sort != Sort::String || *uses > 1);
    let ranked = likely.sorted_by_key(|(_, uses)| Reverse(*uses)).map(|(value, _)| value);
    simplest.into_iter().chain(ranked).unique().collect()
}

/// The words and marks that `text` is made of, unless it is just one.
fn tokens(text: &[u32]) -> impl Iterator<Item = &[u32]> {
    let is_letter = |&code: &u32| char::from_u32(code).is_some_and(char::is_alphanumeric);
    text.chunk_by(move |a, b| is_letter(a) && is_letter(b)).filter(|token| token.len() < text.len())
}
