//! Chains of `str.replace`. One cannot be undone, so they are built forwards from an input, each
//! step bringing its letters closer to the goal's.

use alchemist_term::{Op, StrOp};
use itertools::Itertools;

use super::super::cells::{Cell, are_plain};
use super::super::tree::Tree;
use super::{Bounds, Deducer, Goal};

impl Deducer<'_> {
    pub(super) fn by_replacing(&mut self, symbol: usize, goal: &Goal, bounds: Bounds) -> Option<Tree> {
        let position = self
            .rules
            .closed_under(symbol, Op::Str(StrOp::Replace), 3)
            .filter(|_| are_plain(&goal.values))?;
        let (rule, shelf) = (&self.rules.rules[position], &self.bank.shelves[symbol]);
        let leaves = shelf.first(shelf.within(1)).filter(|(_, values)| are_plain(values)).collect_vec();
        let &(id, input) = leaves.iter().min_by_key(|(_, values)| self.distance(goal, values))?;
        let (mut tree, mut values, mut registers) = (self.tree(symbol, id), input.to_vec(), Vec::new());
        while !goal.is_met(&values) {
            if tree.size >= bounds.limit || self.is_spent() {
                return None;
            }
            let (mut least, mut step) = (self.distance(goal, &values), None);
            for (&(old, pattern), &(new, replacement)) in leaves.iter().cartesian_product(&leaves) {
                let load = |hole: usize, out: &mut [Cell]| {
                    out.copy_from_slice([&values, pattern, replacement][hole])
                };
                let next = rule.kernel.run(self.cells, &mut registers, values.len(), load);
                if next != values
                    && let distance = self.distance(goal, next)
                    && distance < least
                {
                    (least, step) = (distance, Some(([old, new], next.to_vec())));
                }
            }
            let (operands, next) = step?;
            let operands = operands.map(|id| self.tree(symbol, id));
            (tree, values) = (Tree::new(self.rules, position, [tree].into_iter().chain(operands)), next);
        }
        (tree.size < bounds.limit).then_some(tree)
    }

    /// Roughly how many letters have to be added or removed, wherever they stand.
    fn distance(&mut self, goal: &Goal, values: &[Cell]) -> u32 {
        self.cells.work += 60 * values.len();
        let row = |(row, wanted): (usize, Cell)| {
            let mut counts = [0i32; 128];
            self.cells.text(wanted).iter().for_each(|&code| counts[code as usize % 128] += 1);
            self.cells.text(values[row]).iter().for_each(|&code| counts[code as usize % 128] -= 1);
            counts.iter().map(|count| count.unsigned_abs()).sum::<u32>()
        };
        goal.rows().map(row).sum()
    }
}
