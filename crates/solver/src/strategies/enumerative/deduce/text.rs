//! Witness functions for operators on strings.

use std::ops::Range;

use alchemist_term::string::{find, substring};
use alchemist_term::{Op, Sort, StrOp, apply};
use itertools::Itertools;

use super::goal::{Bounds, Found, Goal, by_worth};
use super::{Deducer, hash};
use crate::behaviour::{Cell, EMPTY_TEXT, are_plain};
use crate::context::price;
use crate::grammar::Derivation;

/// Pieces and numbers are only compared, not searched from, so reach pays for this many times more of them.
const PIECES_A_REACH: usize = 16;
const NUMBERS_A_REACH: usize = 4;
/// A piece that is missing at some points is more often an accident, so one that is not counts so many times more.
const EVERYWHERE_BONUS: usize = 4;
/// A piece comes with a `str.++` and a rest.
const PIECE_OVERHEAD: usize = 2;

fn stands_at(host: &[u32], text: &[u32], at: Cell) -> bool {
    substring(host, at as i64, text.len() as i64) == text
}

impl<'a> Deducer<'a> {
    /// The cheapest terms of `symbol` that have a value everywhere.
    pub(super) fn leaves(
        &self,
        symbol: usize,
    ) -> impl Iterator<Item = (usize, &'a [Cell])> + Clone + use<'a> {
        let terms = &self.bank.terms[symbol];
        terms.first(terms.within(1)).filter(|(_, values)| are_plain(values))
    }

    /// Whether `holds` of the goal's text and the other text at every point that matters.
    #[inline]
    fn on_all(&self, goal: &Goal, values: &[Cell], holds: impl Fn(&[u32], &[u32]) -> bool) -> bool {
        let text = |cell| self.cells.text(cell);
        goal.wanted()
            .all(|(at, value)| are_plain(&[value, values[at]]) && holds(text(value), text(values[at])))
    }

    /// The goal of giving the part of each text that `part` picks, given that text and the one in `others`.
    fn cut(&mut self, goal: &Goal, others: &[Cell], part: impl Fn(&[u32], &[u32]) -> Range<usize>) -> Goal {
        self.cells.work += (price::ALLOCATION + price::PROBE) * goal.values.len();
        goal.map(|point, value, care| {
            let text = self.cells.text(value);
            let kept = text[part(text, self.cells.text(others[point]))].to_vec();
            (self.cells.intern(&kept), care)
        })
    }

    /// The terms that stand within the first goal that asks, and so may within its parts.
    fn pieces(&mut self, symbol: usize, goal: &Goal, count: usize) -> Vec<usize> {
        if !self.pieces.contains_key(&symbol) {
            let terms = &self.bank.terms[symbol];
            let is_piece = |(_, values): &(usize, &[Cell])| {
                self.on_all(goal, values, |text, piece| find(text, piece, 0).is_some())
                    && goal.wanted().any(|(point, _)| values[point] != EMPTY_TEXT)
            };
            let pieces = terms.first(terms.len()).filter(is_piece);
            let distinct =
                pieces.unique_by(|(_, values)| hash(goal.wanted().map(|(point, _)| values[point])));
            let ids = distinct.map(|(id, _)| id).collect();
            self.pieces.insert(symbol, ids);
            // Finding them is no reason not to use them.
            self.cells.work += price::TEXT * terms.len();
            self.end += price::TEXT * terms.len();
        }
        self.pieces[&symbol].iter().copied().take(count).collect()
    }

    /// The terms that can start or end the goal, each with its hole, those that cover most for their size first.
    fn ends(&mut self, holes: &[usize], goal: &Goal, bounds: Bounds) -> Vec<(usize, usize)> {
        let mut ends = Vec::new();
        for (hole, fits) in [<[u32]>::starts_with, <[u32]>::ends_with].into_iter().enumerate() {
            let terms = &self.bank.terms[holes[hole]];
            let pieces = self.pieces(holes[hole], goal, PIECES_A_REACH * bounds.reach);
            self.cells.work += price::PROBE * pieces.len();
            for id in pieces.into_iter().filter(|&id| self.on_all(goal, terms.values(id), fits)) {
                let lengths = goal.wanted().map(|(point, _)| self.cells.text(terms.values(id)[point]).len());
                let bonus = if lengths.clone().all(|length| length > 0) { EVERYWHERE_BONUS } else { 1 };
                ends.push((
                    by_worth(bonus * lengths.sum::<usize>(), terms.size(id), PIECE_OVERHEAD),
                    hole,
                    id,
                ));
            }
        }
        ends.into_iter().k_smallest(bounds.subgoals()).map(|(_, hole, id)| (hole, id)).collect()
    }

    /// Peels a term of the bank off either end of the goal, or splits it around a leaf.
    pub(super) fn through_concat(&mut self, position: usize, goal: &Goal, mut bounds: Bounds) -> Found {
        let rule = &self.grammar.rules[position];
        if rule.holes.len() != 2 {
            return None;
        }
        let mut best = None;
        for (rank, (hole, id)) in self.ends(&rule.holes, goal, bounds).into_iter().enumerate() {
            let terms = self.operands(rule, hole);
            // The best piece keeps all the reach, as a long text takes many of them.
            let within = bounds.after(rule.size + terms.size(id), 1 + 3 * rank);
            if within.limit > 1 && !self.is_spent() {
                let rest = self.cut(goal, terms.values(id), |text, piece| {
                    if hole == 0 { piece.len()..text.len() } else { 0..text.len() - piece.len() }
                });
                let found = self.solve_once(rule.holes[1 - hole], rest, within);
                bounds.improve(&mut best, found.map(|rest| self.join(position, hole, id, rest)));
            }
        }
        for (_, separator) in self.leaves(rule.holes[1]) {
            bounds.improve(&mut best, self.around(position, separator, goal, bounds));
        }
        best
    }

    /// Cuts the goal where `separator` first stands in it, and deduces both sides.
    fn around(&mut self, position: usize, separator: &[Cell], goal: &Goal, bounds: Bounds) -> Found {
        let rule = &self.grammar.rules[position];
        let at = |text: &[u32], separator: &[u32]| find(text, separator, 0).unwrap_or(0);
        if self.is_spent() || !self.on_all(goal, separator, |text, separator| at(text, separator) > 0) {
            return None;
        }
        let front = self.cut(goal, separator, |text, separator| 0..at(text, separator));
        let front = self.solve_once(rule.holes[0], front, bounds.after(rule.size + 1, 2))?;
        let back = self.cut(goal, separator, |text, separator| at(text, separator)..text.len());
        let back = self.solve_once(rule.holes[1], back, bounds.after(rule.size + front.size, 1))?;
        Some(self.grammar.derive(position, [front, back]))
    }

    /// For each cheap text that holds the goal, deduces where the goal starts and how long it is.
    pub(super) fn through_substring(&mut self, position: usize, goal: &Goal, mut bounds: Bounds) -> Found {
        let rule = &self.grammar.rules[position];
        let terms = self.operands(rule, 0);
        let is_host = |values| self.on_all(goal, values, |text, host| find(host, text, 0).is_some());
        let hosts = terms
            .first(bounds.reach)
            .filter(|&(_, values)| is_host(values))
            .take(bounds.subgoals())
            .collect_vec();
        self.cells.work += price::TEXT * terms.len().min(bounds.reach);
        let mut best = None;
        for (rank, (id, host)) in hosts.into_iter().enumerate() {
            let within = bounds.after(rule.size + terms.size(id), 1 + 2 * rank);
            if within.limit > 2
                && !self.is_spent()
                && let Some([start, length]) = self.span(&rule.holes, host, goal, within)
            {
                let host = self.derivation(rule.holes[0], id);
                bounds.improve(&mut best, Some(self.grammar.derive(position, [host, start, length])));
            }
        }
        best
    }

    /// The start and the length of `goal` in `host`, for a `str.substr` with these `holes`.
    fn span(
        &mut self,
        holes: &[usize],
        host: &[Cell],
        goal: &Goal,
        bounds: Bounds,
    ) -> Option<[Derivation; 2]> {
        let text = |cell| self.cells.text(cell).to_vec();
        let texts = goal.wanted().map(|(point, value)| (point, text(host[point]), text(value))).collect_vec();
        let numbers = |measure: fn(&[u32], &[u32]) -> Option<usize>| {
            let mut known = vec![(0, 0); host.len()];
            for (point, host, text) in &texts {
                known[*point] = measure(host, text).map_or((0, 0), |number| (number as Cell, Cell::MAX));
            }
            Goal::new(known)
        };
        let first = numbers(|host, text| find(host, text, 0).filter(|_| !text.is_empty()));
        let last = numbers(|host, text| {
            (0..host.len()).rfind(|&at| !text.is_empty() && stands_at(host, text, at as Cell))
        });
        let fits =
            |starts: &[Cell]| texts.iter().all(|(point, host, text)| stands_at(host, text, starts[*point]));
        let start = self.number(holes[1], fits, [first, last], bounds.after(1, 1))?;
        let starts = self.grammar.values(self.cells, &start, &self.bank.points);
        // A length may overshoot where the goal runs to the end of its host.
        let fits = |lengths: &[Cell]| {
            texts.iter().all(|(at, host, text)| {
                substring(host, starts[*at] as i64, lengths[*at] as i64).len() == text.len()
            })
        };
        let length =
            self.number(holes[2], fits, [numbers(|_, text| Some(text.len()))], bounds.after(start.size, 1))?;
        Some([start, length])
    }

    /// A term of the bank that `fits`, or else one that is deduced for one of `goals`, which fit.
    fn number(
        &mut self,
        symbol: usize,
        fits: impl Fn(&[Cell]) -> bool,
        goals: impl IntoIterator<Item = Goal>,
        mut bounds: Bounds,
    ) -> Found {
        let terms = &self.bank.terms[symbol];
        let count = terms.within(bounds.limit).min(NUMBERS_A_REACH * bounds.reach);
        let found = terms.first(count).position(|(_, values)| fits(values) && are_plain(values));
        self.cells.work += price::ALLOCATION * self.bank.points.len + price::PROBE * found.unwrap_or(count);
        let mut best = None;
        bounds.improve(&mut best, found.map(|id| self.derivation(symbol, id)));
        // Only a constant can beat a term of the bank, and that needs no reach.
        let reach = if found.is_some() { 0 } else { bounds.reach };
        for goal in goals.into_iter().dedup() {
            bounds.improve(&mut best, self.solve_once(symbol, goal, Bounds { reach, ..bounds }));
        }
        best
    }

    /// A later occurrence of one leaf in another is the first after the one before it.
    pub(super) fn through_index_of(&mut self, position: usize, goal: &Goal, mut bounds: Bounds) -> Found {
        let rule = &self.grammar.rules[position];
        let mut best = None;
        let pairs = self.leaves(rule.holes[0]).cartesian_product(self.leaves(rule.holes[1]));
        for ((host_id, host), (pattern_id, pattern)) in pairs {
            self.cells.work += price::PROBE;
            let is_at = |point: usize, at: Cell| {
                pattern[point] != EMPTY_TEXT
                    && stands_at(self.cells.text(host[point]), self.cells.text(pattern[point]), at)
            };
            if !goal.wanted().all(|(point, at)| is_at(point, at)) {
                continue;
            }
            let after = goal
                .map(|point, at, care| ((0..at).rfind(|&at| is_at(point, at)).map_or(0, |at| at + 1), care));
            if let Some(start) = self.solve_once(rule.holes[2], after, bounds.after(rule.size + 2, 1)) {
                let operands = [
                    self.derivation(rule.holes[0], host_id),
                    self.derivation(rule.holes[1], pattern_id),
                    start,
                ];
                bounds.improve(&mut best, Some(self.grammar.derive(position, operands)));
            }
        }
        best
    }

    pub(super) fn through_numeral(&mut self, position: usize, goal: &Goal, bounds: Bounds) -> Found {
        let mut numbers = goal.clone();
        for (point, value) in goal.wanted() {
            let text = self.cells.decode(value, Sort::String);
            let number = apply(Op::Str(StrOp::ToInt), [&text].into_iter());
            if apply(Op::Str(StrOp::FromInt), [&number].into_iter()) != text {
                return None;
            }
            numbers.values[point] = self.cells.encode(&number, Sort::Int);
        }
        self.wrap(position, &numbers, bounds, 2)
    }
}
