//! Finite sets, as cvc5 defines them. A value lists its members in order, so each of those must have one spelling.

use std::fmt;

use itertools::Itertools;

use crate::signature::{Check, Checked, MANY};
use crate::{ElementId, Op, Pool, SetOp, Sort, Term, Value};

pub(crate) fn sort(op: SetOp, check: &Check) -> Checked {
    use Sort::{Bool, Int};
    // The set comes last, after any elements.
    let last = |count| {
        let position = check.arity(count)?.args.len() - 1;
        match check.sort(position) {
            Sort::Set(id) => Ok((Sort::Set(id), check.pool.element(id))),
            _ => check.mismatch(position, "a set"),
        }
    };
    match op {
        SetOp::Empty(id) => check.exactly([], Sort::Set(id)),
        SetOp::Singleton => check.collection_of_one().map(Sort::Set),
        SetOp::Union | SetOp::Inter => check.all(last(2..=MANY)?.0),
        SetOp::Minus => check.all(last(2..=2)?.0),
        SetOp::Subset => check.all(last(2..=2)?.0).and(Ok(Bool)),
        SetOp::Member => check.expect(0, last(2..=2)?.1).and(Ok(Bool)),
        SetOp::Insert => {
            let (set, element) = last(2..=MANY)?;
            (0..check.args.len() - 1).try_for_each(|position| check.expect(position, element).map(drop))?;
            Ok(set)
        }
        SetOp::Card => last(1..=1).and(Ok(Int)),
        SetOp::IsEmpty | SetOp::IsSingleton => last(1..=1).and(Ok(Bool)),
        SetOp::Choose => Ok(last(1..=1)?.1),
    }
}

pub(crate) fn apply<'a>(op: SetOp, args: impl ExactSizeIterator<Item = &'a Value> + Clone) -> Option<Value> {
    let arg = |position: usize| args.clone().nth(position);
    let members = |position| arg(position)?.as_set();
    let all = || args.clone().map(Value::as_set).collect::<Option<Vec<_>>>();
    let has = |set: &[Value], member: &Value| set.binary_search(member).is_ok();
    let those = |set: &[Value], test: &dyn Fn(&Value) -> bool| {
        Value::Set(set.iter().filter(|it| test(it)).cloned().collect())
    };
    Some(match op {
        SetOp::Empty(_) | SetOp::Singleton => Value::set_of(args.cloned())?,
        SetOp::Insert => {
            let count = args.len() - 1;
            Value::set_of(args.clone().take(count).chain(members(count)?).cloned())?
        }
        SetOp::Union => Value::Set(all()?.into_iter().kmerge().dedup().cloned().collect()),
        SetOp::Inter => {
            let sets = all()?;
            those(sets[0], &|member| sets[1..].iter().all(|set| has(set, member)))
        }
        SetOp::Minus => {
            let taken = members(1)?;
            those(members(0)?, &|member| !has(taken, member))
        }
        SetOp::Subset => {
            let larger = members(1)?;
            members(0)?.iter().all(|member| has(larger, member)).into()
        }
        SetOp::Member => has(members(1)?, arg(0).filter(|member| member.has_one_spelling())?).into(),
        SetOp::Card => (members(0)?.len() as i64).into(),
        SetOp::IsEmpty => members(0)?.is_empty().into(),
        SetOp::IsSingleton => (members(0)?.len() == 1).into(),
        // Of several members it may be any, and of none any element at all.
        SetOp::Choose => members(0)?.iter().exactly_one().ok()?.clone(),
    })
}

impl Value {
    /// The set of `members`, if it can be told which of them are equal.
    pub fn set_of(members: impl IntoIterator<Item = Value>) -> Option<Value> {
        let members = members.into_iter().sorted().dedup().collect_vec();
        members.iter().all(Value::has_one_spelling).then(|| Value::Set(members.into()))
    }
}

impl Pool {
    /// The term for the set of `members`, as cvc5 prints it.
    pub(crate) fn set_term(&mut self, id: ElementId, members: &[Value]) -> Term {
        let mut set = None;
        for member in members.iter().rev() {
            let singleton = self.holding(Op::Set(SetOp::Singleton), Sort::Set(id), member);
            set = Some(set.map_or(singleton, |rest| self.app(Op::Set(SetOp::Union), &[singleton, rest])));
        }
        set.unwrap_or_else(|| self.app(Op::Set(SetOp::Empty(id)), &[]))
    }

    /// The value of `term`, if it is written in that way.
    pub(crate) fn set_literal(&self, op: SetOp, mut term: Term) -> Option<Value> {
        if let SetOp::Empty(_) = op {
            return Value::set_of([]);
        }
        let mut members = Vec::new();
        while let (Op::Set(SetOp::Union), &[first, rest]) = (self.op(term), self.args(term)) {
            members.push(self.held(Op::Set(SetOp::Singleton), first)?);
            term = rest;
        }
        members.push(self.held(Op::Set(SetOp::Singleton), term)?);
        Value::set_of(members)
    }

    pub(crate) fn write_set_head(&self, out: &mut fmt::Formatter, op: SetOp) -> fmt::Result {
        match op {
            SetOp::Empty(id) => write!(out, "(as set.empty {})", self.show_sort(Sort::Set(id))),
            _ => out.write_str(Op::Set(op).name().expect("every other operator has a plain name")),
        }
    }
}
