//! Top-down deduction: from what a rule must give and one operand from the bank, what the other
//! operand must be. That meets the bank in the middle, and reaches terms over twice its level.

mod bits;
mod choice;
mod replace;
mod text;

use alchemist_term::bitvec::Bits;
use alchemist_term::{BvOp, Op, Sort, StrOp};
use rustc_hash::FxHashMap;

pub(super) use choice::Choice;

use super::bank::Bank;
use super::cells::{Cell, Cells, are_plain, word_width};
use super::index::{Index, hash};
use super::rules::{Rule, Rules};
use super::tree::Tree;

/// A goal with less reach than this is only looked up.
const LEAST_REACH: usize = 16;
/// Roughly the nanoseconds that trying one term as an operand takes, over all rules.
const WORK_A_TERM: usize = 60;
const LAST_RESORT: usize = 8;
const COVERING_WORK: usize = 20 * super::STEP;

/// Whether deduction goes through `rule`.
pub(super) fn is_deducible(rule: &Rule) -> bool {
    use {BvOp::*, StrOp::*};
    rule.choice.is_some()
        || matches!(rule.fixed, Some((Op::Bv(Shl | Lshr), ..64) | (Op::Eq, _)))
        || matches!(
            rule.op,
            Some(Op::Not | Op::And | Op::Or | Op::Xor | Op::Add | Op::Sub | Op::BvNot | Op::BvNeg)
        )
        || matches!(
            rule.op,
            Some(Op::Bv(And | Or | Xor | Add | Sub) | Op::Str(Concat | Substr | IndexOf | FromInt))
        )
}

/// What a term must give on each row of the bank.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Goal {
    /// They are 0 outside `care`.
    values: Vec<Cell>,
    /// The bits that matter. For a sort that is not made of bits, all or none.
    care: Vec<Cell>,
}

/// The bits of a cell that a value of `sort` can set.
pub(super) fn all_bits(sort: Sort) -> Cell {
    if sort == Sort::Bool { 1 } else { u64::ones(word_width(sort).unwrap_or(64)) }
}

impl Goal {
    /// From each row's value and the bits of it that matter.
    pub fn new(rows: impl IntoIterator<Item = (Cell, Cell)>) -> Goal {
        let (values, care) = rows.into_iter().map(|(value, care)| (value & care, care)).unzip();
        Goal { values, care }
    }

    /// The rows that matter, with their values.
    fn rows(&self) -> impl Iterator<Item = (usize, Cell)> + Clone {
        self.values.iter().copied().enumerate().filter(|&(row, _)| self.care[row] != 0)
    }

    fn map(&self, mut change: impl FnMut(usize, Cell, Cell) -> (Cell, Cell)) -> Goal {
        let row = |(row, (&value, &care))| if care == 0 { (0, 0) } else { change(row, value, care) };
        Goal::new(self.values.iter().zip(&self.care).enumerate().map(row))
    }

    #[inline]
    fn is_met(&self, values: &[Cell]) -> bool {
        values.iter().zip(&self.care).zip(&self.values).all(|((value, care), wanted)| value & care == *wanted)
    }
}

/// How hard to look for a term.
#[derive(Clone, Copy)]
struct Bounds {
    /// How many of the cheapest terms to try as an operand. Subgoals get shares of it.
    reach: usize,
    /// The term must be smaller than this.
    limit: usize,
}

impl Bounds {
    /// The bounds of a subgoal that gets one part in `share`, once `size` symbols are spent.
    fn after(self, size: usize, share: usize) -> Bounds {
        Bounds { reach: self.reach / share, limit: self.limit.saturating_sub(size) }
    }

    /// Keeps `found` if it is the smallest so far.
    fn improve(&mut self, best: &mut Option<Tree>, found: Option<Tree>) {
        if let Some(tree) = found.filter(|tree| tree.size < self.limit) {
            (self.limit, *best) = (tree.size, Some(tree));
        }
    }
}

pub(super) struct Deducer<'a> {
    rules: &'a Rules,
    bank: &'a Bank,
    cells: &'a mut Cells,
    /// For a symbol and the bits that matter, an index of its first terms, and their number.
    indexes: FxHashMap<(usize, Vec<Cell>), (Index, usize)>,
    /// Subgoals that more than one path leads to, with what came of them.
    known: FxHashMap<(usize, Goal), (Bounds, Option<Tree>)>,
    /// For each symbol of strings, its terms that stand within the outermost goal.
    pieces: FxHashMap<usize, Vec<usize>>,
    /// Whether short formulas have had their chance, so that a long cover is welcome.
    is_covering: bool,
    /// The work at which to stop.
    end: usize,
}

impl<'a> Deducer<'a> {
    pub fn new(rules: &'a Rules, bank: &'a Bank, cells: &'a mut Cells) -> Deducer<'a> {
        let (indexes, known, pieces) = Default::default();
        Deducer { rules, bank, cells, indexes, known, pieces, is_covering: false, end: 0 }
    }

    /// A term of `symbol` that meets `goal` and is smaller than `limit`, as small as about `work`
    /// nanoseconds can find.
    pub fn find(mut self, symbol: usize, goal: &Goal, limit: usize, work: usize) -> Option<Tree> {
        (self.end, self.is_covering) = (self.cells.work + work, work >= COVERING_WORK);
        let (mut bounds, mut best) = (Bounds { reach: work / WORK_A_TERM, limit }, None);
        if let Some(tree) = self.look_up(symbol, goal, bounds.reach) {
            return (tree.size < limit).then_some(tree);
        }
        self.pair_up(symbol, goal, &mut bounds, &mut best);
        let replaced = self.by_replacing(symbol, goal, bounds);
        bounds.improve(&mut best, replaced);
        // Deeper goals multiply, so their reach grows only while there is work to spare.
        let (most, mut reach) = (bounds.reach, 4 * LEAST_REACH);
        self.end = self.end.max(self.cells.work + work / 2);
        while !self.is_spent() && reach <= 64 * most {
            let found = self.solve(symbol, goal, Bounds { reach, ..bounds });
            bounds.improve(&mut best, found);
            reach *= 4;
        }
        best
    }

    fn is_spent(&self) -> bool {
        self.cells.work >= self.end
    }

    fn solve(&mut self, symbol: usize, goal: &Goal, mut bounds: Bounds) -> Option<Tree> {
        if bounds.limit <= 1 {
            return None;
        }
        self.cells.work += 150 + 4 * goal.values.len();
        // The bank holds every cheaper term, so one from there is hard to beat.
        if let Some(tree) = self.look_up(symbol, goal, 2 * bounds.reach) {
            return (tree.size < bounds.limit).then_some(tree);
        }
        if bounds.reach < LEAST_REACH || bounds.limit <= self.bank.level.min(4) || self.is_spent() {
            return None;
        }
        let mut best = None;
        self.pair_up(symbol, goal, &mut bounds, &mut best);
        for (position, rule) in self.rules.of(symbol).filter(|(_, rule)| is_deducible(rule)) {
            let found = match rule.op {
                Some(Op::Not | Op::BvNot | Op::BvNeg) => self.through_unary(position, goal, bounds),
                Some(Op::And | Op::Or | Op::Bv(BvOp::And | BvOp::Or)) => {
                    self.through_mask(position, goal, bounds)
                }
                Some(Op::Str(StrOp::Concat)) => self.through_concat(position, goal, bounds),
                Some(Op::Str(StrOp::Substr)) => self.through_substring(position, goal, bounds),
                Some(Op::Str(StrOp::IndexOf)) => self.through_index_of(position, goal, bounds),
                Some(Op::Str(StrOp::FromInt)) => self.through_numeral(position, goal, bounds),
                _ if rule.choice.is_some() => self.through_choice(symbol, position, goal, bounds),
                _ if rule.fixed.is_some() => self.through_fixed(position, goal, bounds),
                _ => self.through_group(position, goal, bounds),
            };
            bounds.improve(&mut best, found);
        }
        best
    }

    /// Like `solve`, for a goal that other paths lead to as well.
    fn solve_once(&mut self, symbol: usize, goal: Goal, bounds: Bounds) -> Option<Tree> {
        let key = (symbol, goal);
        self.cells.work += 100;
        if let Some((tried, found)) = self.known.get(&key)
            && tried.reach >= bounds.reach
            && (found.is_some() || tried.limit >= bounds.limit)
        {
            return found.clone().filter(|tree| tree.size < bounds.limit);
        }
        let found = self.solve(symbol, &key.1, bounds);
        self.known.insert(key, (bounds, found.clone()));
        found
    }

    fn tree(&self, symbol: usize, id: usize) -> Tree {
        self.bank.tree(self.rules, symbol, id)
    }

    fn is_whole(&self, symbol: usize, care: &[Cell]) -> bool {
        let sort = self.rules.symbols[symbol].sort;
        care.iter().all(|&care| care == all_bits(sort))
    }

    /// A constant or a term of the bank that meets `goal`. Without an index, only `reach` are tried.
    fn look_up(&mut self, symbol: usize, goal: &Goal, reach: usize) -> Option<Tree> {
        let shelf = &self.bank.shelves[symbol];
        let id = if self.is_whole(symbol, &goal.care) {
            shelf.index.get(hash(goal.values.iter().copied())).filter(|&id| goal.is_met(shelf.values(id)))
        } else {
            let reach = reach.max(4 * LEAST_REACH);
            self.cells.work += 6 * reach.min(shelf.len());
            shelf.first(reach).find(|(_, values)| goal.is_met(values)).map(|(id, _)| id)
        };
        let found = id.map(|id| self.tree(symbol, id));
        found.clone().filter(|tree| tree.size == 1).or_else(|| self.constant(symbol, goal)).or(found)
    }

    /// The constant that meets `goal`, if `symbol` has all constants.
    fn constant(&self, symbol: usize, goal: &Goal) -> Option<Tree> {
        let symbol = Some(&self.rules.symbols[symbol]).filter(|symbol| symbol.any_constant)?;
        let cell = goal.rows().map(|(_, value)| value).reduce(|bits, value| bits | value)?;
        let is_value = word_width(symbol.sort).is_some() || are_plain(&[cell]);
        // Any one row has its constant, so a text is believed only when terms have had their chance.
        let is_likely =
            symbol.sort != Sort::String || goal.rows().count() > 1 || self.bank.level >= LAST_RESORT;
        (is_value && is_likely && goal.rows().all(|(row, value)| cell & goal.care[row] == value))
            .then(|| Tree::constant(cell, symbol.sort))
    }

    /// Makes sure of an index for `care` over the first `reach` terms, unless the shelf's own serves.
    fn index_for(&mut self, symbol: usize, care: &[Cell], reach: usize) -> Option<(usize, Vec<Cell>)> {
        if self.is_whole(symbol, care) {
            return None;
        }
        let (shelf, key) = (&self.bank.shelves[symbol], (symbol, care.to_vec()));
        let reach = reach.min(shelf.len());
        let (index, done) =
            self.indexes.entry(key.clone()).or_insert_with(|| (Index::with_capacity(reach), 0));
        let rows: Vec<usize> = (0..care.len()).filter(|&row| care[row] != 0).collect();
        let mut hashes = Vec::new();
        while *done < reach {
            let ids = *done..reach.min(*done + 64);
            hashes.clear();
            hashes.extend(
                ids.clone().map(|id| hash(rows.iter().map(|&row| shelf.values(id)[row] & care[row]))),
            );
            index.warm(&hashes);
            ids.clone().zip(&hashes).for_each(|(id, &hash)| _ = index.insert(hash, id));
            self.cells.work += ids.len() * (12 + rows.len());
            *done = ids.end;
        }
        Some(key)
    }
}
