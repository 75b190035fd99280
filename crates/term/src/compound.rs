//! Sorts that are made of other sorts.

use indexmap::IndexSet;
use smallvec::{SmallVec, smallvec};

use crate::{Pool, Sort};

impl Pool {
    /// The sorts that `sort` is written with: an array's index and element, or the arguments of an instance.
    pub fn sort_parts(&self, sort: Sort) -> SmallVec<[Sort; 2]> {
        match sort {
            Sort::Array(id) | Sort::Function(id) => <[Sort; 2]>::from(self.array_parts(id)).into(),
            Sort::Seq(id) | Sort::Set(id) => smallvec![self.element(id)],
            Sort::Declared(id) => self.sort_args(id).into(),
            Sort::Bool | Sort::Int | Sort::Real | Sort::BitVec(_) | Sort::String | Sort::RegLan => {
                smallvec![]
            }
            Sort::Float(_) | Sort::Rounding => smallvec![],
        }
    }

    /// `sort` with as many other [parts](Pool::sort_parts).
    pub fn with_sort_parts(&mut self, sort: Sort, parts: &[Sort]) -> Sort {
        match sort {
            Sort::Array(_) => Sort::Array(self.array(parts[0], parts[1])),
            Sort::Function(_) => Sort::Function(self.array(parts[0], parts[1])),
            Sort::Seq(_) => Sort::Seq(self.elements(parts[0])),
            Sort::Set(_) => Sort::Set(self.elements(parts[0])),
            Sort::Declared(id) => Sort::Declared(self.instance(self.family(id), parts)),
            Sort::Bool | Sort::Int | Sort::Real | Sort::BitVec(_) | Sort::String | Sort::RegLan => sort,
            Sort::Float(_) | Sort::Rounding => sort,
        }
    }

    /// `sort` with `args` put in for the placeholders `params`.
    pub fn substitute_sort(&mut self, sort: Sort, params: &[Sort], args: &[Sort]) -> Sort {
        if let Some(position) = params.iter().position(|&param| param == sort) {
            return args[position];
        }
        let mut parts = self.sort_parts(sort);
        for part in &mut parts {
            *part = self.substitute_sort(*part, params, args);
        }
        self.with_sort_parts(sort, &parts)
    }

    /// Whether `part` is `sort`, or is written within it.
    pub fn sort_mentions(&self, sort: Sort, part: Sort) -> bool {
        sort == part || self.sort_parts(sort).into_iter().any(|inner| self.sort_mentions(inner, part))
    }

    /// The sorts of what a value of `sort` is made of: its parts, or for a datatype, its fields.
    pub fn constituents(&self, sort: Sort) -> Vec<Sort> {
        let Sort::Declared(id) = sort else { return self.sort_parts(sort).to_vec() };
        self.constructors(id)
            .iter()
            .flat_map(|&id| &self.constructor(id).fields)
            .map(|field| field.1)
            .collect()
    }

    /// Whether a value of `sort` may be, or hold, one whose sort passes `test`.
    pub fn sort_holds(&self, sort: Sort, test: impl Fn(Sort) -> bool) -> bool {
        if self.constituents(sort).is_empty() {
            return test(sort);
        }
        let mut reached = IndexSet::from([sort]);
        let mut next = 0;
        while let Some(&sort) = reached.get_index(next) {
            reached.extend(self.constituents(sort));
            next += 1;
        }
        reached.into_iter().any(test)
    }

    /// How many symbols `sort` is written with, if no more than `most`.
    pub fn sort_size(&self, sort: Sort, most: usize) -> Option<usize> {
        let mut waiting = vec![sort];
        for size in 0..=most {
            let Some(sort) = waiting.pop() else { return Some(size) };
            waiting.extend(self.sort_parts(sort));
        }
        None
    }

    /// The sort of functions from `params` to `result`. It is curried, so `(-> A B C)` is `(-> A (-> B C))`.
    pub fn function_sort(&mut self, params: &[Sort], result: Sort) -> Sort {
        params.iter().rfold(result, |rest, &param| Sort::Function(self.array(param, rest)))
    }

    /// The sorts that a value of `sort` takes, and the one that it then gives, which is no function's.
    pub fn uncurried(&self, mut sort: Sort) -> (Vec<Sort>, Sort) {
        let mut params = Vec::new();
        while let Sort::Function(id) = sort {
            let (param, rest) = self.array_parts(id);
            params.push(param);
            sort = rest;
        }
        (params, sort)
    }
}
