//! What an invariant may say of bit-vectors: comparisons, and affine equations modulo a power of two.

use alchemist_learner::{Hull, Plane};
use alchemist_problem::constants;
use alchemist_term::{BvOp, BvRelation, Number, Op, Pool, Sort, Term, Value, apply};
use itertools::Itertools;

/// Each constant makes four guards for each parameter.
const MOST_CONSTANTS: usize = 6;

/// A predicate's parameters of one width, each with its position.
pub(super) struct Words {
    width: u32,
    params: Vec<(usize, Term)>,
}

impl Words {
    /// Each width among the `kept` parameters.
    pub fn all(pool: &Pool, params: &[Term], kept: &[usize]) -> Vec<Words> {
        let word = |&at: &usize| match pool.sort(params[at]) {
            Sort::BitVec(width) => Some((width, (at, params[at]))),
            _ => None,
        };
        let groups = kept.iter().filter_map(word).into_group_map().into_iter().sorted();
        groups.map(|(width, params)| Words { width, params }).collect()
    }

    pub fn count(&self) -> usize {
        self.params.len()
    }

    /// Each parameter's parity, and its orders with the others and with the constants of `formula`.
    pub fn comparisons(&self, pool: &mut Pool, formula: Term) -> Vec<Term> {
        let sort = Sort::BitVec(self.width);
        let values = constants(pool, formula, sort).into_iter().take(MOST_CONSTANTS);
        let mut others = values.map(|value| pool.constant(value, sort)).collect_vec();
        let [zero, one] = [Number::ZERO, Number::ONE].map(|number| self.constant(pool, &number));
        let mut atoms = Vec::new();
        for &(_, param) in &self.params {
            let low_bit = pool.app(Op::Bv(BvOp::And), &[param, one]);
            atoms.push(pool.app(Op::Eq, &[low_bit, zero]));
            for (&other, order) in others.iter().cartesian_product([BvRelation::Ule, BvRelation::Sle]) {
                atoms.push(pool.app(Op::BvCompare(order), &[param, other]));
                atoms.push(pool.app(Op::BvCompare(order), &[other, param]));
            }
            others.push(param);
        }
        atoms
    }

    /// A state's words as signed numbers, so that a step down from 0 is a small one.
    pub fn point(&self, values: &[Value]) -> Vec<Number> {
        let negate = |word: &Value| apply(Op::BvNeg, [word].into_iter());
        self.params.iter().map(|&(at, _)| signed(&values[at], &negate(&values[at]))).collect()
    }

    /// Widens `hull` by a state, unless that only seems to be outside because it has wrapped round.
    pub fn widen(&self, hull: &mut Hull, values: &[Value]) {
        let point = self.point(values);
        let zero = self.word(&Number::ZERO);
        if hull.equations().iter().any(|equation| self.word(&whole(equation).at(&point)) != zero) {
            hull.add(&point);
        }
    }

    /// That `plane` is 0, in the arithmetic of words.
    pub fn equation(&self, pool: &mut Pool, plane: &Plane) -> Term {
        let sides = <[Plane; 2]>::from(whole(plane).sides()).map(|side| {
            let mut parts = Vec::new();
            for (input, factor) in side.terms() {
                let pair = [self.constant(pool, factor), self.params[*input].1];
                parts.push(if factor.is_one() { pair[1] } else { pool.app(Op::Bv(BvOp::Mul), &pair) });
            }
            if parts.is_empty() || !side.constant.is_zero() {
                parts.push(self.constant(pool, &side.constant));
            }
            parts[1..].iter().fold(parts[0], |sum, &part| pool.app(Op::Bv(BvOp::Add), &[sum, part]))
        });
        pool.app(Op::Eq, &sides)
    }

    fn word(&self, integer: &Number) -> Value {
        apply(Op::IntToBv(self.width), [&integer.clone().into()].into_iter())
    }

    fn constant(&self, pool: &mut Pool, integer: &Number) -> Term {
        pool.constant(self.word(integer), Sort::BitVec(self.width))
    }
}

/// The number nearest to 0 that `word` stands for, given its negation.
fn signed(word: &Value, negation: &Value) -> Number {
    let [up, down] = [word, negation]
        .map(|word| apply(Op::BvToNat, [word].into_iter()).as_number().cloned().unwrap_or_default());
    if up <= down { up } else { -down }
}

/// `plane` with coprime integer coefficients.
fn whole(plane: &Plane) -> Plane {
    plane * &(Number::ONE / plane.content())
}
