//! Finite sequences, as cvc5 defines them. They are strings over any sort, and share their algorithms.

use std::fmt;

use crate::signature::{Check, Checked, MANY};
use crate::string::{self, saturated};
use crate::{Args, ElementId, Op, Pool, SeqOp, Sort, Term, Value};

/// A longer sequence is not worked out. A few dozen doublings would fill any memory.
const LONGEST: usize = 1 << 16;

pub(crate) fn sort(op: SeqOp, check: &Check) -> Checked {
    use Sort::{Bool, Int};
    let own = || match check.args.first().map(|&first| check.pool.sort(first)) {
        Some(Sort::Seq(id)) => Ok((Sort::Seq(id), check.pool.element(id))),
        _ => check.arity(1..=MANY)?.mismatch(0, "a sequence"),
    };
    let sequence = || Ok(own()?.0);
    match op {
        SeqOp::Empty(id) => check.exactly([], Sort::Seq(id)),
        SeqOp::Unit => check.collection_of_one().map(Sort::Seq),
        SeqOp::Concat => check.all(sequence()?),
        SeqOp::Len => check.exactly([sequence()?], Int),
        SeqOp::Rev => check.exactly([sequence()?], sequence()?),
        SeqOp::Nth => check.exactly([sequence()?, Int], own()?.1),
        SeqOp::At => check.exactly([sequence()?, Int], sequence()?),
        SeqOp::Extract => check.exactly([sequence()?, Int, Int], sequence()?),
        SeqOp::Update => check.exactly([sequence()?, Int, sequence()?], sequence()?),
        SeqOp::IndexOf => check.exactly([sequence()?, sequence()?, Int], Int),
        SeqOp::PrefixOf | SeqOp::SuffixOf | SeqOp::Contains => check.exactly([sequence()?; 2], Bool),
        SeqOp::Replace | SeqOp::ReplaceAll => check.exactly([sequence()?; 3], sequence()?),
    }
}

pub(crate) fn apply<'a>(op: SeqOp, args: impl Iterator<Item = &'a Value> + Clone) -> Option<Value> {
    let arg = |position: usize| args.clone().nth(position);
    let items = |position| arg(position)?.as_sequence();
    // A search compares elements by their spelling.
    let searched = |position| items(position).filter(|items| items.iter().all(Value::has_one_spelling));
    let index = |position| arg(position)?.as_number().map(saturated);
    let joined = |parts: &[&[Value]]| {
        (parts.iter().map(|part| part.len()).sum::<usize>() <= LONGEST)
            .then(|| Value::Seq(parts.concat().into()))
    };
    Some(match op {
        SeqOp::Empty(_) => Value::Seq([].into()),
        SeqOp::Unit => Value::Seq([arg(0).filter(|item| item.is_specified())?.clone()].into()),
        SeqOp::Concat => joined(&args.clone().map(Value::as_sequence).collect::<Option<Vec<_>>>()?)?,
        SeqOp::Len => (items(0)?.len() as i64).into(),
        SeqOp::Rev => Value::Seq(items(0)?.iter().rev().cloned().collect()),
        SeqOp::Nth => items(0)?.get(usize::try_from(index(1)?).ok()?)?.clone(),
        SeqOp::At => Value::Seq(string::substring(items(0)?, index(1)?, 1).into()),
        SeqOp::Extract => Value::Seq(string::substring(items(0)?, index(1)?, index(2)?).into()),
        SeqOp::Update => joined(&string::update(items(0)?, index(1)?, items(2)?))?,
        SeqOp::IndexOf => string::index_of(searched(0)?, searched(1)?, index(2)?).into(),
        SeqOp::PrefixOf => searched(1)?.starts_with(searched(0)?).into(),
        SeqOp::SuffixOf => searched(1)?.ends_with(searched(0)?).into(),
        SeqOp::Contains => string::find(searched(0)?, searched(1)?, 0).is_some().into(),
        SeqOp::Replace => {
            let (whole, old, new) = (searched(0)?, searched(1)?, items(2)?);
            match string::find(whole, old, 0) {
                Some(at) => joined(&string::splice(whole, at, old.len(), new))?,
                None => arg(0)?.clone(),
            }
        }
        SeqOp::ReplaceAll if items(0)?.len().saturating_mul(items(2)?.len()) > LONGEST => return None,
        SeqOp::ReplaceAll => Value::Seq(string::replace_all(searched(0)?, searched(1)?, items(2)?).into()),
    })
}

impl Pool {
    /// The term for the sequence of `items`, as cvc5 prints it.
    pub(crate) fn sequence_term(&mut self, id: ElementId, items: &[Value]) -> Term {
        let units: Args =
            items.iter().map(|item| self.holding(Op::Seq(SeqOp::Unit), Sort::Seq(id), item)).collect();
        match units[..] {
            [] => self.app(Op::Seq(SeqOp::Empty(id)), &[]),
            [only] => only,
            _ => self.app(Op::Seq(SeqOp::Concat), &units),
        }
    }

    /// The value of `term`, if it is written in that way.
    pub(crate) fn sequence_literal(&self, op: SeqOp, term: Term) -> Option<Value> {
        let units = if let SeqOp::Empty(_) | SeqOp::Concat = op { self.args(term) } else { &[term] };
        let item = |&unit: &Term| self.held(Op::Seq(SeqOp::Unit), unit);
        units.iter().map(item).collect::<Option<_>>().map(Value::Seq)
    }

    pub(crate) fn write_sequence_head(&self, out: &mut fmt::Formatter, op: SeqOp) -> fmt::Result {
        match op {
            SeqOp::Empty(id) => write!(out, "(as seq.empty {})", self.show_sort(Sort::Seq(id))),
            _ => out.write_str(Op::Seq(op).name().expect("every other operator has a plain name")),
        }
    }
}
