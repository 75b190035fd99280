//! Arrays that are constant at all but a few indices.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Op, Value};

/// A total map from indices to elements.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Array {
    /// The element at every index that has no entry.
    pub default: Value,
    /// The other elements.
    pub entries: BTreeMap<Value, Value>,
}

impl Array {
    fn get(&self, index: &Value) -> &Value {
        self.entries.get(index).unwrap_or(&self.default)
    }

    /// Whether the two are one map, if that can be told without knowing how many indices there are.
    pub(crate) fn same(&self, other: &Array) -> Option<bool> {
        let indices = || self.entries.keys().chain(other.entries.keys());
        let has_more_indices = indices().all(|index| matches!(index, Value::Number(_) | Value::String(_)));
        let defaults = self.default.same(&other.default).filter(|&same| same || has_more_indices);
        Value::all(indices().map(|index| self.get(index).same(other.get(index))).chain([defaults]))
    }
}

pub(crate) fn apply<'a>(op: Op, mut args: impl Iterator<Item = &'a Value>) -> Option<Value> {
    let first = args.next().filter(|first| first.is_specified())?;
    let (Value::Array(array), Op::Select | Op::Store) = (first, op) else {
        return Some(Value::Array(Arc::new(Array { default: first.clone(), entries: BTreeMap::new() })));
    };
    let index = args.next().filter(|index| index.has_one_spelling())?;
    let Some(element) = args.next() else { return Some(array.get(index).clone()) };
    let mut array = (**array).clone();
    match *element == array.default {
        true => array.entries.remove(index),
        false => array.entries.insert(index.clone(), element.is_specified().then(|| element.clone())?),
    };
    Some(Value::Array(Arc::new(array)))
}
