//! Sparse linear forms and comparisons, over any kind of variable.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

use itertools::{EitherOrBoth, Itertools};

use crate::Number;

/// A sum of multiples of variables, plus a constant.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Linear<V> {
    /// Sorted by variable, with no zero coefficient.
    terms: Vec<(V, Number)>,
    /// The value where every variable is 0.
    pub constant: Number,
}

impl<V: Copy + Ord> Linear<V> {
    /// The sum of `terms` and `constant`. A variable may come more than once.
    pub fn new(terms: impl IntoIterator<Item = (V, Number)>, constant: Number) -> Self {
        let mut terms: Vec<_> = terms.into_iter().collect();
        terms.sort_by_key(|(variable, _)| *variable);
        terms.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            if same {
                kept.1 += &next.1;
            }
            same
        });
        terms.retain(|(_, coefficient)| !coefficient.is_zero());
        Linear { terms, constant }
    }

    /// The form with no variable.
    pub fn constant(constant: Number) -> Self {
        Linear { terms: Vec::new(), constant }
    }

    /// The form that is one variable.
    pub fn variable(variable: V) -> Self {
        Linear { terms: vec![(variable, Number::ONE)], constant: Number::ZERO }
    }

    /// The variables in order, each with its coefficient, which is never 0.
    pub fn terms(&self) -> &[(V, Number)] {
        &self.terms
    }

    /// The value, if the form has no variable.
    pub fn as_constant(&self) -> Option<&Number> {
        self.terms.is_empty().then_some(&self.constant)
    }

    /// The coefficient of `variable`, unless it is 0.
    pub fn coefficient(&self, variable: V) -> Option<&Number> {
        let position = self.terms.binary_search_by_key(&variable, |(variable, _)| *variable).ok()?;
        Some(&self.terms[position].1)
    }

    /// The form with `offset` added.
    pub fn shifted(&self, offset: &Number) -> Self {
        Linear { terms: self.terms.clone(), constant: &self.constant + offset }
    }

    /// The form plus `factor` times `other`.
    pub fn plus_multiple(&self, factor: &Number, other: &Self) -> Self {
        let merged = self.terms.iter().merge_join_by(&other.terms, |left, right| left.0.cmp(&right.0));
        let terms = merged.map(|pair| match pair {
            EitherOrBoth::Left(left) => left.clone(),
            EitherOrBoth::Right(right) => (right.0, factor * &right.1),
            EitherOrBoth::Both(left, right) => (left.0, &left.1 + factor * &right.1),
        });
        Linear {
            terms: terms.filter(|(_, coefficient)| !coefficient.is_zero()).collect(),
            constant: &self.constant + factor * &other.constant,
        }
    }

    /// The form with `value` put in for `variable`.
    pub fn substitute(&self, variable: V, value: &Self) -> Self {
        match self.coefficient(variable) {
            Some(coefficient) => self.plus_multiple(coefficient, &(value - &Linear::variable(variable))),
            None => self.clone(),
        }
    }

    /// What `variable` must be for the form to be 0, if it occurs.
    pub fn solve_for(&self, variable: V) -> Option<Self> {
        let factor = -Number::ONE / self.coefficient(variable)?;
        Some(Linear::variable(variable).plus_multiple(&factor, self))
    }

    /// The same form over other variables.
    pub fn rename<W: Copy + Ord>(&self, mut rename: impl FnMut(V) -> W) -> Linear<W> {
        let terms = self.terms.iter().map(|(variable, coefficient)| (rename(*variable), coefficient.clone()));
        Linear::new(terms, self.constant.clone())
    }

    /// Two forms without a negative number whose difference is this one.
    pub fn sides(&self) -> (Self, Self) {
        let terms = self.terms.iter().filter(|(_, coefficient)| coefficient.is_positive()).cloned().collect();
        let positive = Linear { terms, constant: self.constant.clone().max(Number::ZERO) };
        let negative = &positive - self;
        (positive, negative)
    }

    /// The greatest common divisor of the coefficients; 0 for a constant.
    pub fn content(&self) -> Number {
        self.terms.iter().fold(Number::ZERO, |common, (_, coefficient)| common.gcd(coefficient))
    }
}

impl Linear<usize> {
    /// The value where variable `i` is `point[i]`.
    #[inline]
    pub fn at(&self, point: &[Number]) -> Number {
        let in_words = || {
            self.terms.iter().try_fold(self.constant.to_i64()?, |sum, (index, coefficient)| {
                sum.checked_add(coefficient.to_i64()?.checked_mul(point[*index].to_i64()?)?)
            })
        };
        in_words().map(Number::from).unwrap_or_else(|| {
            self.terms
                .iter()
                .fold(self.constant.clone(), |sum, (index, factor)| sum + factor * &point[*index])
        })
    }
}

impl<V: Copy + Ord> Add for &Linear<V> {
    type Output = Linear<V>;

    fn add(self, other: Self) -> Linear<V> {
        self.plus_multiple(&Number::ONE, other)
    }
}

impl<V: Copy + Ord> Sub for &Linear<V> {
    type Output = Linear<V>;

    fn sub(self, other: Self) -> Linear<V> {
        self.plus_multiple(&-Number::ONE, other)
    }
}

impl<V: Copy + Ord> Mul<&Number> for &Linear<V> {
    type Output = Linear<V>;

    fn mul(self, factor: &Number) -> Linear<V> {
        Linear::constant(Number::ZERO).plus_multiple(factor, self)
    }
}

impl<V: Copy + Ord> Neg for &Linear<V> {
    type Output = Linear<V>;

    fn neg(self) -> Linear<V> {
        self * &-Number::ONE
    }
}

/// How a form stands to 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Relation {
    /// `<=`
    Le,
    /// `<`
    Lt,
    /// `=`
    Eq,
}

impl Relation {
    /// Whether a value that compares so with 0 is in the relation.
    #[inline]
    pub fn admits(self, sign: Ordering) -> bool {
        match self {
            Relation::Le => sign.is_le(),
            Relation::Lt => sign.is_lt(),
            Relation::Eq => sign.is_eq(),
        }
    }
}

/// The statement `form <= 0`, `form < 0` or `form = 0`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Comparison<V> {
    /// The left side.
    pub form: Linear<V>,
    /// How it stands to 0.
    pub relation: Relation,
}

impl<V: Copy + Ord> Comparison<V> {
    /// The truth of a comparison that has no variable.
    pub fn as_constant(&self) -> Option<bool> {
        Some(self.relation.admits(self.form.as_constant()?.sign()))
    }

    /// The opposite inequality. An equation has none.
    pub fn negated(&self) -> Option<Self> {
        let relation = match self.relation {
            Relation::Le => Relation::Lt,
            Relation::Lt => Relation::Le,
            Relation::Eq => return None,
        };
        Some(Comparison { form: -&self.form, relation })
    }

    /// The one spelling of this statement with coprime integer coefficients. Where the variables
    /// are `integral`, the constant is an integer too and no inequality is strict.
    pub fn normalised(&self, integral: bool) -> Self {
        let Some((_, first)) = self.form.terms.first() else { return self.clone() };
        let flip = self.relation == Relation::Eq && first.is_negative();
        let scale = if flip { -Number::ONE } else { Number::ONE } / self.form.content();
        let mut form = if scale.is_one() { self.form.clone() } else { &self.form * &scale };
        if !integral {
            return Comparison { form, relation: self.relation };
        }
        match self.relation {
            Relation::Le => form.constant = form.constant.ceil(),
            Relation::Lt => form.constant = form.constant.floor() + Number::ONE,
            Relation::Eq if form.constant.is_integer() => return Comparison { form, relation: Relation::Eq },
            Relation::Eq => form = Linear::constant(Number::ONE),
        }
        Comparison { form, relation: Relation::Le }
    }
}

impl Comparison<usize> {
    /// The truth where variable `i` is `point[i]`.
    #[inline]
    pub fn holds(&self, point: &[Number]) -> bool {
        self.relation.admits(self.form.at(point).sign())
    }
}
