//! Witness functions for operators on truths, bit-vectors and integers.

use alchemist_term::{BvOp, Op, Sort};
use itertools::Itertools;

use super::goal::{Bounds, Found, Goal, by_worth};
use super::{BATCH, Deducer, hash};
use crate::behaviour::{Cell, all_bits, are_plain, word_width};
use crate::context::price;
use crate::grammar::{Derivation, Rule};

/// The shares of reach that subgoals get. A rule that makes no progress on the goal gets the least.
const GROUP_SHARE: usize = 8;
const UNARY_SHARE: usize = 6;
const SHIFT_SHARE: usize = 3;
/// A term's first few operators are the cheapest to find, so small ones are not favoured by their size alone.
pub(super) const OVERHEAD: usize = 6;

/// An operator for which a result and the operand at `known` determine the other operand.
#[derive(Clone, Copy)]
struct Inverse {
    op: BvOp,
    known: usize,
}

impl Inverse {
    /// The ways through `rule` to `goal`.
    fn all(rule: &Rule, sort: Sort, goal: &Goal) -> impl Iterator<Item = Inverse> + use<> {
        let op = match rule.op {
            _ if rule.holes.len() != 2 => None,
            Some(Op::Xor | Op::Bv(BvOp::Xor)) => Some(BvOp::Xor),
            Some(Op::Add | Op::Bv(BvOp::Add)) if goal.has_low_bits() => Some(BvOp::Add),
            Some(Op::Sub | Op::Bv(BvOp::Sub)) if goal.has_low_bits() => Some(BvOp::Sub),
            _ => None,
        };
        let op = op.filter(|_| word_width(sort).is_some() || are_plain(&goal.values));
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
        goal.map(|point, value, care| (self.partner(value, operand[point]), care))
    }
}

fn is_made_of_bits(sort: Sort) -> bool {
    sort == Sort::Bool || word_width(sort).is_some()
}

impl Deducer<'_> {
    /// `rule` on the term `id` at the hole `known`, and `other` at its other hole.
    pub(super) fn join(&self, rule: usize, known: usize, id: usize, other: Derivation) -> Derivation {
        let mut operands = [self.derivation(self.grammar.rules[rule].holes[known], id), other];
        operands.rotate_left(known);
        self.grammar.derive(rule, operands)
    }

    /// The rule at `position` on a term that meets `subgoal`.
    pub(super) fn wrap(&mut self, position: usize, subgoal: &Goal, bounds: Bounds, share: usize) -> Found {
        let rule = &self.grammar.rules[position];
        let operand = self.solve(rule.holes[0], subgoal, bounds.after(rule.size, share))?;
        Some(self.grammar.derive(position, [operand]))
    }

    fn operand_sort(&self, position: usize) -> Sort {
        self.grammar.symbols[self.grammar.rules[position].holes[0]].sort
    }

    /// For each term within reach, looks up the partner that `xor`, `+` or `-` would need.
    pub(super) fn pair_up(&mut self, symbol: usize, goal: &Goal, bounds: &mut Bounds, best: &mut Found) {
        for (position, rule) in self.grammar.rules_of(symbol) {
            for inverse in Inverse::all(rule, self.grammar.symbols[symbol].sort, goal) {
                bounds.improve(best, self.pair(position, inverse, goal, *bounds));
            }
        }
    }

    fn pair(&mut self, position: usize, inverse: Inverse, goal: &Goal, mut bounds: Bounds) -> Found {
        let rule = &self.grammar.rules[position];
        let other = rule.holes[1 - inverse.known];
        let operands = self.operands(rule, inverse.known);
        let partners = &self.bank.terms[other];
        let key = self.index_for(other, &goal.care, 2 * bounds.reach);
        let index = key.map_or(&partners.index, |key| &self.indexes[&key].0);
        let wanted = goal.wanted().map(|(point, value)| (point, value, goal.care[point])).collect_vec();
        let partner = |id| {
            let operand = operands.values(id);
            wanted.iter().map(move |&(point, value, care)| inverse.partner(value, operand[point]) & care)
        };
        // With one symbol on both sides, it is enough to try the smaller operand.
        let sides = if rule.holes[0] == rule.holes[1] { 2 } else { 1 };
        let end = |bounds: Bounds| {
            operands.within(bounds.limit.saturating_sub(1 + rule.size) / sides).min(bounds.reach)
        };
        let mut best = None;
        let mut hashes = Vec::with_capacity(BATCH);
        let mut done = 0;
        while done < end(bounds) {
            hashes.clear();
            hashes.extend((done..end(bounds).min(done + BATCH)).map(|id| hash(partner(id))));
            index.warm(&hashes);
            for (id, &hash) in (done..).zip(&hashes) {
                let subgoal = || inverse.subgoal(goal, operands.values(id));
                let found = if self.grammar.symbols[other].any_constant
                    && partner(id).all_equal()
                    && let Some(constant) = self.constant(other, &subgoal())
                {
                    constant
                } else if let Some(found) = index.get(hash)
                    && rule.size + operands.size(id) + partners.size(found) < bounds.limit
                    && subgoal().is_met(partners.values(found))
                {
                    self.derivation(other, found)
                } else {
                    continue;
                };
                bounds.improve(&mut best, Some(self.join(position, inverse.known, id, found)));
            }
            self.cells.work += (price::PROBE + price::VERDICT * wanted.len()) * hashes.len();
            done += hashes.len();
        }
        best
    }

    /// Takes one of the cheapest terms as an operand of `xor`, `+` or `-`, and deduces the other.
    pub(super) fn through_group(&mut self, position: usize, goal: &Goal, mut bounds: Bounds) -> Found {
        let rule = &self.grammar.rules[position];
        let mut best = None;
        for inverse in Inverse::all(rule, self.operand_sort(position), goal) {
            let operands = self.operands(rule, inverse.known);
            for (id, operand) in operands.first(bounds.subgoals() / GROUP_SHARE) {
                let subgoal = inverse.subgoal(goal, operand);
                if subgoal != *goal && !self.is_spent() {
                    let within = bounds.after(rule.size + operands.size(id), GROUP_SHARE * (id + 1));
                    let found = self.solve(rule.holes[1 - inverse.known], &subgoal, within);
                    bounds
                        .improve(&mut best, found.map(|other| self.join(position, inverse.known, id, other)));
                }
            }
        }
        best
    }

    pub(super) fn through_unary(&mut self, position: usize, goal: &Goal, bounds: Bounds) -> Found {
        let is_negation = self.grammar.rules[position].op == Some(Op::BvNeg);
        if !is_made_of_bits(self.operand_sort(position)) || is_negation && !goal.has_low_bits() {
            return None;
        }
        let subgoal =
            goal.map(|_, value, care| (if is_negation { value.wrapping_neg() } else { !value }, care));
        self.wrap(position, &subgoal, bounds, UNARY_SHARE)
    }

    /// A shift by a fixed count needs zeros where it brings them in, and ignores what it drops.
    pub(super) fn through_shift(&mut self, position: usize, goal: &Goal, bounds: Bounds) -> Found {
        let (op, count) = self.grammar.rules[position].with_word?;
        let ones = all_bits(self.operand_sort(position));
        let undo = |bits: Cell| if op == Op::Bv(BvOp::Shl) { bits >> count } else { bits << count & ones };
        if goal.values.iter().any(|&value| undo(value).count_ones() != value.count_ones()) {
            return None;
        }
        self.wrap(position, &goal.map(|_, value, care| (undo(value), undo(care))), bounds, SHIFT_SHARE)
    }

    /// The simplest way not to equal a constant is to differ from it in the last bit.
    pub(super) fn through_equality(&mut self, position: usize, goal: &Goal, bounds: Bounds) -> Found {
        let (_, word) = self.grammar.rules[position].with_word?;
        let ones = all_bits(self.operand_sort(position));
        self.wrap(position, &goal.map(|_, truth, _| (word ^ truth ^ 1, ones)), bounds, 1)
    }

    /// An operand of `or` may set no bit that the goal clears, and frees the other operand from the
    /// bits that it sets; `and` is the dual. Taking the one that frees most, again and again, is a
    /// greedy cover.
    pub(super) fn through_mask(&mut self, position: usize, goal: &Goal, mut bounds: Bounds) -> Found {
        let rule = &self.grammar.rules[position];
        let sort = self.operand_sort(position);
        if rule.holes.len() != 2 || !is_made_of_bits(sort) {
            return None;
        }
        let flip = if matches!(rule.op, Some(Op::And | Op::Bv(BvOp::And))) { Cell::MAX } else { 0 };
        let wanted =
            goal.values.iter().zip(&goal.care).map(|(value, care)| (value ^ flip) & care).collect_vec();
        let banned = goal.wanted().map(|(point, _)| (point, goal.care[point] & !wanted[point]));
        let banned = banned.filter(|&(_, bits)| bits != 0).collect_vec();
        let fits = |values: &[Cell]| banned.iter().all(|&(point, bits)| (values[point] ^ flip) & bits == 0);
        let gain = |values: &[Cell]| -> usize {
            values
                .iter()
                .zip(&wanted)
                .map(|(value, bits)| ((value ^ flip) & bits).count_ones() as usize)
                .sum()
        };
        let terms = self.operands(rule, 0);
        let count = terms.within(bounds.limit.saturating_sub(rule.size + 2)).min(2 * bounds.reach);
        let fitting =
            terms.first(count).filter(|(_, values)| fits(values)).map(|(id, values)| (id, gain(values)));
        let fitting = fitting.filter(|&(_, gain)| gain > 0).collect_vec();
        self.cells.work +=
            price::GOAL + price::PROBE * (count + fitting.len()) + price::CELL * wanted.len() * fitting.len();
        let key = |&(id, gain): &(usize, usize)| (by_worth(gain, terms.size(id), OVERHEAD), id);
        let total: usize = wanted.iter().map(|bits| bits.count_ones() as usize).sum();
        let mut best = None;
        for (rank, (id, gain)) in
            fitting.into_iter().k_smallest_by_key(bounds.subgoals().isqrt().max(1), key).enumerate()
        {
            // At this rate, and with an operator and a leaf for each step, the cover would be too long.
            if total / gain * 2 > bounds.limit {
                continue;
            }
            let subgoal = goal.map(|point, value, care| (value, care & !(terms.values(id)[point] ^ flip)));
            let share = if rank == 0 && sort == Sort::Bool && self.is_covering { 1 } else { 2 * (rank + 1) };
            let found = self.solve(rule.holes[1], &subgoal, bounds.after(rule.size + terms.size(id), share));
            bounds.improve(&mut best, found.map(|other| self.join(position, 0, id, other)));
        }
        best
    }
}
