//! The weights that a search tracks for one unknown.

use alchemist_problem::WeightTable;
use alchemist_term::Fun;
use itertools::Itertools;
use smallvec::SmallVec;

use crate::context::Context;

/// A number for each of some [`Scales`].
pub(crate) type Weights = SmallVec<[i64; 2]>;

#[derive(Default)]
pub(crate) struct Scales(Vec<Scale>);

struct Scale {
    symbol: Fun,
    table: WeightTable,
    /// No part of a solution weighs more.
    ceiling: i64,
}

impl Scales {
    /// Those of the unknown at `position`. `ceilings` has an entry for each weight of the specification, or is empty.
    pub fn of(cx: &mut Context, position: usize, ceilings: &[Option<i64>]) -> Scales {
        let Context { pool, spec, .. } = cx;
        let mut scales = Vec::new();
        for (weight, ceiling) in
            spec.conditions.weights.iter().zip(ceilings).filter(|it| it.0.unknown == position)
        {
            let table = weight.table.clone().unwrap_or_else(|| {
                let grammar = spec.grammar(pool, position);
                WeightTable::of_applications(pool, &grammar)
            });
            scales.push(Scale { symbol: weight.symbol, table, ceiling: ceiling.unwrap_or(i64::MAX) });
        }
        Scales(scales)
    }

    pub fn symbols(&self) -> impl Iterator<Item = Fun> {
        self.0.iter().map(|scale| scale.symbol)
    }

    pub fn zero(&self) -> Weights {
        self.0.iter().map(|_| 0).collect()
    }

    /// Those of the rule at `index` among the written rules of `symbol`.
    pub fn of_rule(&self, symbol: usize, index: usize) -> Weights {
        self.0.iter().map(|scale| scale.table.rules[symbol][index]).collect()
    }

    /// Those that a constant may have, where `symbol` has `(Constant S)`.
    pub fn of_constants(&self, symbol: usize) -> Vec<Weights> {
        let options = self.0.iter().map(|scale| scale.table.constants[symbol].iter().copied());
        options.multi_cartesian_product().map(Weights::from_vec).collect()
    }

    /// Those of a rule with its `own` and these `parts`, unless that is too heavy for any solution.
    pub fn sum<'a>(&self, own: &Weights, parts: impl Iterator<Item = &'a Weights>) -> Option<Weights> {
        let mut sums = own.clone();
        for part in parts {
            for (sum, &weight) in sums.iter_mut().zip(part) {
                *sum = sum.checked_add(weight)?;
            }
        }
        sums.iter().zip(&self.0).all(|(&sum, scale)| sum <= scale.ceiling).then_some(sums)
    }
}
