//! What sequences and sets have in common: a sort of elements.

use crate::signature::{Check, Checked};
use crate::{ElementId, Op, Pool, Sort, Term, Value};

impl Pool {
    /// What names `element` in the sorts of its sequences and its sets.
    pub fn elements(&mut self, element: Sort) -> ElementId {
        ElementId(self.elements.insert_full(element).0 as u32)
    }

    /// The sort of the elements.
    pub fn element(&self, id: ElementId) -> Sort {
        self.elements[id.0 as usize]
    }

    /// `unit`, which makes a `collection` of one element, on that of this `value`.
    pub(crate) fn holding(&mut self, unit: Op, collection: Sort, value: &Value) -> Term {
        let element = self.constant(value.clone(), self.sort_parts(collection)[0]);
        self.app(unit, &[element])
    }

    /// The value that `term` holds, if it is `unit` on a literal, or on constructors of literals.
    pub(crate) fn held(&self, unit: Op, term: Term) -> Option<Value> {
        let (true, &[element]) = (self.op(term) == unit, self.args(term)) else { return None };
        let is_built = |part| matches!(self.op(part), Op::Construct(_));
        // A datatype may recur through a collection, to a depth that no stack holds.
        let is_flat = |part| !matches!(self.sort(part), Sort::Seq(_) | Sort::Set(_));
        let is_value = |part| is_built(part) || is_flat(part) && self.literal(part).is_some();
        if !is_built(element) {
            return self.literal(element);
        }
        self.walk(&[element], is_built).into_iter().all(is_value).then(|| self.evaluate(element))
    }
}

impl Check<'_> {
    /// The elements of a collection that holds the one argument. [`Pool::try_app`] has named them.
    pub fn collection_of_one(&self) -> Checked<ElementId> {
        let known = self.pool.elements.get_index_of(&self.arity(1..=1)?.sort(0));
        known.map_or_else(|| self.mismatch(0, "an element"), |position| Ok(ElementId(position as u32)))
    }
}
