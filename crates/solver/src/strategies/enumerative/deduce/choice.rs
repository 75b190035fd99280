//! The witness function for a rule that means `ite` but is not the decision trees' conditional: one
//! whose branches are other symbols, or that gives back what it tests.

use itertools::Itertools;

use super::Deducer;
use super::bits::OVERHEAD;
use super::goal::{Bounds, Found, Goal, by_worth};
use crate::behaviour::{Cell, uninterpreted};
use crate::context::price;

/// A term for the varied hole, and the goals that it leaves to the free holes.
struct Split {
    id: usize,
    subgoals: Vec<(usize, Goal)>,
    /// The points that need no further search.
    settled: usize,
}

impl Deducer<'_> {
    /// Varies the tested hole that has the most terms; the others keep their first. Terms that settle
    /// most points go first, and the free branches are deduced for their own points.
    pub(super) fn through_choice(&mut self, position: usize, goal: &Goal, mut bounds: Bounds) -> Found {
        let rule = &self.grammar.rules[position];
        if rule.branches(self.symbol).is_some()
            || rule.holes.iter().any(|&hole| self.bank.terms[hole].len() == 0)
        {
            return None;
        }
        let varied =
            *rule.choice.as_ref()?.tested.iter().max_by_key(|&&hole| self.operands(rule, hole).len())?;
        let terms = self.operands(rule, varied);
        let mut registers = Vec::new();
        let mut splits = Vec::new();
        for id in 0..terms.within(bounds.limit.saturating_sub(rule.size + 2)).min(bounds.reach / 2) {
            let load = |input: usize, out: &mut [Cell]| {
                out.copy_from_slice(match rule.holes.get(input) {
                    Some(&hole) => self.bank.terms[hole].values(if input == varied { id } else { 0 }),
                    None => &self.bank.points.columns[input - rule.holes.len()],
                })
            };
            let kernel = &self.grammar.kernels[position];
            kernel.run(self.cells, &mut registers, goal.values.len(), load, &mut uninterpreted);
            splits.extend(self.split(
                position,
                id,
                goal,
                kernel.tests_and_results(&registers, goal.values.len()),
            ));
            // Only the best are used, and all of them could outgrow the bank.
            if splits.len() > bounds.subgoals().isqrt() * 2 {
                splits
                    .sort_by_key(|split: &Split| by_worth(split.settled + 1, terms.size(split.id), OVERHEAD));
                splits.truncate(bounds.subgoals().isqrt());
            }
        }
        splits.sort_by_key(|split| by_worth(split.settled + 1, terms.size(split.id), OVERHEAD));
        let mut best = None;
        for (rank, split) in splits.iter().take(bounds.subgoals().isqrt()).enumerate() {
            bounds.improve(
                &mut best,
                self.fill(position, varied, split, bounds.after(rule.size, 2 * (rank + 1))),
            );
        }
        best
    }

    /// What is left to do, if the rule's `results` are right wherever its `tests` lead to no free hole.
    fn split(
        &mut self,
        position: usize,
        id: usize,
        goal: &Goal,
        [tests, results]: [&[Cell]; 2],
    ) -> Option<Split> {
        let rule = &self.grammar.rules[position];
        let free = rule.choice.as_ref()?.free;
        let is_open = |point: usize| free.get(tests[point] as usize).is_some_and(Option::is_some);
        self.cells.work += price::OPERAND;
        if !goal.wanted().all(|(point, value)| is_open(point) || results[point] & goal.care[point] == value) {
            return None;
        }
        self.cells.work += price::GOAL;
        let mut split = Split { id, subgoals: Vec::new(), settled: 0 };
        for (truth, hole) in (0..).zip(free) {
            let side = goal.map(|point, value, care| (value, if tests[point] == truth { care } else { 0 }));
            if hole.is_some_and(|hole| rule.holes[hole] == self.symbol && side == *goal) {
                return None;
            } else if hole.is_none_or(|hole| self.look_up(rule.holes[hole], &side, 0).is_some()) {
                split.settled += side.wanted().count();
            }
            split.subgoals.extend(hole.map(|hole| (hole, side)));
        }
        Some(split)
    }

    fn fill(&mut self, position: usize, varied: usize, split: &Split, bounds: Bounds) -> Found {
        let holes = &self.grammar.rules[position].holes;
        let operand = |(hole, &symbol)| self.derivation(symbol, if hole == varied { split.id } else { 0 });
        let mut operands = holes.iter().enumerate().map(operand).collect_vec();
        for (hole, side) in &split.subgoals {
            let others = operands.iter().map(|operand| operand.size).sum::<usize>() - operands[*hole].size;
            operands[*hole] = self.solve(holes[*hole], side, bounds.after(others, 1))?;
        }
        Some(self.grammar.derive(position, operands))
    }
}
