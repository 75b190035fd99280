//! Top-down deduction by witness functions: from what a rule must give and one operand from the bank,
//! what the other operand must be. That meets the bank in the middle, and reaches terms over twice its level.

mod bits;
mod choice;
mod constructor;
mod goal;
mod replace;
mod text;

use alchemist_term::{BvOp, Op, Sort, StrOp};
use rustc_hash::FxHashMap;

use super::bank::{Bank, Terms};
use super::index::{Index, hash};
use crate::behaviour::{Cell, Cells, CompiledGrammar, all_bits, are_plain, word_width};
use crate::context::{Work, price};
use crate::grammar::{Derivation, Rule};
pub(super) use goal::Goal;
use goal::{Bounds, Found, LEAST_REACH};

/// Each pass has so many times the reach of the one before, so that the last outweighs the others together.
const WIDENING: usize = 4;
/// Shares are rounded down and many go unused, so the last pass may have this many times the reach that is paid for.
const MOST_OVERREACH: usize = 64;
/// The bank has every term of this size long before deduction starts.
const TINY: usize = 4;
/// Any one point has its constant, so a text is believed only when terms up to this level have had their chance.
const LEVEL_FOR_TEXTS: usize = 8;
/// With this much work short formulas have had their chance, and a long cover is welcome.
const COVERING_WORK: Work = Work::millis(20);
/// The hashes whose cache misses are overlapped.
const BATCH: usize = 64;
/// Deduction may take this much memory, and half as much as the bank has.
const LEAST_ROOM: usize = 16 << 20;

/// Gives the smallest term that it finds for a goal, with the rule at some position on top.
type WitnessFunction<'a> = fn(&mut Deducer<'a>, usize, &Goal, Bounds) -> Found;

fn witness_function<'a>(rule: &Rule) -> Option<WitnessFunction<'a>> {
    Some(match (rule.op, rule.with_word) {
        (Some(Op::Not | Op::BvNot | Op::BvNeg), _) => Deducer::through_unary,
        (Some(Op::And | Op::Or | Op::Bv(BvOp::And | BvOp::Or)), _) => Deducer::through_mask,
        (Some(Op::Xor | Op::Add | Op::Sub | Op::Bv(BvOp::Xor | BvOp::Add | BvOp::Sub)), _) => {
            Deducer::through_group
        }
        (Some(Op::Str(StrOp::Concat)), _) => Deducer::through_concat,
        (Some(Op::Str(StrOp::Substr)), _) => Deducer::through_substring,
        (Some(Op::Str(StrOp::IndexOf)), _) => Deducer::through_index_of,
        (Some(Op::Str(StrOp::FromInt)), _) => Deducer::through_numeral,
        (Some(Op::Construct(_)), _) => Deducer::through_constructor,
        (_, Some((Op::Bv(BvOp::Shl | BvOp::Lshr), count))) if count < Cell::BITS.into() => {
            Deducer::through_shift
        }
        (_, Some((Op::Eq, _))) => Deducer::through_equality,
        _ if rule.choice.is_some() => Deducer::through_choice,
        _ => return None,
    })
}

pub(super) fn is_deducible(rule: &Rule) -> bool {
    witness_function(rule).is_some()
}

pub(super) struct Deducer<'a> {
    grammar: &'a CompiledGrammar,
    bank: &'a Bank,
    cells: &'a mut Cells,
    /// The symbol of the goal in hand.
    symbol: usize,
    /// For a symbol and the bits that matter, an index of its first terms, and their number.
    indexes: FxHashMap<(usize, Vec<Cell>), (Index, usize)>,
    /// Subgoals that more than one path leads to, with what came of them.
    known: FxHashMap<(usize, Goal), (Bounds, Found)>,
    /// For each symbol of strings, its terms that stand within the outermost goal.
    pieces: FxHashMap<usize, Vec<usize>>,
    is_covering: bool,
    /// The work at which to stop.
    end: Work,
    /// The bytes that `indexes` and `known` have taken, and what they may take together with all of `cells`.
    bytes: usize,
    room: usize,
}

/// A term of `symbol` that meets `goal` and is smaller than `limit`, as small as about `effort` can find.
pub(super) fn deduce(
    grammar: &CompiledGrammar,
    bank: &Bank,
    cells: &mut Cells,
    (symbol, goal): (usize, &Goal),
    limit: usize,
    effort: Work,
) -> Found {
    let (indexes, known, pieces) = Default::default();
    let end = cells.work + effort;
    let room = cells.bytes() + LEAST_ROOM + bank.bytes() / 2;
    let is_covering = effort >= COVERING_WORK;
    let mut deducer =
        Deducer { grammar, bank, cells, symbol, indexes, known, pieces, is_covering, end, bytes: 0, room };
    let mut bounds = Bounds { reach: effort.buys(price::OPERAND), limit };
    if let Some(found) = deducer.look_up(symbol, goal, bounds.reach) {
        return (found.size < limit).then_some(found);
    }
    let mut best = None;
    deducer.pair_up(symbol, goal, &mut bounds, &mut best);
    bounds.improve(&mut best, deducer.by_replacing(symbol, goal, bounds));
    // Deeper goals multiply, so their reach grows only while there is work to spare. They get at least half.
    deducer.end = end.max(deducer.cells.work + effort / 2);
    let mut reach = WIDENING * LEAST_REACH;
    while !deducer.is_spent() && reach <= MOST_OVERREACH * bounds.reach {
        bounds.improve(&mut best, deducer.solve(symbol, goal, Bounds { reach, ..bounds }));
        reach *= WIDENING;
    }
    best
}

impl<'a> Deducer<'a> {
    fn is_spent(&self) -> bool {
        self.cells.work >= self.end || self.cells.bytes() > self.room
    }

    /// The terms that can stand in a hole of `rule`.
    fn operands(&self, rule: &Rule, hole: usize) -> &'a Terms {
        &self.bank.terms[rule.holes[hole]]
    }

    fn derivation(&self, symbol: usize, id: usize) -> Derivation {
        self.bank.derivation(self.grammar, symbol, id)
    }

    fn solve(&mut self, symbol: usize, goal: &Goal, mut bounds: Bounds) -> Found {
        if bounds.limit <= 1 {
            return None;
        }
        self.cells.work += price::GOAL + price::VERDICT * 2 * goal.values.len();
        // The bank holds every cheaper term, so one from there is hard to beat.
        if let Some(found) = self.look_up(symbol, goal, 2 * bounds.reach) {
            return (found.size < bounds.limit).then_some(found);
        }
        if bounds.reach < LEAST_REACH || bounds.limit <= self.bank.level.min(TINY) || self.is_spent() {
            return None;
        }
        let mut best = None;
        self.pair_up(symbol, goal, &mut bounds, &mut best);
        for (position, rule) in self.grammar.rules_of(symbol) {
            if let Some(witness) = witness_function(rule) {
                self.symbol = symbol;
                bounds.improve(&mut best, witness(self, position, goal, bounds));
            }
        }
        best
    }

    /// Like `solve`, for a goal that other paths lead to as well.
    fn solve_once(&mut self, symbol: usize, goal: Goal, bounds: Bounds) -> Found {
        let key = (symbol, goal);
        self.cells.work += price::GOAL;
        if let Some((tried, found)) = self.known.get(&key)
            && tried.reach >= bounds.reach
            && (found.is_some() || tried.limit >= bounds.limit)
        {
            return found.clone().filter(|found| found.size < bounds.limit);
        }
        let found = self.solve(symbol, &key.1, bounds);
        // A hash table has up to twice the places that it needs.
        self.make_room(2 * (size_of_val(&key) + size_of::<Bounds>() + size_of_val(&key.1.values[..])));
        self.known.insert(key, (bounds, found.clone()));
        found
    }

    /// Forgets the caches if `more` bytes would not fit beside them.
    fn make_room(&mut self, more: usize) {
        if self.cells.bytes() + self.bytes + more > self.room {
            self.indexes.clear();
            self.known.clear();
            self.bytes = 0;
        }
        self.bytes += more;
    }

    fn is_whole(&self, symbol: usize, care: &[Cell]) -> bool {
        let ones = all_bits(self.grammar.symbols[symbol].sort);
        care.iter().all(|&care| care == ones)
    }

    /// A constant or a term of the bank that meets `goal`. Without an index, only about `reach` are tried.
    fn look_up(&mut self, symbol: usize, goal: &Goal, reach: usize) -> Found {
        let terms = &self.bank.terms[symbol];
        let id = if self.is_whole(symbol, &goal.care) {
            terms.index.get(hash(goal.values.iter().copied())).filter(|&id| goal.is_met(terms.values(id)))
        } else {
            let count = reach.max(WIDENING * LEAST_REACH).min(terms.len());
            self.cells.work += price::LOOP * count;
            terms.first(count).position(|(_, values)| goal.is_met(values))
        };
        match id.map(|id| self.derivation(symbol, id)) {
            Some(leaf) if leaf.size == 1 => Some(leaf),
            larger => self.constant(symbol, goal).or(larger),
        }
    }

    /// The constant that meets `goal`, if `symbol` has all constants.
    fn constant(&self, symbol: usize, goal: &Goal) -> Found {
        if !self.grammar.symbols[symbol].any_constant {
            return None;
        }
        let sort = self.grammar.symbols[symbol].sort;
        let cell = goal.wanted().map(|(_, value)| value).reduce(|bits, value| bits | value)?;
        // A plain cell of another sort is a token for an element, which has no literal.
        let is_literal =
            matches!(sort, Sort::Bool | Sort::Int | Sort::Real | Sort::String) && are_plain(&[cell]);
        let is_value = word_width(sort).is_some() || is_literal;
        let is_likely =
            sort != Sort::String || goal.wanted().count() > 1 || self.bank.level >= LEVEL_FOR_TEXTS;
        let is_met = goal.wanted().all(|(point, value)| cell & goal.care[point] == value);
        (is_value && is_likely && is_met)
            .then(|| self.grammar.derive_constant(symbol, self.cells.decode(cell, sort)))
    }

    /// Makes sure of an index for `care` over the first `reach` terms, and gives its key, unless the bank's own serves.
    fn index_for(&mut self, symbol: usize, care: &[Cell], reach: usize) -> Option<(usize, Vec<Cell>)> {
        if self.is_whole(symbol, care) {
            return None;
        }
        let terms = &self.bank.terms[symbol];
        let reach = reach.min(terms.len());
        let key = (symbol, care.to_vec());
        if self.indexes.get(&key).is_none_or(|(_, done)| *done < reach) {
            self.make_room(Index::bytes_for(reach) + 2 * size_of_val(care));
        }
        let (index, done) =
            self.indexes.entry(key.clone()).or_insert_with(|| (Index::with_capacity(reach), 0));
        let points: Vec<usize> = (0..care.len()).filter(|&point| care[point] != 0).collect();
        let masked = |id| hash(points.iter().map(|&point| terms.values(id)[point] & care[point]));
        let mut hashes = Vec::new();
        while *done < reach {
            hashes.clear();
            hashes.extend((*done..reach).take(BATCH).map(masked));
            index.warm(&hashes);
            for &hash in &hashes {
                index.insert(hash, *done);
                *done += 1;
            }
            self.cells.work += (price::PROBE + price::CELL * points.len()) * hashes.len();
        }
        Some(key)
    }
}
