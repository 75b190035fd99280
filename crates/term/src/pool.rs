//! The store of hash-consed terms, and of the sorts and functions that they mention.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::declared::Declarations;
use crate::{ArrayId, FloatOp, Format, Number, Op, SeqOp, SetOp, Sort, SortError, Value, apply};

/// A term of some [`Pool`]. Equal terms are the same term, and arguments come before their parents.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

impl Term {
    /// The term's position in its pool, for dense tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A short list of terms.
pub type Args = SmallVec<[Term; 4]>;

/// A function of some [`Pool`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fun(u32);

/// A function's signature and, for a macro, its body.
#[derive(Debug, Clone)]
pub struct Function {
    /// Its name.
    pub name: String,
    /// Its parameters, as variables.
    pub params: Vec<Term>,
    /// The sort of its result.
    pub sort: Sort,
    /// A macro's meaning, which may call earlier functions.
    pub body: Option<Term>,
}

#[derive(Debug, Clone)]
struct Node {
    op: Op,
    sort: Sort,
    args: Args,
}

/// An operator on arguments of these sorts, written as `text`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Spelling {
    text: String,
    origin: Origin,
    sorts: Vec<Sort>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    Synonym(Op),
    Derived(Op),
}

/// Owns terms. It only grows, so a clone can be extended privately while the terms that were
/// already there mean the same in both.
#[derive(Debug, Clone, Default)]
pub struct Pool {
    nodes: Vec<Node>,
    table: HashTable<Term>,
    values: IndexSet<Value, FxBuildHasher>,
    variable_names: Vec<String>,
    functions: Vec<Function>,
    recursive_bodies: FxHashMap<Fun, Term>,
    /// The macros that stand for operators of the theories.
    spellings: IndexMap<Spelling, Fun, FxBuildHasher>,
    arrays: IndexSet<(Sort, Sort), FxBuildHasher>,
    /// The short name of each format of floats, or `None` once the script has written it in any other way.
    pub(crate) format_names: FxHashMap<Format, Option<&'static str>>,
    pub(crate) elements: IndexSet<Sort, FxBuildHasher>,
    pub(crate) declarations: Declarations,
}

/// Reading terms.
impl Pool {
    /// The head of `term`.
    #[inline]
    pub fn op(&self, term: Term) -> Op {
        self.nodes[term.index()].op
    }

    /// The arguments of `term`.
    #[inline]
    pub fn args(&self, term: Term) -> &[Term] {
        &self.nodes[term.index()].args
    }

    /// The head of `term` and a copy of its arguments, which leaves the pool free to grow.
    #[inline]
    pub fn parts(&self, term: Term) -> (Op, Args) {
        (self.op(term), Args::from_slice(self.args(term)))
    }

    /// The sort of `term`.
    #[inline]
    pub fn sort(&self, term: Term) -> Sort {
        self.nodes[term.index()].sort
    }

    /// The value of a constant.
    #[inline]
    pub fn value(&self, term: Term) -> Option<&Value> {
        if let Op::Const(index) = self.op(term) { Some(&self.values[index as usize]) } else { None }
    }

    /// The value of a constant, however it is spelt: `(- 5)`, `(/ 1 3)` and `((_ to_fp 8 24) RNE 0.1)` count.
    pub fn literal(&self, term: Term) -> Option<Value> {
        if let op @ Op::Float(FloatOp::FromFields | FloatOp::Convert(_)) = self.op(term) {
            let part =
                |&arg: &Term| if let Sort::Float(_) = self.sort(arg) { None } else { self.literal(arg) };
            let parts: Vec<Value> = self.args(term).iter().map(part).collect::<Option<_>>()?;
            return Some(apply(op, parts.iter()));
        }
        match self.op(term) {
            Op::Seq(op) => return self.sequence_literal(op, term),
            Op::Set(op) => return self.set_literal(op, term),
            _ => {}
        }
        let plain = |term| self.value(term).cloned();
        let signed = |term, inner: &dyn Fn(Term) -> Option<Value>| match (self.op(term), self.args(term)) {
            (Op::Sub, &[negated]) => Some(apply(Op::Sub, [inner(negated)?].iter())),
            _ => inner(term),
        };
        let uncoerced = |term| if self.op(term) == Op::Coerce { self.args(term)[0] } else { term };
        let fraction = |term| match (self.op(term), self.args(term)) {
            (Op::Divide, &[top, bottom]) => {
                let parts = [signed(uncoerced(top), &plain)?, signed(uncoerced(bottom), &plain)?];
                Some(apply(Op::Divide, parts.iter()))
            }
            _ => plain(term),
        };
        signed(uncoerced(term), &fraction).filter(Value::is_specified)
    }

    /// The name of a variable.
    pub fn name(&self, term: Term) -> Option<&str> {
        if let Op::Var(index) = self.op(term) { Some(&self.variable_names[index as usize]) } else { None }
    }

    /// Whether `term` is a variable.
    pub fn is_variable(&self, term: Term) -> bool {
        matches!(self.op(term), Op::Var(_))
    }
}

/// Building terms.
impl Pool {
    /// `op` applied to `args`, exactly as given, if their sorts suit it.
    pub fn try_app(&mut self, op: Op, args: &[Term]) -> Result<Term, SortError> {
        if let (Op::Seq(SeqOp::Unit) | Op::Set(SetOp::Singleton), &[element]) = (op, args) {
            self.elements(self.sort(element));
        }
        let sort = self.result_sort(op, args)?;
        Ok(self.intern(op, sort, args))
    }

    /// `op` applied to `args`, exactly as given. Panics if their sorts do not suit it.
    pub fn app(&mut self, op: Op, args: &[Term]) -> Term {
        self.try_app(op, args).unwrap_or_else(|error| panic!("ill-sorted {op:?}: {error}"))
    }

    /// `term` with other arguments of the same sorts.
    pub fn with_args(&mut self, term: Term, args: &[Term]) -> Term {
        if self.args(term) == args { term } else { self.intern(self.op(term), self.sort(term), args) }
    }

    /// A new variable, distinct from every other.
    pub fn variable(&mut self, name: &str, sort: Sort) -> Term {
        self.variable_names.push(name.to_owned());
        self.intern(Op::Var(self.variable_names.len() as u32 - 1), sort, &[])
    }

    /// A new variable with the name and the sort of `variable`.
    pub fn twin(&mut self, variable: Term) -> Term {
        let name = self.name(variable).unwrap_or_default().to_owned();
        self.variable(&name, self.sort(variable))
    }

    /// `body` under the quantifier `op`, or alone if nothing is `bound`.
    pub fn quantify(&mut self, op: Op, bound: &[Term], body: Term) -> Term {
        if bound.is_empty() { body } else { self.app(op, &[bound, &[body]].concat()) }
    }

    /// The term for a specified `value` of `sort`.
    pub fn constant(&mut self, value: Value, sort: Sort) -> Term {
        debug_assert!(value.is_specified());
        match (value, sort) {
            (Value::Data(constructor, values), _) => {
                let sorts: Vec<Sort> =
                    self.constructor(constructor).fields.iter().map(|field| field.1).collect();
                let args: Args = values
                    .iter()
                    .zip(sorts)
                    .map(|(value, sort)| self.constant(value.clone(), sort))
                    .collect();
                self.intern(Op::Construct(constructor), sort, &args)
            }
            (Value::Language(op, parts), _) => {
                let sort_of = |part: &Value| if part.as_string().is_some() { Sort::String } else { sort };
                let args: Args =
                    parts.iter().map(|part| self.constant(part.clone(), sort_of(part))).collect();
                self.intern(op, sort, &args)
            }
            (Value::Array(array), Sort::Array(id)) => {
                let (index, element) = self.array_parts(id);
                let default = self.constant(array.default.clone(), element);
                array.entries.iter().fold(
                    self.intern(Op::ConstArray(id), sort, &[default]),
                    |rest, (key, value)| {
                        let args =
                            [rest, self.constant(key.clone(), index), self.constant(value.clone(), element)];
                        self.intern(Op::Store, sort, &args)
                    },
                )
            }
            (table @ Value::Array(_), Sort::Function(id)) => {
                let table = self.constant(table, Sort::Array(id));
                self.intern(Op::Tabulated(id), sort, &[table])
            }
            (Value::Seq(items), Sort::Seq(id)) => self.sequence_term(id, &items),
            (Value::Set(members), Sort::Set(id)) => self.set_term(id, &members),
            (Value::Closure(closure), _) => closure.term(self),
            (value, _) => {
                let (index, _) = self.values.insert_full(value);
                self.intern(Op::Const(index as u32), sort, &[])
            }
        }
    }

    /// `true` or `false`.
    pub fn bool(&mut self, truth: bool) -> Term {
        self.constant(truth.into(), Sort::Bool)
    }

    /// A constant of sort `Int`.
    pub fn int(&mut self, integer: i64) -> Term {
        self.constant(integer.into(), Sort::Int)
    }

    /// A constant of a numeric sort.
    pub fn number(&mut self, number: Number, sort: Sort) -> Term {
        debug_assert!(sort == Sort::Real || number.is_integer());
        self.constant(number.into(), sort)
    }

    /// The negation of `formula`, without doubling a `not`.
    pub fn not(&mut self, formula: Term) -> Term {
        match self.value(formula).and_then(Value::as_bool) {
            Some(truth) => self.bool(!truth),
            None if self.op(formula) == Op::Not => self.args(formula)[0],
            None => self.app(Op::Not, &[formula]),
        }
    }

    /// The conjunction of any number of formulas, less those that are constant.
    pub fn and(&mut self, formulas: impl IntoIterator<Item = Term>) -> Term {
        self.junction(Op::And, formulas)
    }

    /// The disjunction of any number of formulas, less those that are constant.
    pub fn or(&mut self, formulas: impl IntoIterator<Item = Term>) -> Term {
        self.junction(Op::Or, formulas)
    }

    fn junction(&mut self, op: Op, formulas: impl IntoIterator<Item = Term>) -> Term {
        let (neutral, absorbing) = (self.bool(op == Op::And), self.bool(op != Op::And));
        let kept: Args = formulas.into_iter().filter(|&formula| formula != neutral).collect();
        match kept[..] {
            [] => neutral,
            [only] => only,
            _ if kept.contains(&absorbing) => absorbing,
            _ => self.app(op, &kept),
        }
    }

    fn intern(&mut self, op: Op, sort: Sort, args: &[Term]) -> Term {
        let nodes = &mut self.nodes;
        let key = |term: &Term| {
            let node = &nodes[term.index()];
            (node.op, node.sort, &node.args[..])
        };
        let entry = self.table.entry(
            FxBuildHasher.hash_one((op, sort, args)),
            |term| key(term) == (op, sort, args),
            |term| FxBuildHasher.hash_one(key(term)),
        );
        *entry
            .or_insert_with(|| {
                nodes.push(Node { op, sort, args: Args::from_slice(args) });
                Term(nodes.len() as u32 - 1)
            })
            .get()
    }
}

/// Functions and sorts.
impl Pool {
    /// Adds a function, distinct from every other.
    pub fn declare(&mut self, function: Function) -> Fun {
        self.functions.push(function);
        Fun(self.functions.len() as u32 - 1)
    }

    /// What is known of `function`.
    pub fn function(&self, function: Fun) -> &Function {
        &self.functions[function.0 as usize]
    }

    /// Makes `function` a macro for `body`, also in the terms that already call it.
    pub fn define(&mut self, function: Fun, body: Term) {
        self.functions[function.0 as usize].body = Some(body);
    }

    /// The bodies of all macros.
    pub fn macro_bodies(&self) -> Vec<Term> {
        self.functions.iter().filter_map(|function| function.body).collect()
    }

    /// Gives `function`, which is called by [`Op::Recur`], a `body` over its parameters alone, without macros.
    pub fn define_recursive(&mut self, function: Fun, body: Term) {
        self.recursive_bodies.insert(function, body);
    }

    /// What [`define_recursive`](Pool::define_recursive) has given `function`.
    pub fn recursive_body(&self, function: Fun) -> Term {
        self.recursive_bodies[&function]
    }

    /// `term` with its operator written as `text`, such as `implies` or `(_ re.^ 2)`. That is the call of a
    /// macro, so nothing that works on meanings need know of it.
    pub fn respelt(&mut self, term: Term, text: &str) -> Term {
        let (op, args) = self.parts(term);
        self.call_macro(text, Origin::Synonym(op), &args, |pool, params| pool.with_args(term, params))
    }

    /// An operator that is written as `text` and is defined from others, on `args`. That too is the call of a
    /// macro, whose body `meaning` makes of its parameters. Operators of one text differ by their `source`.
    pub fn derived(
        &mut self,
        text: &str,
        source: Op,
        args: &[Term],
        meaning: impl FnOnce(&mut Pool, &[Term]) -> Term,
    ) -> Term {
        self.call_macro(text, Origin::Derived(source), args, meaning)
    }

    fn call_macro(
        &mut self,
        text: &str,
        origin: Origin,
        args: &[Term],
        meaning: impl FnOnce(&mut Pool, &[Term]) -> Term,
    ) -> Term {
        let sorts = args.iter().map(|&arg| self.sort(arg)).collect();
        let spelling = Spelling { text: text.to_owned(), origin, sorts };
        if !self.spellings.contains_key(&spelling) {
            let params: Vec<Term> =
                spelling.sorts.iter().map(|&sort| self.variable("operand", sort)).collect();
            let body = meaning(self, &params);
            let function =
                Function { name: text.to_owned(), params, sort: self.sort(body), body: Some(body) };
            let function = self.declare(function);
            self.spellings.insert(spelling.clone(), function);
        }
        self.app(Op::Call(self.spellings[&spelling]), args)
    }

    fn origin(&self, op: Op) -> Option<Origin> {
        let Op::Call(function) = op else { return None };
        let position = self.spellings.binary_search_by(|_, known| known.cmp(&function)).ok()?;
        self.spellings.get_index(position).map(|(spelling, _)| spelling.origin)
    }

    /// The operator that `op` is another spelling of, if [`respelt`](Pool::respelt) has made it.
    pub fn synonym_of(&self, op: Op) -> Option<Op> {
        if let Origin::Synonym(standard) = self.origin(op)? { Some(standard) } else { None }
    }

    /// The source of `op`, if [`derived`](Pool::derived) has made it.
    pub(crate) fn source_of(&self, op: Op) -> Option<Op> {
        if let Origin::Derived(source) = self.origin(op)? { Some(source) } else { None }
    }

    /// Whether `op` calls a macro whose name is text to print as it is.
    pub(crate) fn is_spelling(&self, op: Op) -> bool {
        self.origin(op).is_some()
    }

    /// The sort of arrays from `index` to `element`.
    pub fn array(&mut self, index: Sort, element: Sort) -> ArrayId {
        ArrayId(self.arrays.insert_full((index, element)).0 as u32)
    }

    /// The index sort and the element sort.
    pub fn array_parts(&self, array: ArrayId) -> (Sort, Sort) {
        self.arrays[array.0 as usize]
    }
}
