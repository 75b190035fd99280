//! Solves a [`Compiled`] for the output at one point, and for the point given a leaf.
//!
//! The roots cut the line of outputs into cells: cell 2i + 1 is the i-th smallest root, and the even
//! cells are the gaps. No atom changes within a cell, so one pass over the circuit, with a bit for
//! each cell, gives every output that is right.

use std::ops::Bound::{self, Excluded, Included, Unbounded};

use alchemist_learner::{Guard, Interval, Outputs, Plane};
use alchemist_term::{Number, Relation, Sort, Value};
use itertools::Itertools;

use super::compiled::{Compiled, Subformula};
use super::{coordinate, value};
use crate::context::{Work, price};

/// The right outputs at one point.
pub(crate) struct Solved {
    /// Under an opaque atom, only those that are roots.
    pub outputs: Outputs,
    /// The value of each of the relation's roots.
    roots: Vec<Number>,
}

impl Compiled {
    /// The work of solving at one point.
    pub fn cost(&self) -> Work {
        let steps = self.nodes.len() + self.coordinates.len() + self.features.cost();
        price::POINT + price::EVALUATION * (steps + self.opaque.cost() * self.roots.len())
    }

    /// `inputs` followed by the features there. One that is unspecified is taken as 0.
    pub fn point(&mut self, inputs: &[Number]) -> Vec<Number> {
        let mut point = inputs[..self.arity].to_vec();
        if self.coordinates.len() > self.arity {
            self.features.run(values(inputs, &self.sorts));
            point.extend(self.features.outputs().map(|feature| coordinate(feature).unwrap_or_default()));
        }
        point
    }

    pub fn solve(&mut self, point: &[Number]) -> Solved {
        let roots = self.roots.iter().map(|root| root.at(point)).collect_vec();
        let mut cuts = roots.iter().collect_vec();
        cuts.sort_unstable();
        cuts.dedup();
        let ranks = roots.iter().map(|root| cuts.partition_point(|&cut| cut < root)).collect_vec();
        let mut opaque = Vec::new();
        for &cut in cuts.iter().take(if self.opaque.cost() == 0 { 0 } else { usize::MAX }) {
            self.opaque.run(values(&point[..self.arity], &self.sorts).chain([value(cut, self.output_sort)]));
            opaque.push(self.opaque.outputs().map(|truth| *truth == Value::Bool(true)).collect_vec());
        }
        let cells = 2 * cuts.len() + 1;
        let mut runs = Vec::<[usize; 2]>::new();
        for first in (0..cells).step_by(64) {
            let right = self.right_cells(point, first, &ranks, &opaque);
            let tried = (first..cells.min(first + 64)).filter(|cell| opaque.is_empty() || cell % 2 == 1);
            for cell in tried.filter(|cell| right >> (cell - first) & 1 == 1) {
                match runs.last_mut() {
                    Some([_, last]) if *last + 1 == cell => *last = cell,
                    _ => runs.push([cell, cell]),
                }
            }
        }
        let intervals = runs.into_iter().filter_map(|run| self.span(&cuts, run));
        let is_integer = self.output_sort != Sort::Real;
        let joined = intervals.coalesce(|low, high| match (&low.1, &high.0) {
            (Included(end), Included(start)) if is_integer && (start - end).is_one() => Ok((low.0, high.1)),
            _ => Err((low, high)),
        });
        Solved { outputs: Outputs(joined.collect()), roots }
    }

    /// A bit for each of the 64 cells from `first` on: whether the formula holds there.
    fn right_cells(&self, point: &[Number], first: usize, ranks: &[usize], opaque: &[Vec<bool>]) -> u64 {
        let below = |cell: usize| !u64::MAX.unbounded_shl(cell.saturating_sub(first).min(64) as u32);
        let only = |cell: usize| below(cell + 1) & !below(cell);
        let all_if = |truth: bool| if truth { u64::MAX } else { 0 };
        let mut bits: Vec<u64> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            bits.push(match node {
                Subformula::Constant(truth) => all_if(*truth),
                Subformula::Test(guard) => all_if(guard.holds(point)),
                Subformula::Bound(root, Relation::Lt) => below(2 * ranks[*root] + 1),
                Subformula::Bound(root, Relation::Le) => below(2 * ranks[*root] + 2),
                Subformula::Bound(root, Relation::Eq) => only(2 * ranks[*root] + 1),
                Subformula::Opaque(atom) => {
                    opaque.iter().positions(|truths| truths[*atom]).map(|rank| only(2 * rank + 1)).sum()
                }
                Subformula::Not(operand) => !bits[*operand],
                Subformula::And(operands) => {
                    operands.iter().fold(u64::MAX, |all, &operand| all & bits[operand])
                }
                Subformula::Or(operands) => operands.iter().fold(0, |any, &operand| any | bits[operand]),
            });
        }
        bits[bits.len() - 1]
    }

    /// The outputs in a run of cells, unless it is a gap that holds no integer.
    fn span(&self, cuts: &[&Number], [first, last]: [usize; 2]) -> Option<Interval> {
        let end = |cell: usize, cut: usize, inward: i64| match cuts.get(cut) {
            Some(&cut) if cell % 2 == 1 => Included(cut.clone()),
            Some(&cut) if self.output_sort == Sort::Real => Excluded(cut.clone()),
            Some(&cut) => Included(cut + Number::from(inward)),
            None => Unbounded,
        };
        match (end(first, first.div_ceil(2).wrapping_sub(1), 1), end(last, last / 2, -1)) {
            (Included(low), Included(high)) if low > high => None,
            interval => Some(interval),
        }
    }

    /// Leaves that are right at the point for a reason: a root at an end of the right outputs, the
    /// next integer in from one, or the middle of two.
    pub fn leaves(&self, solved: &Solved) -> Vec<Plane> {
        let roots_at = |end: &Number, offset: i64| {
            let root = end - Number::from(offset);
            let offset = Number::from(offset);
            let matching = self.roots.iter().zip(&solved.roots).filter(|(_, value)| **value == root);
            matching.map(|(root, _)| root.shifted(&offset)).collect_vec()
        };
        let closed = |end: &Bound<Number>, inward: i64| match end {
            Included(end) => Some(roots_at(end, 0))
                .filter(|roots| !roots.is_empty())
                .unwrap_or_else(|| roots_at(end, inward)),
            _ => Vec::new(),
        };
        let mut leaves = Vec::new();
        for interval in &solved.outputs.0 {
            match interval {
                (Excluded(low), Excluded(high)) => {
                    let pairs = roots_at(low, 0).into_iter().cartesian_product(roots_at(high, 0));
                    leaves.extend(pairs.map(|(low, high)| &(&low + &high) * &Number::ratio(1, 2)));
                }
                (Excluded(low), Unbounded) => leaves.extend(roots_at(&(low + Number::ONE), 1)),
                (Unbounded, Excluded(high)) => leaves.extend(roots_at(&(high - Number::ONE), -1)),
                (low, high) if low == high => {
                    leaves.extend(closed(low, 1).into_iter().chain(closed(high, -1)).unique())
                }
                (low, high) => leaves.extend(closed(low, 1).into_iter().chain(closed(high, -1))),
            }
        }
        leaves
    }

    /// The comparisons on which it depends whether `leaf` is right.
    pub fn guards(&self, leaf: &Plane) -> Vec<Guard> {
        let mut guards = Vec::new();
        let mut truths = Vec::<Option<bool>>::new();
        for node in &self.nodes {
            let guard = match node {
                Subformula::Bound(root, relation) => {
                    Some(Guard { form: leaf - &self.roots[*root], relation: *relation })
                }
                _ => None,
            };
            let junction = |operands: &[usize], absorbing: bool| {
                let values = || operands.iter().map(|&operand| truths[operand]);
                let is_absorbed = values().contains(&Some(absorbing));
                (is_absorbed || !values().contains(&None)).then_some(is_absorbed == absorbing)
            };
            truths.push(match node {
                Subformula::Constant(truth) => Some(*truth),
                Subformula::Not(operand) => truths[*operand].map(|truth| !truth),
                Subformula::And(operands) => junction(operands, false),
                Subformula::Or(operands) => junction(operands, true),
                _ => guard.as_ref().and_then(Guard::as_constant),
            });
            guards.push(guard);
        }
        let mut matters = vec![false; self.nodes.len()];
        matters[self.nodes.len() - 1] = true;
        for (position, node) in self.nodes.iter().enumerate().rev() {
            match node {
                _ if !matters[position] || truths[position].is_some() => guards[position] = None,
                Subformula::Test(guard) => guards[position] = Some(guard.clone()),
                Subformula::Not(operand) => matters[*operand] = true,
                Subformula::And(operands) | Subformula::Or(operands) => {
                    operands.iter().for_each(|&operand| matters[operand] = true)
                }
                _ => {}
            }
        }
        guards.into_iter().flatten().collect()
    }
}

fn values<'a>(inputs: &'a [Number], sorts: &'a [Sort]) -> impl Iterator<Item = Value> {
    inputs.iter().zip(sorts).map(|(input, &sort)| value(input, sort))
}
