//! Finite sets, as arrays of truths.
//!
//! Every finite set is such an array, so `unsat` holds as it is, provided that nothing binds a set: a claim
//! about all arrays is stronger than one about all finite sets. A model counts only once its sets are seen to be finite.

use alchemist_term::{Array, BitVec, Op, Pool, Rounding, SetOp, Sort, Term, Value, apply};
use itertools::Itertools;
use z3_sys::Z3_ast;

use crate::Model;
use crate::write::Writer;

/// A sort with more values is not listed, and a model's set of nearly all of them is then not read.
const MOST_LISTED: usize = 1 << 10;

impl Writer<'_> {
    pub fn set_constant(&mut self, members: &[Value], sort: Sort) -> Option<Z3_ast> {
        let element = self.pool.sort_parts(sort)[0];
        let members: Vec<Z3_ast> =
            members.iter().map(|member| self.constant(member, element)).collect::<Option<_>>()?;
        self.set_of(&members, element)
    }

    pub fn set_of(&mut self, members: &[Z3_ast], element: Sort) -> Option<Z3_ast> {
        let element = self.sort(element)?;
        self.inserted(members, z3!(Z3_mk_empty_set(self.c, element))?)
    }

    fn inserted(&self, members: &[Z3_ast], set: Z3_ast) -> Option<Z3_ast> {
        members.iter().try_fold(set, |set, &member| z3!(Z3_mk_set_add(self.c, set, member)))
    }

    pub fn set(&mut self, op: SetOp, term: Term, args: &[Z3_ast]) -> Option<Z3_ast> {
        let (c, pool, count) = (self.c, self.pool, args.len() as u32);
        // Of the result, or else of the last argument.
        let element = || match op {
            SetOp::Empty(_) | SetOp::Singleton => pool.sort_parts(pool.sort(term))[0],
            _ => pool.sort_parts(pool.sort(pool.args(term)[args.len() - 1]))[0],
        };
        match op {
            SetOp::Empty(_) | SetOp::Singleton => self.set_of(args, element()),
            SetOp::Insert => args.split_last().and_then(|(&set, members)| self.inserted(members, set)),
            // Z3 does far better with a `store` than with a map over two arrays.
            SetOp::Union => {
                match pool.args(term).iter().position(|&arg| pool.op(arg) == Op::Set(SetOp::Singleton)) {
                    Some(at) if count == 2 => {
                        self.inserted(&[self.written(pool.args(pool.args(term)[at])[0])], args[1 - at])
                    }
                    _ => z3!(Z3_mk_set_union(c, count, args.as_ptr())),
                }
            }
            SetOp::Inter => z3!(Z3_mk_set_intersect(c, count, args.as_ptr())),
            SetOp::Minus => z3!(Z3_mk_set_difference(c, args[0], args[1])),
            SetOp::Member => z3!(Z3_mk_set_member(c, args[0], args[1])),
            SetOp::Subset => z3!(Z3_mk_set_subset(c, args[0], args[1])),
            SetOp::IsEmpty => self.set_of(&[], element()).and_then(|empty| z3!(Z3_mk_eq(c, args[0], empty))),
            SetOp::Choose => self.choice(term, args[0], element()),
            SetOp::IsSingleton => {
                let member = self.choice(term, args[0], element())?;
                self.set_of(&[member], element()).and_then(|alone| z3!(Z3_mk_eq(c, args[0], alone)))
            }
            SetOp::Card => self.loosely(term, |writer| {
                let (size, lemma) = writer.cardinality(args[0], element())?;
                writer.known.encodings.lemmas.entry(term).or_default().push(lemma);
                Some(size)
            }),
        }
    }

    /// Some member of `set`, if it has any. That is all that `set.choose` means.
    fn choice(&mut self, owner: Term, set: Z3_ast, element: Sort) -> Option<Z3_ast> {
        let (member, empty) = (self.chosen(set, element)?, self.set_of(&[], element)?);
        self.lemma(owner, "(or (= a0 a1) (select a0 a2))", &[set, empty, member]).and(Some(member))
    }

    pub fn chosen(&mut self, set: Z3_ast, element: Sort) -> Option<Z3_ast> {
        let range = self.sort(element)?;
        self.uninterpreted(Op::Set(SetOp::Choose), &[set], range)
    }

    /// Notes `term`, which is written as `set`, if nothing in its making keeps it finite.
    pub fn note_set(&mut self, term: Term, set: Z3_ast) -> Option<()> {
        let Sort::Set(id) = self.pool.sort(term) else { return Some(()) };
        self.known.encodings.has_sets = true;
        let is_finite = is_finite(self.pool, self.pool.element(id), &mut Vec::new());
        if is_finite == Some(true) || !is_source(self.pool, term) {
            return Some(());
        }
        self.known.encodings.loose.insert(term);
        if is_finite == Some(false) {
            let is_cofinite = z3!(Z3_mk_array_default(self.c, set))?;
            self.known.encodings.lemmas.entry(term).or_default().push(z3!(Z3_mk_not(self.c, is_cofinite))?);
        }
        Some(())
    }
}

/// Whether `term` is a set that is not made from other sets, or from its members.
pub(crate) fn is_source(pool: &Pool, term: Term) -> bool {
    use SetOp::*;
    matches!(pool.sort(term), Sort::Set(_))
        && !matches!(pool.op(term), Op::Ite | Op::Set(Empty(_) | Singleton | Insert | Union | Inter | Minus))
}

/// Whether values of `sort` hold sets.
pub(crate) fn holds_sets(pool: &Pool, sort: Sort) -> bool {
    pool.sort_holds(sort, |part| matches!(part, Sort::Set(_)))
}

/// Whether `sort` has finitely many values in a model of Z3's, if that is plain. It lies within the sorts of `path`.
fn is_finite(pool: &Pool, sort: Sort, path: &mut Vec<Sort>) -> Option<bool> {
    /// Each way down through the fields is followed, and deep datatypes have very many.
    const DEEPEST: usize = 6;
    match sort {
        Sort::Bool | Sort::BitVec(_) | Sort::Float(_) | Sort::Rounding => Some(true),
        Sort::Int | Sort::Real | Sort::String | Sort::RegLan | Sort::Seq(_) => Some(false),
        Sort::Array(_) | Sort::Function(_) => None,
        Sort::Declared(_) if path.contains(&sort) => Some(false),
        Sort::Declared(_) | Sort::Set(_) if path.len() == DEEPEST => None,
        Sort::Declared(_) | Sort::Set(_) => {
            path.push(sort);
            let verdicts = pool
                .constituents(sort)
                .into_iter()
                .unique()
                .map(|part| is_finite(pool, part, path))
                .collect_vec();
            path.pop();
            if verdicts.contains(&Some(false)) {
                Some(false)
            } else {
                (!verdicts.contains(&None)).then_some(true)
            }
        }
    }
}

/// Every value of `sort`, if they are few.
pub(crate) fn listed(pool: &Pool, sort: Sort) -> Option<Vec<Value>> {
    match sort {
        Sort::Bool => Some(vec![false.into(), true.into()]),
        Sort::Rounding => Some(Rounding::ALL.map(Value::Rounding).into()),
        Sort::BitVec(width) if width <= MOST_LISTED.ilog2() => {
            Some((0..1 << width).map(|word| BitVec::from_word(width, word).into()).collect())
        }
        Sort::Declared(id) if is_finite(pool, sort, &mut Vec::new()) == Some(true) => {
            let mut values = Vec::new();
            for &id in pool.constructors(id) {
                let fields = pool.constructor(id).fields.iter().map(|field| listed(pool, field.1));
                let choices = fields.collect::<Option<Vec<_>>>()?.into_iter().multi_cartesian_product();
                values.extend(choices.take(MOST_LISTED + 1).map(|fields| Value::Data(id, fields.into())));
            }
            (1..=MOST_LISTED).contains(&values.len()).then_some(values)
        }
        _ => None,
    }
}

/// `value`, which has been read from Z3, with a set for each array that `sort` says is one. `None` if one is infinite.
pub(crate) fn with_sets(pool: &Pool, value: &Value, sort: Sort) -> Option<Value> {
    Some(match (value, sort) {
        (Value::Array(array), Sort::Set(id)) => {
            let element = pool.element(id);
            let candidates = match array.default.as_bool()? {
                true => listed(pool, element)?,
                false => array.entries.keys().cloned().collect(),
            };
            let is_member =
                |index: &Value| *array.entries.get(index).unwrap_or(&array.default) == true.into();
            let members =
                candidates.into_iter().filter(is_member).map(|member| with_sets(pool, &member, element));
            Value::set_of(members.collect::<Option<Vec<_>>>()?)?
        }
        (Value::Array(array), Sort::Array(id) | Sort::Function(id)) => {
            let (index, element) = pool.array_parts(id);
            let mut result = Array::constant(with_sets(pool, &array.default, element)?).into();
            for (key, entry) in array.entries.iter() {
                let parts = [result, with_sets(pool, key, index)?, with_sets(pool, entry, element)?];
                result = Some(apply(Op::Store, parts.iter())).filter(Value::is_specified)?;
            }
            result
        }
        (Value::Seq(items), Sort::Seq(id)) => Value::Seq(
            items.iter().map(|item| with_sets(pool, item, pool.element(id))).collect::<Option<_>>()?,
        ),
        (Value::Data(id, values), _) => {
            let fields = values.iter().zip(&pool.constructor(*id).fields);
            Value::Data(
                *id,
                fields.map(|(value, field)| with_sets(pool, value, field.1)).collect::<Option<_>>()?,
            )
        }
        (Value::Unspecified, _) => return None,
        _ => value.clone(),
    })
}

/// `op` on the elements of `arrays` at each index. Z3 leaves some unions and the like so in its models.
pub(crate) fn pointwise(op: Op, arrays: &[Value]) -> Option<Value> {
    let arrays = arrays.iter().map(|value| if let Value::Array(array) = value { Some(array) } else { None });
    let arrays: Vec<_> = arrays.collect::<Option<_>>()?;
    let mut result = Array::constant(apply(op, arrays.iter().map(|array| &array.default))).into();
    for index in arrays.iter().flat_map(|array| array.entries.keys()) {
        let elements = arrays.iter().map(|array| array.entries.get(index).unwrap_or(&array.default));
        result = apply(Op::Store, [result, index.clone(), apply(op, elements)].iter());
    }
    Some(result)
}

impl Model {
    /// Whether the set `term` is seen to be finite. Its members need not be values that we can name.
    pub(crate) fn is_finite(&self, pool: &Pool, term: Term) -> bool {
        if self.value(pool, term).is_specified() {
            return true;
        }
        let mut set = self.smt.write(pool, term).and_then(|ast| self.evaluate(ast));
        while let Some((declaration, args)) = set.and_then(|ast| self.smt.application(ast)) {
            match self.smt.name(declaration).as_deref() {
                Some("store") => set = Some(args[0]),
                Some("const") => return self.smt.read_value(args[0]) == Some(false.into()),
                _ => break,
            }
        }
        false
    }
}
