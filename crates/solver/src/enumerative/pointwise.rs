//! The search for one unknown whose outputs are constrained one input at a time.
//!
//! The bank grows on a small sample of the rows. A term that is right there is tried on all rows,
//! and if it fails, the bank starts again with some of those in the sample.

use alchemist_term::{Sort, Term};
use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::bank::{Bank, Growth};
use super::cells::{Cell, Cells};
use super::conditional::Conditional;
use super::deduce::{Deducer, Goal, all_bits};
use super::examples::{Examples, Want};
use super::imitate::{Imitator, local_terms};
use super::rules::{Rules, START};
use super::tree::Tree;
use super::unify::Unifier;
use super::{Progress, STEP};
use crate::Count;
use crate::spec::Valuation;
use crate::workspace::Workspace;

const FIRST_ROWS: usize = 8;
/// The work spent on finding a smaller body, for the square of its size.
const PATIENCE: usize = 2_000;
/// The work after which deduction may use one more symbol.
const WORK_A_SYMBOL: usize = STEP / 4;
/// A bank that can grow no more is still deduced from, with twice the work each time, up to this.
const MOST_EFFORT: usize = 4_000 * STEP;

pub(super) struct Pointwise {
    rules: Rules,
    pub cells: Cells,
    examples: Examples,
    unifier: Option<Unifier>,
    /// The specification's subterms over the parameters.
    seeds: Vec<Term>,
    /// The level at which to imitate them next.
    seed_level: usize,
    sample: Vec<usize>,
    /// Rows that the sample should have had.
    missed: Vec<usize>,
    epoch: Epoch,
    /// The smallest body that is right on all rows, and the work that the first took.
    best: Option<(Tree, usize)>,
}

/// One bank, and how much has been made of it.
struct Epoch {
    bank: Bank,
    is_exhausted: bool,
    terms_read: usize,
    guards_read: usize,
    /// The work when the bank was started, the work that it has taken, and how much of that has
    /// been matched by deduction.
    start: usize,
    grown: usize,
    matched: usize,
}

impl Epoch {
    fn new(bank: Bank, start: usize) -> Epoch {
        Epoch { bank, is_exhausted: false, terms_read: 0, guards_read: 0, start, grown: 0, matched: 0 }
    }
}

impl Pointwise {
    /// `examples` has at least one row.
    pub fn new(work: &mut Workspace, mut rules: Rules, mut cells: Cells, examples: Examples) -> Pointwise {
        let pool = &mut work.problem.pool;
        rules.defer_joins(pool);
        let unifier = Conditional::find(&mut rules, pool, &mut cells).map(Unifier::new);
        let local = examples
            .clauses
            .iter()
            .flat_map(|clause| local_terms(pool, &rules.params, clause.call, clause.formula));
        let seeds = local.unique().collect();
        // A row of strings costs more, and says more.
        let rows = if rules.symbols.iter().any(|symbol| symbol.sort == Sort::String) {
            FIRST_ROWS / 2
        } else {
            FIRST_ROWS
        };
        let sample = work.rng.choose_multiple(0..examples.len(), rows);
        let epoch = Epoch::new(Bank::new(&rules, examples.inputs.select(&sample)), 0);
        Pointwise {
            rules,
            cells,
            examples,
            unifier,
            seeds,
            seed_level: 3,
            sample,
            missed: Vec::new(),
            epoch,
            best: None,
        }
    }

    pub fn bytes(&self) -> usize {
        self.epoch.bank.bytes() + self.cells.bytes()
    }

    pub fn step(&mut self, work: &mut Workspace, may_grow: bool) -> Progress {
        if !self.missed.is_empty() {
            self.resample(work);
        }
        let (epoch, before) = (&mut self.epoch, self.cells.work);
        let growth = match epoch.is_exhausted || !may_grow {
            true => Growth::Exhausted,
            false => epoch.bank.grow(&self.rules, &mut self.cells, before + STEP / 2),
        };
        work.stats.add(Count::Terms, std::mem::take(&mut epoch.bank.seen));
        epoch.is_exhausted = growth == Growth::Exhausted;
        self.read_terms();
        let epoch = &mut self.epoch;
        epoch.grown += if epoch.is_exhausted { epoch.grown.max(STEP / 10) } else { self.cells.work - before };
        let is_due =
            epoch.grown >= epoch.matched * if growth == Growth::Partial { 3 } else { 2 } + STEP / 100;
        if is_due && self.missed.is_empty() && !self.is_ripe() {
            self.epoch.matched = self.epoch.grown;
            self.think(work);
        }
        let is_over = self.epoch.is_exhausted && self.epoch.grown > MOST_EFFORT && self.missed.is_empty();
        match &self.best {
            Some((tree, _)) if is_over || self.is_ripe() => {
                Progress::Found(vec![tree.term(&self.rules, &self.cells, &mut work.problem.pool)])
            }
            None if is_over => Progress::Exhausted,
            _ => Progress::Searching,
        }
    }

    /// Takes in a counterexample, and says whether it shows the best body to be wrong.
    pub fn refuted(&mut self, valuation: &Valuation) -> bool {
        self.examples.add(&mut self.cells, valuation, true);
        let best = self.best.take();
        let labels = self.unifier.as_mut().map(Unifier::reset).unwrap_or_default();
        (self.epoch.guards_read, self.seed_level) = (0, 3);
        let wrong = best.as_ref().map_or(Vec::new(), |(tree, _)| self.offer(tree.clone()));
        labels.into_iter().for_each(|label| _ = self.offer(label));
        self.missed.extend(&wrong);
        !wrong.is_empty()
    }

    /// Whether a smaller body is no longer worth looking for. A long one earns more patience.
    fn is_ripe(&self) -> bool {
        self.best.as_ref().is_some_and(|(tree, found)| {
            let patience = found / 2 + tree.size.min(200).pow(2) * PATIENCE;
            tree.size <= self.epoch.bank.level + 1 || self.cells.work >= found + patience
        })
    }

    /// Starts a bank on a larger sample. Growing it by a share keeps the restarts few.
    fn resample(&mut self, work: &mut Workspace) {
        let missed = self.missed.drain(..).filter(|row| !self.sample.contains(row)).unique().collect_vec();
        self.sample.extend(work.rng.choose_multiple(missed, 1 + self.sample.len() / 3));
        log::debug!(
            "enumerating on {} of {} rows after level {} at {} us",
            self.sample.len(),
            self.examples.len(),
            self.epoch.bank.level,
            self.cells.work / 1000
        );
        self.epoch =
            Epoch::new(Bank::new(&self.rules, self.examples.inputs.select(&self.sample)), self.cells.work);
        self.unifier.iter_mut().for_each(Unifier::start_bank);
    }

    /// Tries `tree` on all rows, keeps it as a body or a label, and gives the rows where it is wrong.
    fn offer(&mut self, tree: Tree) -> Vec<usize> {
        let right = self.right(&tree);
        let wrong = right.zeroes().collect_vec();
        if wrong.is_empty() && tree.size < self.limit() {
            log::debug!(
                "a body of size {} at level {} at {} us",
                tree.size,
                self.epoch.bank.level,
                self.cells.work / 1000
            );
            self.best = Some((tree, self.best.take().map_or(self.cells.work, |(_, found)| found)));
        } else if let Some(unifier) = &mut self.unifier
            && !wrong.is_empty()
        {
            unifier.add_label(&mut self.cells, tree, right);
        }
        wrong
    }

    fn right(&mut self, tree: &Tree) -> FixedBitSet {
        let outputs = tree.values(&self.rules, &mut self.cells, &self.examples.inputs);
        self.examples.right(&mut self.cells, &outputs)
    }

    /// Notes that the sample has misled, unless it could have told.
    fn miss(&mut self, wrong: Vec<usize>) {
        if wrong.iter().all(|row| !self.sample.contains(row)) {
            self.missed.extend(wrong);
        }
    }

    /// A body is of interest only if it is smaller than this.
    fn limit(&self) -> usize {
        self.best.as_ref().map_or(usize::MAX, |(tree, _)| tree.size)
    }

    /// Compares the start symbol's new terms with the sample.
    fn read_terms(&mut self) {
        let wants = self.sample.iter().map(|&row| (row, self.examples.want(row))).collect_vec();
        let end = self.epoch.bank.shelves[START].len();
        self.cells.work +=
            (end - self.epoch.terms_read) * if self.unifier.is_some() { 2 * wants.len() } else { 4 };
        for id in std::mem::replace(&mut self.epoch.terms_read, end)..end {
            let shelf = &self.epoch.bank.shelves[START];
            let accepts = |(&(row, want), &cell): (&(usize, Want), &Cell)| {
                want.decides(cell).unwrap_or_else(|| self.examples.accepts(&mut self.cells, row, cell))
            };
            let mut verdicts = wants.iter().zip(shelf.values(id)).map(accepts);
            let (is_right, is_label) = match &mut self.unifier {
                Some(unifier) => {
                    let (count, pattern) = verdicts.fold((0, 0u64), |(count, bits), is_right| {
                        (count + usize::from(is_right), bits.rotate_left(1) | u64::from(is_right))
                    });
                    (count == wants.len(), count > 0 && unifier.is_promising(pattern))
                }
                None => (verdicts.all(|is_right| is_right), false),
            };
            if (is_right || is_label) && shelf.size(id) < self.limit() {
                let wrong = self.offer(self.epoch.bank.tree(&self.rules, START, id));
                if is_right {
                    return self.miss(wrong);
                }
            }
        }
    }

    /// Spends on the bank's uses about as much work as it took to grow.
    fn think(&mut self, work: &mut Workspace) {
        let effort = self.epoch.grown / 2;
        if self.epoch.bank.level >= self.seed_level || self.epoch.is_exhausted {
            self.seed_level = if self.seed_level < 5 { 5 } else { usize::MAX };
            self.imitate(work);
        }
        // With symbols to spare, deduction can fit any rows by accident, so it gets them slowly.
        let allowance = 2 * self.epoch.bank.level + 4 + self.cells.work / WORK_A_SYMBOL;
        if let Some(tree) = self.deduce(work, &self.sample.clone(), allowance, effort) {
            let wrong = self.offer(tree);
            self.miss(wrong);
        }
        if self.unifier.is_some() && self.missed.is_empty() && !self.is_ripe() {
            while self.deduce_label(work, effort) {}
            self.unify(effort);
        }
    }

    fn imitate(&mut self, work: &Workspace) {
        let imitator = Imitator {
            rules: &self.rules,
            bank: &self.epoch.bank,
            inputs: &self.examples.inputs,
            sample: &self.sample,
        };
        for (symbol, tree) in imitator.imitate(&work.problem.pool, &mut self.cells, &self.seeds) {
            if let Some(unifier) =
                self.unifier.as_mut().filter(|unifier| unifier.conditional.guards == symbol)
            {
                unifier.add_guard(
                    tree.clone(),
                    &tree.values(&self.rules, &mut self.cells, &self.examples.inputs),
                );
            }
            if symbol == START {
                self.offer(tree);
            }
        }
    }

    /// A term that is right on `rows` of the sample, if the outputs there are known.
    fn deduce(&mut self, work: &Workspace, rows: &[usize], allowance: usize, effort: usize) -> Option<Tree> {
        let ones = all_bits(self.rules.symbols[START].sort);
        let bits =
            |row: &usize| if rows.contains(row) { self.examples.want(*row).bits(ones) } else { Some((0, 0)) };
        let goal = Goal::new(self.sample.iter().map(bits).collect::<Option<Vec<_>>>()?);
        let limit = allowance.min(self.limit());
        Deducer::new(&self.rules, &self.epoch.bank, &mut self.cells, &work.budget)
            .find(START, &goal, limit, effort)
    }

    /// Deduces a term for the row that is worst served, and widens it row by row. Says whether that
    /// row had none before.
    fn deduce_label(&mut self, work: &mut Workspace, effort: usize) -> bool {
        let Some(unifier) = &self.unifier else { return false };
        let mut order = self.sample.iter().map(|&row| (unifier.support(row), work.rng.u32(..), row)).sorted();
        let Some((support, _, first)) = order.next() else { return false };
        let allowance = 2 * self.epoch.bank.level + 2 + self.cells.work / (8 * WORK_A_SYMBOL);
        let Some(mut tree) = self.deduce(work, &[first], allowance, effort) else { return false };
        let (mut rows, mut right) = (vec![first], self.right(&tree));
        let share = effort / self.sample.len().min(4);
        for (_, _, row) in order.take(FIRST_ROWS) {
            rows.push(row);
            if !right.contains(row) {
                match self.deduce(work, &rows, allowance, share) {
                    Some(wider) => {
                        right = self.right(&wider);
                        self.offer(std::mem::replace(&mut tree, wider));
                    }
                    None => _ = rows.pop(),
                }
            }
        }
        !self.offer(tree).contains(&first) && support == 0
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
            unifier.add_guard(guard, &truths);
            self.epoch.guards_read += 1;
        }
        let mut rows = FixedBitSet::with_capacity(count);
        rows.extend(self.sample.iter().copied());
        let guess = if rows.is_full() { None } else { unifier.learn(&self.rules, &mut self.cells, &rows) };
        rows.insert_range(..);
        if std::mem::take(&mut unifier.has_news)
            && let Some((tree, _)) = unifier.learn(&self.rules, &mut self.cells, &rows)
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
