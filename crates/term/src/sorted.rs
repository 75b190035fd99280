//! Whether values and terms that came from elsewhere have the sorts that they claim.

use crate::{Op, Pool, Sort, Term, Value, string};

impl Pool {
    /// Whether `value` is a member of `sort`. A language or a closure counts as none, since no model has those.
    pub fn is_of_sort(&self, value: &Value, sort: Sort) -> bool {
        match (value, sort) {
            (Value::Bool(_), Sort::Bool) | (Value::Number(_), Sort::Real) => true,
            (Value::Number(number), Sort::Int) => number.is_integer(),
            (Value::BitVec(bits), Sort::BitVec(width)) => bits.width() == width,
            (Value::Float(float), Sort::Float(format)) => float.format() == format,
            (Value::Rounding(_), Sort::Rounding) => true,
            (Value::String(codes), Sort::String) => codes.iter().all(|&code| code <= string::MAX_CODE),
            (Value::Seq(items), Sort::Seq(id)) | (Value::Set(items), Sort::Set(id)) => {
                items.iter().all(|item| self.is_of_sort(item, self.element(id)))
            }
            (Value::Data(id, values), Sort::Declared(datatype)) => {
                let constructor = self.constructor(*id);
                constructor.datatype == datatype
                    && constructor.fields.len() == values.len()
                    && constructor
                        .fields
                        .iter()
                        .zip(values.iter())
                        .all(|(field, value)| self.is_of_sort(value, field.1))
            }
            (Value::Array(array), Sort::Array(id) | Sort::Function(id)) => {
                let (index, element) = self.array_parts(id);
                self.is_of_sort(&array.default, element)
                    && array
                        .entries
                        .iter()
                        .all(|(key, value)| self.is_of_sort(key, index) && self.is_of_sort(value, element))
            }
            _ => false,
        }
    }

    /// Whether the head of `term` suits its arguments and its sort. [`Pool::constant`] and
    /// [`Pool::with_args`] take that on trust.
    pub fn is_well_sorted(&self, term: Term) -> bool {
        match (self.op(term), self.value(term)) {
            (Op::Var(_), _) => true,
            (_, Some(value)) => self.is_of_sort(value, self.sort(term)),
            (op, None) => self.result_sort(op, self.args(term)).is_ok_and(|sort| sort == self.sort(term)),
        }
    }
}
