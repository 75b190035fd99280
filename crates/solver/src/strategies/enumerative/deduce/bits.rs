//! Deduction through operators on truths, bit-vectors and integers.

use alchemist_term::{BvOp, Op, Sort};
use itertools::Itertools;

use super::super::cells::{Cell, are_plain, word_width};
use super::super::index::hash;
use super::super::rules::Rule;
use super::super::tree::Tree;
use super::{Bounds, Deducer, Goal, LEAST_REACH, all_bits};

/// An operator for which a result and the operand at `known` determine the other operand.
#[derive(Clone, Copy)]
struct Inverse {
    op: BvOp,
    known: usize,
}

impl Inverse {
    /// The ways through `rule` to `goal`.
    fn all(rule: &Rule, sort: Sort, goal: &Goal) -> impl Iterator<Item = Inverse> + use<> {
        let is_cell = word_width(sort).is_some() || are_plain(&goal.values);
        // A carry runs upwards, so the low bits of a sum are known only from all bits below them.
        let is_low = || goal.care.iter().all(|care| care & care.wrapping_add(1) == 0);
        let op = match rule.op.filter(|_| is_cell && rule.holes.len() == 2) {
            Some(Op::Xor | Op::Bv(BvOp::Xor)) => Some(BvOp::Xor),
            Some(Op::Add | Op::Bv(BvOp::Add)) if is_low() => Some(BvOp::Add),
            Some(Op::Sub | Op::Bv(BvOp::Sub)) if is_low() => Some(BvOp::Sub),
            _ => None,
        };
        let sides = if rule.is_symmetric() { 1 } else { 2 };
        op.into_iter().flat_map(move |op| (0..sides).map(move |known| Inverse { op, known }))
    }

    #[inline]
    fn partner(self, result: Cell, operand: Cell) -> Cell {
        match (self.op, self.known) {
            (BvOp::Xor, _) => result ^ operand,
            (BvOp::Add, _) => result.wrapping_sub(operand),
            (_, 0) => operand.wrapping_sub(result),
            _ => result.wrapping_add(operand),
        }
    }

    fn subgoal(self, goal: &Goal, operand: &[Cell]) -> Goal {
        goal.map(|row, value, care| (self.partner(value, operand[row]), care))
    }
}

impl Deducer<'_> {
    /// `rule` on the term `id` at the hole `known`, and `other` at its other hole.
    pub(super) fn join(&self, rule: usize, known: usize, id: usize, other: Tree) -> Tree {
        let mut operands = [self.tree(self.rules.rules[rule].holes[known], id), other];
        operands.rotate_left(known);
        Tree::new(self.rules, rule, operands)
    }

    /// For each term within reach, looks up the partner that `xor`, `+` or `-` would need.
    pub(super) fn pair_up(
        &mut self,
        symbol: usize,
        goal: &Goal,
        bounds: &mut Bounds,
        best: &mut Option<Tree>,
    ) {
        for (position, rule) in self.rules.of(symbol) {
            for inverse in Inverse::all(rule, self.rules.symbols[symbol].sort, goal) {
                let found = self.pair(position, inverse, goal, *bounds);
                bounds.improve(best, found);
            }
        }
    }

    fn pair(&mut self, position: usize, inverse: Inverse, goal: &Goal, mut bounds: Bounds) -> Option<Tree> {
        let rule = &self.rules.rules[position];
        let (known, other) = (rule.holes[inverse.known], rule.holes[1 - inverse.known]);
        let (operands, partners) = (&self.bank.shelves[known], &self.bank.shelves[other]);
        let key = self.index_for(other, &goal.care, 2 * bounds.reach);
        let index = key.map_or(&partners.index, |key| &self.indexes[&key].0);
        let rows = goal.rows().map(|(row, value)| (row, value, goal.care[row])).collect_vec();
        let (mut best, mut hashes, mut done) = (None, Vec::with_capacity(64), 0);
        // With one symbol on both sides, it is enough to try the smaller operand.
        let dearest = |limit: usize| limit.saturating_sub(1 + rule.size) / if known == other { 2 } else { 1 };
        while let end = operands.within(dearest(bounds.limit)).min(bounds.reach).min(done + 64)
            && done < end
        {
            let partner = |id| {
                let operand = operands.values(id);
                rows.iter().map(move |&(row, value, care)| inverse.partner(value, operand[row]) & care)
            };
            hashes.clear();
            hashes.extend((done..end).map(|id| hash(partner(id))));
            index.warm(&hashes);
            for (id, &hash) in (done..end).zip(&hashes) {
                let is_short =
                    |&other: &usize| rule.size + operands.size(id) + partners.size(other) < bounds.limit;
                let subgoal = || inverse.subgoal(goal, operands.values(id));
                let found =
                    index.get(hash).filter(is_short).filter(|&id| subgoal().is_met(partners.values(id)));
                let is_constant = || self.rules.symbols[other].any_constant && partner(id).all_equal();
                let tree = is_constant().then(|| self.constant(other, &subgoal())).flatten();
                if let Some(tree) = tree.or_else(|| Some(self.tree(other, found?))) {
                    bounds.improve(&mut best, Some(self.join(position, inverse.known, id, tree)));
                }
            }
            self.cells.work += (end - done) * (10 + 2 * rows.len());
            done = end;
        }
        best
    }

    /// Takes one of the cheapest terms as an operand of `xor`, `+` or `-`, and deduces the other.
    pub(super) fn through_group(&mut self, position: usize, goal: &Goal, mut bounds: Bounds) -> Option<Tree> {
        let (rule, mut best) = (&self.rules.rules[position], None);
        for inverse in Inverse::all(rule, self.rules.symbols[rule.holes[0]].sort, goal) {
            let (shelf, other) =
                (&self.bank.shelves[rule.holes[inverse.known]], rule.holes[1 - inverse.known]);
            for (id, operand) in shelf.first(bounds.reach / (8 * LEAST_REACH)) {
                let subgoal = inverse.subgoal(goal, operand);
                if subgoal != *goal && !self.is_spent() {
                    let found =
                        self.solve(other, &subgoal, bounds.after(rule.size + shelf.size(id), 8 * (id + 1)));
                    bounds.improve(&mut best, found.map(|tree| self.join(position, inverse.known, id, tree)));
                }
            }
        }
        best
    }

    pub(super) fn through_unary(&mut self, position: usize, goal: &Goal, bounds: Bounds) -> Option<Tree> {
        let rule = &self.rules.rules[position];
        let sort = self.rules.symbols[rule.holes[0]].sort;
        let is_negation = rule.op == Some(Op::BvNeg);
        if sort != Sort::Bool && word_width(sort).is_none()
            || is_negation && goal.care.iter().any(|care| care & care.wrapping_add(1) != 0)
        {
            return None;
        }
        let subgoal =
            goal.map(|_, value, care| (if is_negation { value.wrapping_neg() } else { !value }, care));
        let operand = self.solve(rule.holes[0], &subgoal, bounds.after(rule.size, 6))?;
        Some(Tree::new(self.rules, position, [operand]))
    }

    /// A shift by a fixed count needs zeros where it brings them in, and ignores what it drops. The
    /// simplest way not to equal a constant is to differ from it in the last bit.
    pub(super) fn through_fixed(&mut self, position: usize, goal: &Goal, bounds: Bounds) -> Option<Tree> {
        let rule = &self.rules.rules[position];
        let ((op, word), ones) = (rule.fixed?, all_bits(self.rules.symbols[rule.holes[0]].sort));
        let undo = |bits: Cell| if op == Op::Bv(BvOp::Shl) { bits >> word } else { bits << word & ones };
        let (subgoal, share) = match op {
            Op::Eq => (goal.map(|_, truth, _| (word ^ truth ^ 1, ones)), 1),
            _ if goal.values.iter().any(|&value| undo(value).count_ones() != value.count_ones()) => {
                return None;
            }
            _ => (goal.map(|_, value, care| (undo(value), undo(care))), 3),
        };
        let operand = self.solve(rule.holes[0], &subgoal, bounds.after(rule.size, share))?;
        Some(Tree::new(self.rules, position, [operand]))
    }

    /// An operand of `or` may set no bit that the goal clears, and frees the other operand from the
    /// bits that it sets; `and` is the dual. Taking the one that frees most, again and again, is a
    /// greedy cover.
    pub(super) fn through_mask(&mut self, position: usize, goal: &Goal, mut bounds: Bounds) -> Option<Tree> {
        let rule = &self.rules.rules[position];
        let &[known, other] = &rule.holes[..] else { return None };
        let (shelf, sort) = (&self.bank.shelves[known], self.rules.symbols[known].sort);
        if sort != Sort::Bool && word_width(sort).is_none() {
            return None;
        }
        let flip = if matches!(rule.op, Some(Op::And | Op::Bv(BvOp::And))) { Cell::MAX } else { 0 };
        let wanted =
            goal.values.iter().zip(&goal.care).map(|(value, care)| (value ^ flip) & care).collect_vec();
        let banned =
            goal.rows().map(|(row, _)| (row, goal.care[row] & !wanted[row])).filter(|row| row.1 != 0);
        let banned = banned.collect_vec();
        let gain = |values: &[Cell]| {
            values.iter().zip(&wanted).map(|(v, w)| ((v ^ flip) & w).count_ones()).sum::<u32>()
        };
        let total: u32 = wanted.iter().map(|bits| bits.count_ones()).sum();
        let count = shelf.within(bounds.limit.saturating_sub(rule.size + 2)).min(2 * bounds.reach);
        let fitting = shelf
            .first(count)
            .filter(|(_, values)| banned.iter().all(|&(row, bits)| (values[row] ^ flip) & bits == 0));
        let mut fitting =
            fitting.map(|(id, values)| (id, gain(values))).filter(|&(_, gain)| gain > 0).collect_vec();
        self.cells.work += 100 + 10 * count + fitting.len() * (10 + wanted.len());
        // Each symbol should pay its way, and a term's first few symbols are the cheapest to find.
        let worth =
            |&(id, gain): &(usize, u32)| u64::MAX - (u64::from(gain) << 16) / (shelf.size(id) as u64 + 6);
        let tries = (bounds.reach / LEAST_REACH).isqrt().max(1);
        fitting = fitting.into_iter().k_smallest_by_key(tries, |fit| (worth(fit), fit.0)).collect();
        let mut best = None;
        for (rank, (id, gain)) in fitting.into_iter().enumerate() {
            let (operand, size) = (shelf.values(id), rule.size + shelf.size(id));
            // At this rate the cover would be too long.
            if (total / gain) as usize * 2 > bounds.limit {
                continue;
            }
            let subgoal = goal.map(|row, value, care| (value, care & !(operand[row] ^ flip)));
            let share = if rank == 0 && sort == Sort::Bool && self.is_covering { 1 } else { 2 * (rank + 1) };
            let found = self.solve(other, &subgoal, bounds.after(size, share));
            bounds.improve(&mut best, found.map(|tree| self.join(position, 0, id, tree)));
        }
        best
    }
}
