//! The sorts that each operator takes and gives.

use std::ops::RangeInclusive;

use crate::{BvOp, Op, Pool, ReOp, Sort, StrOp, Term, float, sequence, set};

/// Why an operator cannot be applied to some arguments.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SortError {
    /// There are too few or too many.
    #[error("takes {}, but is given {found}", count(expected))]
    Arity {
        /// How many it takes.
        expected: RangeInclusive<usize>,
        /// How many there are.
        found: usize,
    },
    /// One has the wrong sort.
    #[error("expected {expected}, found {found}")]
    Argument {
        /// Which one, from 0.
        position: usize,
        /// What it should be, in words.
        expected: String,
        /// Its sort.
        found: String,
    },
    /// An index, or the width of the result, is out of range.
    #[error("has an index or a width that is out of range")]
    Index,
}

fn count(range: &RangeInclusive<usize>) -> String {
    let (least, most) = (*range.start(), *range.end());
    format!(
        "{}{least} argument{}",
        if least == most { "" } else { "at least " },
        if least == 1 { "" } else { "s" }
    )
}

pub(crate) const MANY: usize = usize::MAX;

/// The arguments of one application.
pub(crate) struct Check<'a> {
    pub pool: &'a Pool,
    pub args: &'a [Term],
}

pub(crate) type Checked<T = Sort> = Result<T, SortError>;

impl Check<'_> {
    pub fn arity(&self, expected: RangeInclusive<usize>) -> Checked<&Self> {
        let found = self.args.len();
        if expected.contains(&found) { Ok(self) } else { Err(SortError::Arity { expected, found }) }
    }

    pub fn sort(&self, position: usize) -> Sort {
        self.pool.sort(self.args[position])
    }

    pub fn mismatch<T>(&self, position: usize, expected: impl ToString) -> Checked<T> {
        let found = self.pool.show_sort(self.sort(position)).to_string();
        Err(SortError::Argument { position, expected: expected.to_string(), found })
    }

    pub fn expect(&self, position: usize, sort: Sort) -> Checked {
        if self.sort(position) == sort {
            Ok(sort)
        } else {
            self.mismatch(position, self.pool.show_sort(sort))
        }
    }

    pub fn all(&self, sort: Sort) -> Checked {
        (0..self.args.len()).try_fold(sort, |sort, position| self.expect(position, sort))
    }

    pub fn exactly(
        &self,
        sorts: impl IntoIterator<Item = Sort, IntoIter: ExactSizeIterator>,
        result: Sort,
    ) -> Checked {
        let sorts = sorts.into_iter();
        self.arity(sorts.len()..=sorts.len())?;
        sorts.enumerate().try_fold(result, |_, (position, sort)| self.expect(position, sort).and(Ok(result)))
    }

    fn numbers(&self) -> Checked {
        if self.sort(0).is_numeric() { self.all(self.sort(0)) } else { self.mismatch(0, "Int or Real") }
    }

    pub fn width(&self, position: usize) -> Checked<u32> {
        if let Sort::BitVec(width) = self.sort(position) {
            Ok(width)
        } else {
            self.mismatch(position, "a bit-vector")
        }
    }

    fn vectors(&self) -> Checked {
        self.all(Sort::BitVec(self.width(0)?))
    }

    /// A vector of the width that `resize` makes of the one argument's.
    fn resized(&self, resize: impl Fn(u32) -> Option<u32>) -> Checked {
        vector(resize(self.arity(1..=1)?.width(0)?))
    }

    /// The first `count` sorts that a function of `sort` takes, and the sort that it then has.
    fn parameters(&self, mut sort: Sort, count: usize) -> Checked<(Vec<Sort>, Sort)> {
        let mut params = Vec::new();
        while params.len() < count {
            let Sort::Function(id) = sort else {
                return Err(SortError::Arity { expected: params.len()..=params.len(), found: count });
            };
            let (param, rest) = self.pool.array_parts(id);
            params.push(param);
            sort = rest;
        }
        Ok((params, sort))
    }

    /// The first argument is the function, and an error counts only the others.
    fn application(&self) -> Checked {
        let (params, rest) = self.parameters(self.sort(0), self.args.len() - 1)?;
        Check { pool: self.pool, args: &self.args[1..] }.exactly(params, rest)
    }

    fn array(&self) -> Checked<(Sort, Sort)> {
        if let Sort::Array(array) = self.sort(0) {
            Ok(self.pool.array_parts(array))
        } else {
            self.mismatch(0, "an array")
        }
    }
}

pub(crate) fn vector(width: Option<u32>) -> Checked {
    width.filter(|&width| width > 0).map(Sort::BitVec).ok_or(SortError::Index)
}

impl Pool {
    /// The sort of `op` applied to `args`.
    pub(crate) fn result_sort(&self, op: Op, args: &[Term]) -> Checked {
        use Sort::{Bool, Int, Real};
        let check = Check { pool: self, args };
        match op {
            Op::Const(_) | Op::Var(_) => unreachable!("constants and variables are not applied"),
            Op::Call(function) | Op::Recur(function) => {
                let function = self.function(function);
                check.exactly(function.params.iter().map(|&param| self.sort(param)), function.sort)
            }
            Op::Apply => check.arity(2..=MANY)?.application(),
            Op::Tabulated(id) => check.exactly([Sort::Array(id)], Sort::Function(id)),
            Op::Lambda(id) => {
                let (params, rest) = check.arity(2..=MANY)?.parameters(Sort::Function(id), args.len() - 1)?;
                check.exactly([params, vec![rest]].concat(), Sort::Function(id))
            }
            Op::Match => {
                let (subject, result) = (check.arity(3..=MANY)?.sort(0), check.sort(2));
                check.exactly([vec![subject], [subject, result].repeat(args.len() / 2)].concat(), result)
            }
            Op::Not => check.exactly([Bool], Bool),
            Op::And | Op::Or => check.arity(1..=MANY)?.all(Bool),
            Op::Xor | Op::Implies => check.arity(2..=MANY)?.all(Bool),
            Op::Eq | Op::Distinct => check.arity(2..=MANY)?.all(check.sort(0)).and(Ok(Bool)),
            Op::Ite => check.arity(3..=3)?.exactly([Bool, check.sort(1), check.sort(1)], check.sort(1)),
            Op::Add | Op::Sub | Op::Mul => check.arity(1..=MANY)?.numbers(),
            Op::Divide => check.arity(2..=MANY)?.all(Real),
            Op::Div => check.arity(2..=MANY)?.all(Int),
            Op::Mod => check.exactly([Int, Int], Int),
            Op::Abs => check.arity(1..=1)?.numbers(),
            Op::Le | Op::Lt | Op::Ge | Op::Gt => check.arity(2..=MANY)?.numbers().and(Ok(Bool)),
            Op::ToReal | Op::Coerce => check.exactly([Int], Real),
            Op::ToInt => check.exactly([Real], Int),
            Op::IsInt => check.exactly([Real], Bool),
            Op::BvNot | Op::BvNeg | Op::RotateLeft(_) | Op::RotateRight(_) => check.resized(Some),
            Op::Bv(BvOp::And | BvOp::Or | BvOp::Xor | BvOp::Add | BvOp::Sub | BvOp::Mul) => {
                check.arity(2..=MANY)?.vectors()
            }
            Op::Bv(_) => check.arity(2..=2)?.vectors(),
            Op::BvCompare(_) => check.arity(2..=2)?.vectors().and(Ok(Bool)),
            Op::BvComp => check.arity(2..=2)?.vectors().and(Ok(Sort::BitVec(1))),
            Op::BvRedOr | Op::BvRedAnd => check.resized(Some).and(Ok(Bool)),
            Op::BvToNat => check.resized(Some).and(Ok(Int)),
            Op::IntToBv(width) => check.exactly([Int], vector(Some(width))?),
            Op::Concat => {
                check.arity(2..=MANY)?;
                let add =
                    |sum: u32, position| sum.checked_add(check.width(position)?).ok_or(SortError::Index);
                (0..args.len()).try_fold(0, add).map(Sort::BitVec)
            }
            Op::Extract(high, low) => {
                check.resized(|width| (low <= high && high < width).then(|| high - low + 1))
            }
            Op::ZeroExtend(extra) | Op::SignExtend(extra) => check.resized(|width| width.checked_add(extra)),
            Op::Repeat(count) => check.resized(|width| width.checked_mul(count)),
            Op::Float(op) => float::sort(op, &check),
            Op::Seq(op) => sequence::sort(op, &check),
            Op::Set(op) => set::sort(op, &check),
            Op::Str(op) => string_sort(op, &check),
            Op::Re(op) => language_sort(op, &check),
            Op::ReLoop(..) => check.exactly([Sort::RegLan], Sort::RegLan),
            Op::Select => {
                let (index, element) = check.arity(2..=2)?.array()?;
                check.exactly([check.sort(0), index], element)
            }
            Op::Store => {
                let (index, element) = check.arity(3..=3)?.array()?;
                check.exactly([check.sort(0), index, element], check.sort(0))
            }
            Op::ConstArray(array) => check.exactly([self.array_parts(array).1], Sort::Array(array)),
            Op::Construct(id) => {
                let constructor = self.constructor(id);
                check.exactly(
                    constructor.fields.iter().map(|field| field.1),
                    Sort::Declared(constructor.datatype),
                )
            }
            Op::Field(id, field) => {
                let constructor = self.constructor(id);
                check.exactly([Sort::Declared(constructor.datatype)], constructor.fields[field as usize].1)
            }
            Op::Is(id) => check.exactly([Sort::Declared(self.constructor(id).datatype)], Bool),
            Op::Forall | Op::Exists => check.arity(2..=MANY)?.expect(args.len() - 1, Bool),
            Op::Let => {
                check.arity(3..=MANY)?;
                (0..args.len() / 2)
                    .try_for_each(|pair| check.expect(2 * pair + 1, check.sort(2 * pair)).map(drop))?;
                Ok(check.sort(args.len() - 1))
            }
        }
    }
}

fn string_sort(op: StrOp, check: &Check) -> Checked {
    use Sort::{Bool, Int, String};
    match op {
        StrOp::Concat => check.arity(1..=MANY)?.all(String),
        StrOp::Lt | StrOp::Le => check.arity(2..=MANY)?.all(String).and(Ok(Bool)),
        StrOp::Len | StrOp::ToCode | StrOp::ToInt => check.exactly([String], Int),
        StrOp::FromCode | StrOp::FromInt => check.exactly([Int], String),
        StrOp::At => check.exactly([String, Int], String),
        StrOp::Substr => check.exactly([String, Int, Int], String),
        StrOp::IndexOf => check.exactly([String, String, Int], Int),
        StrOp::PrefixOf | StrOp::SuffixOf | StrOp::Contains => check.exactly([String, String], Bool),
        StrOp::Replace | StrOp::ReplaceAll => check.exactly([String; 3], String),
        StrOp::ToUpper | StrOp::ToLower | StrOp::Rev => check.exactly([String], String),
        StrOp::Update => check.exactly([String, Int, String], String),
        StrOp::ReplaceRe | StrOp::ReplaceReAll => check.exactly([String, Sort::RegLan, String], String),
        StrOp::IsDigit => check.exactly([String], Bool),
    }
}

fn language_sort(op: ReOp, check: &Check) -> Checked {
    use Sort::{Bool, RegLan, String};
    match op {
        ReOp::FromStr => check.exactly([String], RegLan),
        ReOp::Matches => check.exactly([String, RegLan], Bool),
        ReOp::None | ReOp::All | ReOp::AllChar => check.exactly([], RegLan),
        ReOp::Concat | ReOp::Union | ReOp::Inter | ReOp::Diff => check.arity(2..=MANY)?.all(RegLan),
        ReOp::Comp | ReOp::Star | ReOp::Plus | ReOp::Opt => check.exactly([RegLan], RegLan),
        ReOp::Range => check.exactly([String, String], RegLan),
    }
}
