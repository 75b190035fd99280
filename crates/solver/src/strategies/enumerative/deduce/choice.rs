//! Deduction through a rule that means `ite` but is not the tree learner's conditional: one whose
//! branches are other symbols, or that gives back what it tests.

use alchemist_term::{Op, Pool, Term};
use itertools::Itertools;

use super::super::cells::{Cell, Cells};
use super::super::kernel::Kernel;
use super::super::tree::Tree;
use super::{Bounds, Deducer, Goal, LEAST_REACH};

pub(in super::super) struct Choice {
    /// Its inputs are those of the rule.
    test: Kernel,
    /// The holes that the test reads.
    tested: Vec<usize>,
    /// Where the test fails and where it holds, the hole that is the result, if nothing else reads it.
    free: [Option<usize>; 2],
}

impl Choice {
    pub fn new(
        pool: &Pool,
        cells: &mut Cells,
        holes: &[Term],
        params: &[Term],
        meaning: Term,
    ) -> Option<Choice> {
        let (Op::Ite, &[test, then, otherwise]) = (pool.op(meaning), pool.args(meaning)) else { return None };
        let free = [(otherwise, then), (then, otherwise)].map(|(branch, other)| {
            holes
                .iter()
                .position(|&hole| hole == branch)
                .filter(|_| !pool.subterms(&[test, other]).contains(&branch))
        });
        let read = pool.subterms(&[test]);
        let tested = holes.iter().positions(|hole| read.contains(hole)).collect_vec();
        let test = Kernel::new(pool, cells, &[holes, params].concat(), test)?;
        (free != [None; 2] && !tested.is_empty()).then_some(Choice { test, tested, free })
    }

    /// The holes of the branches, `then` first, if both are free.
    pub fn branches(&self) -> Option<[usize; 2]> {
        Some([self.free[1]?, self.free[0]?])
    }
}

impl Deducer<'_> {
    /// Tries terms for the tested hole with the most terms. Those that settle most rows go first,
    /// and the free branches are deduced for their own rows.
    pub(super) fn through_choice(
        &mut self,
        symbol: usize,
        position: usize,
        goal: &Goal,
        mut bounds: Bounds,
    ) -> Option<Tree> {
        let (rule, shelves) = (&self.rules.rules[position], &self.bank.shelves);
        let choice = rule.choice.as_ref()?;
        if choice.branches().is_some_and(|holes| holes.iter().all(|&hole| rule.holes[hole] == symbol))
            || rule.holes.iter().any(|&hole| shelves[hole].len() == 0)
        {
            return None;
        }
        let varied = *choice.tested.iter().max_by_key(|&&hole| shelves[rule.holes[hole]].len())?;
        let (shelf, rows) = (&shelves[rule.holes[varied]], goal.values.len());
        let (mut registers, mut options) = (Vec::new(), Vec::new());
        for id in 0..shelf.within(bounds.limit.saturating_sub(rule.size + 2)).min(bounds.reach / 2) {
            let load = |input: usize, out: &mut [Cell]| {
                out.copy_from_slice(match rule.holes.get(input) {
                    Some(&hole) => shelves[hole].values(if input == varied { id } else { 0 }),
                    None => &self.bank.inputs.columns[input - rule.holes.len()],
                })
            };
            let truths = choice.test.run(self.cells, &mut registers, rows, load).to_vec();
            let results = rule.kernel.run(self.cells, &mut registers, rows, load);
            let is_open = |row: usize| choice.free.get(truths[row] as usize).is_some_and(Option::is_some);
            self.cells.work += 40;
            if goal.rows().all(|(row, value)| is_open(row) || results[row] & goal.care[row] == value) {
                let sides = [0, 1].map(|truth| {
                    goal.map(|row, value, care| (value, if truths[row] == truth { care } else { 0 }))
                });
                let mut is_settled = |side: &usize| {
                    choice.free[*side]
                        .is_none_or(|hole| self.look_up(rule.holes[hole], &sides[*side], 0).is_some())
                };
                let gain =
                    (0..2).filter(&mut is_settled).map(|side| sides[side].rows().count()).sum::<usize>();
                let is_progress = (0..2).all(|side| {
                    sides[side] != *goal || choice.free[side].is_none_or(|hole| rule.holes[hole] != symbol)
                });
                options.extend(
                    is_progress.then(|| (usize::MAX - ((gain + 1) << 16) / (shelf.size(id) + 6), id, sides)),
                );
                self.cells.work += 200;
            }
        }
        let mut best = None;
        let options = options
            .into_iter()
            .k_smallest_by_key((bounds.reach / LEAST_REACH).isqrt(), |option| (option.0, option.1));
        for (rank, (_, id, sides)) in options.enumerate() {
            let operand =
                |(hole, &symbol): (usize, &usize)| self.tree(symbol, if hole == varied { id } else { 0 });
            let mut operands = rule.holes.iter().enumerate().map(operand).collect_vec();
            let mut free = choice.free.iter().zip(&sides).filter_map(|(hole, side)| Some(((*hole)?, side)));
            let is_solved = free.all(|(hole, side)| {
                let spent = rule.size + operands.iter().map(|operand| operand.size).sum::<usize>()
                    - operands[hole].size;
                let found = self.solve(rule.holes[hole], side, bounds.after(spent, 2 * (rank + 1)));
                found.map(|tree| operands[hole] = tree).is_some()
            });
            bounds.improve(&mut best, is_solved.then(|| Tree::new(self.rules, position, operands)));
        }
        best
    }
}
