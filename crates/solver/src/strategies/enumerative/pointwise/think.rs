//! What is made of a bank besides reading it: seeds, deduction, labels and trees.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::super::STEP;
use super::super::conditional::Conditional;
use super::super::deduce::{Deducer, Goal, all_bits};
use super::super::emulate::emulate;
use super::super::imitate::{Imitation, Imitator};
use super::super::rules::START;
use super::super::tree::Tree;
use super::super::unify::{Guards, Unifier};
use super::{FIRST_ROWS, Pointwise};
use crate::context::Context;

/// Seeds are imitated at this level, when the bank has their leaves, and at every other one after.
pub(super) const SEED_LEVEL: usize = 3;
/// Shortcuts make every level larger, so an easy problem goes without.
pub(super) const FIRST_SHORTCUTS: usize = 5 * STEP;
/// An emulated conditional makes long bodies, so it is a last resort.
const FIRST_EMULATION: usize = 200 * STEP;
/// The work after which deduction may use one more symbol.
const WORK_A_SYMBOL: usize = STEP / 4;
/// After this many wrong guesses, a tree on the specification's own guards beats a smaller one.
const MOST_GUESSES: usize = 2;
const LONG_TREE: usize = 32;

impl Pointwise {
    /// Spends on the bank's uses about as much work as it took to grow.
    pub(super) fn think(&mut self, cx: &mut Context) {
        let (effort, level) = (self.epoch.grown / 2, self.epoch.bank.level);
        if self.best.is_none() && self.cells.work >= self.shortcut_work && self.add_shortcuts(cx) {
            return self.restart();
        }
        if level >= self.seed_level || self.epoch.is_exhausted {
            self.seed_level = level + 2;
            self.use_seeds(cx, effort);
        }
        // With symbols to spare, deduction can fit any rows by accident, so it gets them slowly.
        let allowance = 2 * level + 4 + self.cells.work / WORK_A_SYMBOL;
        if !self.is_ripe()
            && let Some(tree) = self.deduce(&self.sample.clone(), allowance, effort)
        {
            let wrong = self.offer(tree);
            self.miss(wrong);
        }
        if self.unifier.is_some() && self.missed.is_empty() && !self.is_ripe() {
            while self.deduce_label(cx, effort) {}
            self.deduce_guards(effort);
            self.unify(effort);
        }
    }

    fn imitate(&mut self, cx: &Context, effort: usize) -> Vec<Imitation> {
        let (rules, bank, inputs) = (&self.rules, &self.epoch.bank, &self.examples.inputs);
        Imitator { rules, bank, inputs, sample: &self.sample }.imitate(
            cx,
            &mut self.cells,
            &self.seeds,
            effort,
        )
    }

    /// Makes leaves of the shared seeds, and a conditional if there is none. Says whether it did either.
    fn add_shortcuts(&mut self, cx: &mut Context) -> bool {
        let (count, effort) = (self.rules.rules.len(), self.cells.work / 4);
        self.shortcut_work = 4 * self.cells.work;
        if !self.seeds.shared.is_empty() {
            let shared = self.seeds.shared.clone();
            for found in self.imitate(cx, effort).into_iter().filter(|found| shared.contains(&found.seed)) {
                self.rules.add_leaf(&mut cx.pool, &mut self.cells, found.symbol, &found.tree);
                self.seeds.shared.retain(|&seed| seed != found.seed);
            }
        }
        if self.unifier.is_none() && self.cells.work < FIRST_EMULATION {
            self.shortcut_work = self.shortcut_work.min(FIRST_EMULATION);
        } else if self.unifier.is_none()
            && let Some(emulation) = emulate(cx, &self.rules, &mut self.cells, effort)
        {
            self.unifier = Conditional::emulated(&mut self.rules, &mut cx.pool, &mut self.cells, emulation)
                .map(Unifier::new);
        }
        self.rules.rules.len() > count
    }

    /// Offers the seeds as bodies, labels and guards.
    fn use_seeds(&mut self, cx: &Context, effort: usize) {
        for Imitation { symbol, tree, .. } in self.imitate(cx, effort) {
            if let Some(unifier) =
                self.unifier.as_mut().filter(|unifier| unifier.conditional.guards == symbol)
            {
                let truths = tree.values(&self.rules, &mut self.cells, &self.examples.inputs);
                unifier.add_guard(tree.clone(), &truths, Guards::Seeds);
            }
            if symbol == START {
                self.offer(tree);
            }
        }
        let mut rows = FixedBitSet::with_capacity(self.examples.len());
        rows.insert_range(..);
        if let Some(unifier) = &mut self.unifier
            && let Some((tree, _)) = unifier.learn(&self.rules, &mut self.cells, &rows, Guards::Seeds)
            && self.offer(tree.clone()).is_empty()
            && self.refutations >= MOST_GUESSES
        {
            (self.best, self.is_final) = (Some(tree), true);
        }
    }

    /// A term that is right on `rows` of the sample, if the outputs there are known.
    fn deduce(&mut self, rows: &[usize], allowance: usize, effort: usize) -> Option<Tree> {
        let ones = all_bits(self.rules.symbols[START].sort);
        let bits =
            |row: &usize| if rows.contains(row) { self.examples.want(*row).bits(ones) } else { Some((0, 0)) };
        let goal = Goal::new(self.sample.iter().map(bits).collect::<Option<Vec<_>>>()?);
        let limit = allowance.min(self.limit());
        Deducer::new(&self.rules, &self.epoch.bank, &mut self.cells).find(START, &goal, limit, effort)
    }

    /// Deduces a term for the row that is worst served, and widens it row by row. Says whether that
    /// row had none before.
    fn deduce_label(&mut self, cx: &mut Context, effort: usize) -> bool {
        let Some(unifier) = &self.unifier else { return false };
        let mut order = self.sample.iter().map(|&row| (unifier.support(row), cx.rng.u32(..), row)).sorted();
        let Some((support, _, first)) = order.next() else { return false };
        let allowance = 2 * self.epoch.bank.level + 2 + self.cells.work / (8 * WORK_A_SYMBOL);
        let Some(mut tree) = self.deduce(&[first], allowance, effort) else { return false };
        let (mut rows, mut right) = (vec![first], self.right(&tree));
        let share = effort / self.sample.len().min(4);
        for (_, _, row) in order.take(FIRST_ROWS) {
            rows.push(row);
            if !right.contains(row) {
                match self.deduce(&rows, allowance, share) {
                    Some(wider) => {
                        right = self.right(&wider);
                        self.offer(std::mem::replace(&mut tree, wider));
                    }
                    None => _ = rows.pop(),
                }
            }
        }
        self.offer(tree);
        support == 0 && self.unifier.as_ref().is_some_and(|unifier| unifier.support(first) > 0)
    }

    /// A long tree is a sign that its first test is beyond the bank.
    fn deduce_guards(&mut self, effort: usize) {
        let is_long = self.limit() > LONG_TREE;
        let Some(unifier) = self.unifier.as_mut().filter(|_| is_long) else { return };
        let Some(sides) = unifier.main_split(self.examples.len()) else { return };
        for holding in &sides {
            let truth = |&row: &usize| {
                (holding.contains(row).into(), sides.iter().any(|side| side.contains(row)).into())
            };
            let (goal, limit) = (Goal::new(self.sample.iter().map(truth)), 2 * self.epoch.bank.level + 4);
            let deducer = Deducer::new(&self.rules, &self.epoch.bank, &mut self.cells);
            if let Some(guard) = deducer.find(unifier.conditional.guards, &goal, limit, effort / 2) {
                let truths = guard.values(&self.rules, &mut self.cells, &self.examples.inputs);
                unifier.add_guard(guard, &truths, Guards::All);
            }
        }
    }

    fn unify(&mut self, effort: usize) {
        let (Some(unifier), count) = (&mut self.unifier, self.examples.len()) else { return };
        let uncovered = unifier.uncovered(count);
        if !uncovered.is_empty() {
            return self.miss(uncovered);
        }
        let (symbol, end) = (unifier.conditional.guards, self.cells.work + effort.max(STEP / 4));
        while self.epoch.guards_read < self.epoch.bank.shelves[symbol].len() && self.cells.work < end {
            let guard = self.epoch.bank.tree(&self.rules, symbol, self.epoch.guards_read);
            let truths = guard.values(&self.rules, &mut self.cells, &self.examples.inputs);
            self.cells.work += 300 + 100 * guard.size + count;
            unifier.add_guard(guard, &truths, Guards::All);
            self.epoch.guards_read += 1;
        }
        let mut rows = FixedBitSet::with_capacity(count);
        rows.extend(self.sample.iter().copied());
        let guess = if rows.is_full() {
            None
        } else {
            unifier.learn(&self.rules, &mut self.cells, &rows, Guards::All)
        };
        rows.insert_range(..);
        if std::mem::take(&mut unifier.has_news)
            && let Some((tree, _)) = unifier.learn(&self.rules, &mut self.cells, &rows, Guards::All)
        {
            self.offer(tree);
        }
        // The bank has one guard for each way to split the sample. If a tree that does well there
        // fails elsewhere, the right guard may have been merged away.
        if let Some((tree, leaves)) = guess
            && tree.size < self.limit()
            && (4 * leaves <= self.sample.len() || self.cells.work >= 2 * self.epoch.start)
        {
            let wrong = self.right(&tree).zeroes().collect_vec();
            if wrong.is_empty() {
                self.offer(tree);
            }
            self.miss(wrong);
        }
    }
}
