//! Chains of `str.replace`. One cannot be undone, so they are built forwards from an input, each
//! step bringing its letters closer to the goal's.

use alchemist_term::{Op, StrOp};
use itertools::Itertools;

use super::Deducer;
use super::goal::{Bounds, Found, Goal};
use crate::behaviour::{Cell, are_plain};
use crate::context::price;

/// Letters are counted in so many classes, which tells all of ASCII apart.
const LETTERS: usize = 128;

impl Deducer<'_> {
    pub(super) fn by_replacing(&mut self, symbol: usize, goal: &Goal, bounds: Bounds) -> Found {
        let position = self.grammar.closed_under(symbol, Op::Str(StrOp::Replace), 3)?;
        let leaves = self.leaves(symbol).collect_vec();
        let &(id, input) = leaves.iter().min_by_key(|(_, values)| self.distance(goal, values))?;
        let mut chain = self.derivation(symbol, id);
        let mut values = input.to_vec();
        while !goal.is_met(&values) && chain.size < bounds.limit && !self.is_spent() {
            let mut least = self.distance(goal, &values);
            let mut step = None;
            for (&(old, pattern), &(new, replacement)) in leaves.iter().cartesian_product(&leaves) {
                let operands = [&values, pattern, replacement];
                let next = self.grammar.apply(self.cells, position, &self.bank.points, |hole| operands[hole]);
                if next != values && self.distance(goal, &next) < least {
                    least = self.distance(goal, &next);
                    step = Some((old, new, next));
                }
            }
            let (old, new, next) = step?;
            chain = self
                .grammar
                .derive(position, [chain, self.derivation(symbol, old), self.derivation(symbol, new)]);
            values = next;
        }
        goal.is_met(&values).then_some(chain)
    }

    /// Roughly how many letters have to be added or removed, wherever they stand.
    fn distance(&mut self, goal: &Goal, values: &[Cell]) -> u32 {
        self.cells.work += price::TEXT * 2 * values.len();
        if !are_plain(&goal.values) || !are_plain(values) {
            return u32::MAX;
        }
        let at = |(point, wanted): (usize, Cell)| {
            let mut counts = [0i32; LETTERS];
            self.cells.text(wanted).iter().for_each(|&code| counts[code as usize % LETTERS] += 1);
            self.cells.text(values[point]).iter().for_each(|&code| counts[code as usize % LETTERS] -= 1);
            counts.iter().map(|count| count.unsigned_abs()).sum::<u32>()
        };
        goal.wanted().map(at).sum()
    }
}
