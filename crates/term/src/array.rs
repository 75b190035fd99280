//! Arrays that are constant at all but a few indices.

use rpds::RedBlackTreeMapSync;

use crate::{Op, Value};

/// A total map from indices to elements.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Array {
    /// The element at every index that has no entry.
    pub default: Value,
    /// The other elements. The map is persistent, so a `store` shares all but one path with its source.
    pub entries: RedBlackTreeMapSync<Value, Value>,
}

impl Array {
    /// The array that has `element` everywhere.
    pub fn constant(element: Value) -> Array {
        Array { default: element, entries: RedBlackTreeMapSync::new_sync() }
    }

    fn get(&self, index: &Value) -> &Value {
        self.entries.get(index).unwrap_or(&self.default)
    }

    /// Whether the two are one map, if that can be told without knowing how many indices there are.
    pub(crate) fn same(&self, other: &Array) -> Option<bool> {
        let indices = || self.entries.keys().chain(other.entries.keys());
        if indices().next().is_some_and(|index| index.as_bool().is_some()) {
            return Value::all(
                [false, true].map(Value::from).iter().map(|it| self.get(it).same(other.get(it))),
            );
        }
        let has_more_indices = indices().all(|index| matches!(index, Value::Number(_) | Value::String(_)));
        let defaults = self.default.same(&other.default).filter(|&same| same || has_more_indices);
        Value::all(indices().map(|index| self.get(index).same(other.get(index))).chain([defaults]))
    }
}

pub(crate) fn apply<'a>(op: Op, mut args: impl Iterator<Item = &'a Value>) -> Option<Value> {
    let first = args.next().filter(|first| first.is_specified())?;
    let (Value::Array(array), Op::Select | Op::Store) = (first, op) else {
        return Some(Array::constant(first.clone()).into());
    };
    let index = args.next().filter(|index| index.has_one_spelling())?;
    let Some(element) = args.next() else { return Some(array.get(index).clone()) };
    if !element.is_specified() {
        return None;
    }
    let entries = if *element == array.default {
        array.entries.remove(index)
    } else {
        array.entries.insert(index.clone(), element.clone())
    };
    Some(Array { default: array.default.clone(), entries }.into())
}
