//! What is made of a bank besides reading it: the specification's subterms, deduction, and decision trees.

use itertools::Itertools;

use super::conditional::Conditional;
use super::divide::{Divider, Guards, all_rows};
use super::subterms::{Derived, Deriver};
use super::{FIRST_ROWS, Separable, branchless};
use crate::behaviour::all_bits;
use crate::context::{Context, Work, price};
use crate::grammar::{Derivation, Rule, START};
use crate::strategies::enumerative::deduce::{Goal, deduce};

/// Subterms are derived at this level, when the bank has their leaves, and at every other one after.
pub(super) const SUBTERMS_LEVEL: usize = 3;
/// Shortcuts make every level larger, so an easy problem goes without.
pub(super) const FIRST_SHORTCUTS: Work = Work::millis(5);
/// A shortcut costs more than a leaf, and is only made of a term that is larger than its cost.
const SHORTCUT_COST: usize = 2;
/// A branchless conditional makes long bodies, so it is a last resort.
const FIRST_BRANCHLESS: Work = Work::millis(200);
/// With symbols to spare, deduction can fit any rows by accident, so it gets one more for each
/// such amount of work. A leaf has fewer rows to fit, and so waits longer.
const WORK_A_SYMBOL: Work = Work::micros(250);
const WORK_A_LEAF_SYMBOL: Work = Work::millis(2);
/// After this many wrong guesses, a tree on the specification's own guards beats a smaller one.
const MOST_GUESSES: usize = 2;
/// A tree of more symbols is a sign that its first test is beyond the bank.
const LONG_TREE: usize = 32;
/// A tree with fewer rows of the sample for each leaf is taken for a lookup table.
const ROWS_A_LEAF: usize = 4;

impl Separable {
    /// Spends on the bank's uses about as much work as it took to grow.
    pub(super) fn top_down(&mut self, cx: &mut Context) {
        let effort = self.epoch.grown / 2;
        if self.best.is_none() && self.cells.work >= self.shortcuts_at && self.add_shortcuts(cx) {
            return self.restart();
        }
        if self.epoch.bank.level >= self.subterms_at || self.epoch.is_exhausted {
            self.subterms_at = self.epoch.bank.level + 2;
            self.offer_subterms(cx, effort);
        }
        let limit = self.pair_size() + 2 + self.cells.work.buys(WORK_A_SYMBOL);
        if !self.is_good_enough()
            && let Some(body) = self.deduce_on(&self.sample.clone(), limit, effort)
        {
            let wrong = self.offer(body);
            self.blame_sample(wrong);
        }
        if self.divider.is_some() && self.missed.is_empty() && !self.is_good_enough() {
            while self.deduce_leaf(cx, effort) {}
            self.deduce_guards(effort);
            self.learn_tree(effort);
        }
    }

    /// The size that just exceeds an operator on two terms of the bank.
    fn pair_size(&self) -> usize {
        2 * self.epoch.bank.level + 2
    }

    fn derive_subterms(&mut self, cx: &Context, effort: Work) -> Vec<Derived> {
        let Separable { grammar, epoch, examples, sample, cells, subterms, .. } = self;
        Deriver { pool: &cx.pool, grammar, bank: &epoch.bank, points: &examples.points, sample, cells }
            .derive(subterms, effort)
    }

    /// Makes leaves of the most repeated subterms, and a conditional if there is none. Says whether it did either.
    fn add_shortcuts(&mut self, cx: &mut Context) -> bool {
        let rules_before = self.grammar.rules.len();
        let effort = self.cells.work / 4;
        self.shortcuts_at = self.cells.work * 4;
        let repeated = self.subterms.repeated.clone();
        let derived = if repeated.is_empty() { Vec::new() } else { self.derive_subterms(cx, effort) };
        for Derived { subterm, symbol, derivation } in
            derived.into_iter().filter(|found| repeated.contains(&found.subterm))
        {
            self.subterms.repeated.retain(|&other| other != subterm);
            let written = self.grammar.term(&mut cx.pool, &derivation);
            let rule = Rule::new(&mut cx.pool, written, &[], &self.grammar.scope.definitions);
            if rule.size > SHORTCUT_COST {
                self.grammar.add_rule(
                    &cx.pool,
                    &mut self.cells,
                    Some(symbol),
                    Rule { cost: SHORTCUT_COST, ..rule },
                );
            }
        }
        if self.divider.is_none() && self.cells.work < FIRST_BRANCHLESS {
            self.shortcuts_at = self.shortcuts_at.min(FIRST_BRANCHLESS);
        } else if self.divider.is_none()
            && let Some(choice) = branchless::synthesise(cx, &mut self.cells, &self.grammar, effort)
        {
            let conditional =
                Conditional::branchless(&mut cx.pool, &mut self.cells, &mut self.grammar, choice);
            self.divider = Some(Divider::new(conditional));
        }
        self.grammar.rules.len() > rules_before
    }

    /// Offers the specification's subterms as bodies, leaves and guards.
    fn offer_subterms(&mut self, cx: &Context, effort: Work) {
        for Derived { symbol, derivation, .. } in self.derive_subterms(cx, effort) {
            if self.divider.as_ref().is_some_and(|divider| divider.conditional.guards == symbol) {
                self.add_guard(derivation.clone(), Guards::Specified);
            }
            if symbol == START {
                self.offer(derivation);
            }
        }
        let Some(divider) = &mut self.divider else { return };
        let rows = all_rows(self.examples.len());
        let Some((tree, _)) = divider.learn(&self.grammar, &mut self.cells, &rows, Guards::Specified) else {
            return;
        };
        if self.offer(tree.clone()).is_empty() && self.refutations >= MOST_GUESSES {
            self.best = Some(tree);
            self.is_final = true;
        }
    }

    fn add_guard(&mut self, guard: Derivation, kind: Guards) {
        let truths = self.grammar.values(&mut self.cells, &guard, &self.examples.points);
        if let Some(divider) = &mut self.divider {
            divider.add_guard(guard, &truths, kind);
        }
    }

    /// A term under `limit` that is right on `rows` of the sample, if the outputs there are known.
    fn deduce_on(&mut self, rows: &[usize], limit: usize, effort: Work) -> Option<Derivation> {
        let ones = all_bits(self.grammar.sort());
        let cube = |row: &usize| {
            if rows.contains(row) { self.examples.allowed(*row).cube(ones) } else { Some((0, 0)) }
        };
        let goal = Goal::new(self.sample.iter().map(cube).collect::<Option<Vec<_>>>()?);
        let limit = limit.min(self.limit());
        deduce(&self.grammar, &self.epoch.bank, &mut self.cells, (START, &goal), limit, effort)
    }

    /// Deduces a term for the row that is worst served, and widens it row by row. Says whether that
    /// row had none before.
    fn deduce_leaf(&mut self, cx: &mut Context, effort: Work) -> bool {
        let Some(divider) = &self.divider else { return false };
        let mut order = self.sample.iter().map(|&row| (divider.support(row), cx.rng.u32(..), row)).sorted();
        let Some((support, _, first)) = order.next() else { return false };
        let limit = self.pair_size() + self.cells.work.buys(WORK_A_LEAF_SYMBOL);
        let Some(mut leaf) = self.deduce_on(&[first], limit, effort) else { return false };
        let mut rows = vec![first];
        let mut right = self.right_rows(&leaf);
        let share = effort / self.sample.len().min(FIRST_ROWS / 2);
        for (_, _, row) in order.take(FIRST_ROWS) {
            rows.push(row);
            if right.contains(row) {
                continue;
            } else if let Some(wider) = self.deduce_on(&rows, limit, share) {
                right = self.right_rows(&wider);
                self.offer(std::mem::replace(&mut leaf, wider));
            } else {
                rows.pop();
            }
        }
        self.offer(leaf);
        support == 0 && self.divider.as_ref().is_some_and(|divider| divider.support(first) > 0)
    }

    /// Deduces a test that parts the rows of the widest leaf from the others, either way round.
    fn deduce_guards(&mut self, effort: Work) {
        let Some(divider) = self.divider.as_ref().filter(|_| self.limit() > LONG_TREE) else { return };
        let Some(sides) = divider.main_split(self.examples.len()) else { return };
        let symbol = divider.conditional.guards;
        let limit = self.pair_size() + 2;
        for holding in &sides {
            let truth = |&row: &usize| {
                (holding.contains(row).into(), sides.iter().any(|side| side.contains(row)).into())
            };
            let goal = Goal::new(self.sample.iter().map(truth));
            if let Some(guard) =
                deduce(&self.grammar, &self.epoch.bank, &mut self.cells, (symbol, &goal), limit, effort / 2)
            {
                self.add_guard(guard, Guards::All);
            }
        }
    }

    /// Gives the divider those of the bank's guards that `effort` pays for.
    fn read_guards(&mut self, symbol: usize, effort: Work) {
        let end = self.cells.work + effort.max(price::STEP / 4);
        while self.epoch.guards_read < self.epoch.bank.terms[symbol].len() && self.cells.work < end {
            let guard = self.epoch.bank.derivation(&self.grammar, symbol, self.epoch.guards_read);
            self.cells.work +=
                price::GUARD + price::ALLOCATION * 2 * guard.size + price::CELL * self.examples.len();
            self.add_guard(guard, Guards::All);
            self.epoch.guards_read += 1;
        }
    }

    fn learn_tree(&mut self, effort: Work) {
        let Some(divider) = &self.divider else { return };
        let uncovered = divider.uncovered(self.examples.len());
        if !uncovered.is_empty() {
            return self.blame_sample(uncovered);
        }
        self.read_guards(divider.conditional.guards, effort);
        let Some(divider) = &mut self.divider else { return };
        let mut rows = all_rows(self.examples.len());
        let mut on_sample = None;
        if self.sample.len() < rows.len() {
            rows.clear();
            rows.extend(self.sample.iter().copied());
            on_sample = divider.learn(&self.grammar, &mut self.cells, &rows, Guards::All);
            rows.insert_range(..);
        }
        if std::mem::take(&mut divider.has_news)
            && let Some((tree, _)) = divider.learn(&self.grammar, &mut self.cells, &rows, Guards::All)
        {
            self.offer(tree);
        }
        // The bank has one guard for each way to split the sample. If a tree that does well there
        // fails elsewhere, the right guard may have been merged away.
        if let Some((tree, leaves)) = on_sample
            && tree.size < self.limit()
            && (ROWS_A_LEAF * leaves <= self.sample.len() || self.cells.work >= self.epoch.started_at * 2)
        {
            let wrong = self.right_rows(&tree).zeroes().collect_vec();
            if wrong.is_empty() {
                self.offer(tree);
            }
            self.blame_sample(wrong);
        }
    }
}
