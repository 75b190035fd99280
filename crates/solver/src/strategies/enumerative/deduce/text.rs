//! Deduction through operators on strings.

use alchemist_term::string::{find, substring};
use alchemist_term::{Op, Sort, StrOp, apply};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::super::cells::{Cell, EMPTY_TEXT, are_plain};
use super::super::index::hash;
use super::super::tree::Tree;
use super::{Bounds, Deducer, Goal, LEAST_REACH};

/// Where a piece stands in the goal.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Front,
    Back,
}

/// A number, if any matters, for a host and the text to take from it.
type Measure<'a> = &'a dyn Fn(&[u32], &[u32]) -> Option<usize>;

impl Deducer<'_> {
    /// Whether `holds` of the goal's text and the other text on every row that matters.
    #[inline]
    fn on_all(&self, goal: &Goal, values: &[Cell], holds: impl Fn(&[u32], &[u32]) -> bool) -> bool {
        let text = |cell| self.cells.text(cell);
        goal.rows().all(|(row, value)| are_plain(&values[row..=row]) && holds(text(value), text(values[row])))
    }

    /// The goal of giving the part of each row's text that `part` picks.
    fn cut(&mut self, goal: &Goal, part: impl Fn(usize, &[u32]) -> std::ops::Range<usize>) -> Goal {
        self.cells.work += 60 * goal.values.len();
        goal.map(|row, value, care| {
            let text = self.cells.text(value);
            let kept = text[part(row, text)].to_vec();
            (self.cells.intern(&kept), care)
        })
    }

    /// The terms that stand within the first goal that asks, and so may within its parts.
    fn pieces(&mut self, symbol: usize, goal: &Goal, count: usize) -> Vec<usize> {
        if !self.pieces.contains_key(&symbol) {
            let (shelf, mut seen) = (&self.bank.shelves[symbol], FxHashSet::default());
            let is_piece = |(_, values): &(usize, &[Cell])| {
                self.on_all(goal, values, |text, piece| find(text, piece, 0).is_some())
                    && goal.rows().any(|(row, _)| values[row] != EMPTY_TEXT)
                    && seen.insert(hash(goal.rows().map(|(row, _)| values[row])))
            };
            let pieces = shelf.first(shelf.len()).filter(is_piece).map(|(id, _)| id).collect();
            self.pieces.insert(symbol, pieces);
            // Finding them is no reason not to use them.
            (self.cells.work, self.end) = (self.cells.work + 25 * shelf.len(), self.end + 25 * shelf.len());
        }
        self.pieces[&symbol].iter().copied().take(count).collect()
    }

    /// Peels a term of the bank off either end of the goal, or splits it around a cheap one.
    pub(super) fn through_concat(
        &mut self,
        position: usize,
        goal: &Goal,
        mut bounds: Bounds,
    ) -> Option<Tree> {
        let rule = &self.rules.rules[position];
        let (&[left, right], true) = (&rule.holes[..], are_plain(&goal.values)) else { return None };
        let (mut ends, mut best) = (Vec::new(), None);
        for (place, symbol) in [(Place::Front, left), (Place::Back, right)] {
            let (shelf, pieces) = (&self.bank.shelves[symbol], self.pieces(symbol, goal, 16 * bounds.reach));
            self.cells.work += 12 * pieces.len();
            let fits = if place == Place::Front { <[u32]>::starts_with } else { <[u32]>::ends_with };
            for id in pieces.into_iter().filter(|&id| self.on_all(goal, shelf.values(id), fits)) {
                let lengths = goal.rows().map(|(row, _)| self.cells.text(shelf.values(id)[row]).len());
                // A piece that is missing on some rows is more often an accident.
                let length = lengths.clone().sum::<usize>()
                    * if lengths.clone().all(|length| length > 0) { 4 } else { 1 };
                ends.push((usize::MAX - (length << 8) / (shelf.size(id) + 2), place == Place::Back, id));
            }
        }
        ends.sort_unstable();
        for (rank, (_, is_back, id)) in ends.into_iter().enumerate().take(bounds.reach / LEAST_REACH) {
            let known = usize::from(is_back);
            let shelf = &self.bank.shelves[rule.holes[known]];
            let within = bounds.after(rule.size + shelf.size(id), 1 + 3 * rank);
            if within.limit > 1 && !self.is_spent() {
                let lengths =
                    goal.map(|row, _, care| (self.cells.text(shelf.values(id)[row]).len() as Cell, care));
                let length = |row: usize| lengths.values[row] as usize;
                let rest = self.cut(goal, |row, text| {
                    if is_back { 0..text.len() - length(row) } else { length(row)..text.len() }
                });
                let found = self.solve_once(rule.holes[1 - known], rest, within);
                bounds.improve(&mut best, found.map(|tree| self.join(position, known, id, tree)));
            }
        }
        let found = self.around_separator(position, goal, bounds);
        bounds.improve(&mut best, found);
        best
    }

    /// Cuts the goal where a leaf first stands in it, and deduces both sides.
    fn around_separator(&mut self, position: usize, goal: &Goal, mut bounds: Bounds) -> Option<Tree> {
        let rule = &self.rules.rules[position];
        let (shelf, mut best) = (&self.bank.shelves[rule.holes[1]], None);
        for (_, separator) in shelf.first(shelf.within(1)) {
            let is_inside = |text: &[u32], piece: &[u32]| find(text, piece, 0).is_some_and(|at| at > 0);
            if !self.is_spent() && self.on_all(goal, separator, is_inside) {
                let at = |row, value| {
                    find(self.cells.text(value), self.cells.text(separator[row]), 0).unwrap_or(0)
                };
                let cuts = goal.map(|row, value, care| (at(row, value) as Cell, care)).values;
                let front = self.cut(goal, |row, _| 0..cuts[row] as usize);
                let Some(front) = self.solve_once(rule.holes[0], front, bounds.after(rule.size + 1, 2))
                else {
                    continue;
                };
                let back = self.cut(goal, |row, text| cuts[row] as usize..text.len());
                let back = self.solve_once(rule.holes[1], back, bounds.after(rule.size + front.size, 1));
                bounds.improve(&mut best, back.map(|back| Tree::new(self.rules, position, [front, back])));
            }
        }
        best
    }

    /// For each cheap text that holds the goal, deduces where the goal starts and how long it is.
    pub(super) fn through_substring(
        &mut self,
        position: usize,
        goal: &Goal,
        mut bounds: Bounds,
    ) -> Option<Tree> {
        let rule = &self.rules.rules[position];
        let (shelf, mut best) = (&self.bank.shelves[rule.holes[0]], None);
        let count = shelf.len().min(bounds.reach);
        let holds = |values| {
            are_plain(&goal.values) && self.on_all(goal, values, |text, host| find(host, text, 0).is_some())
        };
        let hosts = shelf
            .first(count)
            .filter(|&(_, values)| holds(values))
            .take(bounds.reach / LEAST_REACH)
            .collect_vec();
        self.cells.work += 25 * count;
        for (rank, (id, host)) in hosts.into_iter().enumerate() {
            let within = bounds.after(rule.size + shelf.size(id), 1 + 2 * rank);
            if within.limit > 2 && !self.is_spent() {
                let found = self.start_and_length([rule.holes[1], rule.holes[2]], host, goal, within);
                let join = |[start, length]: [Tree; 2]| {
                    Tree::new(self.rules, position, [self.tree(rule.holes[0], id), start, length])
                };
                bounds.improve(&mut best, found.map(join));
            }
        }
        best
    }

    fn start_and_length(
        &mut self,
        symbols: [usize; 2],
        host: &[Cell],
        goal: &Goal,
        bounds: Bounds,
    ) -> Option<[Tree; 2]> {
        let texts = |this: &Self, row: usize| {
            (this.cells.text(host[row]).to_vec(), this.cells.text(goal.values[row]).to_vec())
        };
        let rows = goal.rows().map(|(row, _)| (row, texts(self, row))).collect_vec();
        let numbers = |number: Measure| {
            let mut known = vec![(0, 0); host.len()];
            rows.iter().for_each(|(row, (host, text))| {
                known[*row] = number(host, text).map_or((0, 0), |n| (n as Cell, Cell::MAX))
            });
            Goal::new(known)
        };
        let is_at =
            |host: &[u32], text: &[u32], at: Cell| substring(host, at as i64, text.len() as i64) == text;
        let first = numbers(&|host, text| find(host, text, 0).filter(|_| !text.is_empty()));
        let last = numbers(&|host, text| {
            (0..host.len()).rfind(|&at| !text.is_empty() && is_at(host, text, at as Cell))
        });
        let fits = |values: &[Cell]| rows.iter().all(|(row, (host, text))| is_at(host, text, values[*row]));
        let start = self.number(symbols[0], fits, [first, last], bounds.after(1, 1))?;
        let starts = start.values(self.rules, self.cells, &self.bank.inputs);
        // A length may overshoot where the goal runs to the end of its host.
        let fits = |values: &[Cell]| {
            rows.iter().all(|(row, (host, text))| {
                substring(host, starts[*row] as i64, values[*row] as i64).len() == text.len()
            })
        };
        let exact = numbers(&|_, text| Some(text.len()));
        let length = self.number(symbols[1], fits, [exact], bounds.after(start.size, 1))?;
        Some([start, length])
    }

    /// A term of the bank that `fits`, or else one that is deduced for one of `goals`, which fit.
    fn number(
        &mut self,
        symbol: usize,
        fits: impl Fn(&[Cell]) -> bool,
        goals: impl IntoIterator<Item = Goal>,
        mut bounds: Bounds,
    ) -> Option<Tree> {
        let (shelf, mut best) = (&self.bank.shelves[symbol], None);
        let count = shelf.within(bounds.limit).min(4 * bounds.reach);
        let found = shelf.first(count).position(|(_, values)| fits(values) && are_plain(values));
        self.cells.work += 500 + 8 * found.unwrap_or(count);
        bounds.improve(&mut best, found.map(|id| self.tree(symbol, id)));
        for goal in goals.into_iter().dedup() {
            let reach = if found.is_some() { 0 } else { bounds.reach };
            let deduced = self.solve_once(symbol, goal, Bounds { reach, ..bounds });
            bounds.improve(&mut best, deduced);
        }
        best
    }

    /// A later occurrence of one leaf in another is the first after the one before it.
    pub(super) fn through_index_of(
        &mut self,
        position: usize,
        goal: &Goal,
        mut bounds: Bounds,
    ) -> Option<Tree> {
        let (rule, mut best) = (&self.rules.rules[position], None);
        let leaves = |hole: usize| {
            let shelf = &self.bank.shelves[rule.holes[hole]];
            shelf.first(shelf.within(1)).filter(|(_, values)| are_plain(values))
        };
        for ((host_id, host), (pattern_id, pattern)) in leaves(0).cartesian_product(leaves(1)) {
            self.cells.work += 15;
            let is_at = |row: usize, at: Cell| {
                let pattern = self.cells.text(pattern[row]);
                !pattern.is_empty()
                    && substring(self.cells.text(host[row]), at as i64, pattern.len() as i64) == pattern
            };
            if goal.rows().all(|(row, at)| is_at(row, at)) {
                let after = goal
                    .map(|row, at, care| ((0..at).rfind(|&at| is_at(row, at)).map_or(0, |at| at + 1), care));
                let found = self.solve_once(rule.holes[2], after, bounds.after(rule.size + 2, 1));
                let leaves = || [self.tree(rule.holes[0], host_id), self.tree(rule.holes[1], pattern_id)];
                bounds.improve(
                    &mut best,
                    found.map(|start| Tree::new(self.rules, position, leaves().into_iter().chain([start]))),
                );
            }
        }
        best
    }

    pub(super) fn through_numeral(&mut self, position: usize, goal: &Goal, bounds: Bounds) -> Option<Tree> {
        let rule = &self.rules.rules[position];
        let mut numbers = goal.clone();
        for (row, value) in goal.rows() {
            let text = self.cells.decode(value, Sort::String);
            let number = apply(Op::Str(StrOp::ToInt), [&text].into_iter());
            if apply(Op::Str(StrOp::FromInt), [&number].into_iter()) != text {
                return None;
            }
            numbers.values[row] = self.cells.encode(&number, Sort::Int);
        }
        let number = self.solve(rule.holes[0], &numbers, bounds.after(rule.size, 2))?;
        Some(Tree::new(self.rules, position, [number]))
    }
}
