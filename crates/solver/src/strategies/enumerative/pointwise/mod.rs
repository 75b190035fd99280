//! The search for one unknown whose outputs are constrained one input at a time.
//!
//! The bank grows on a small sample of the rows. A term that is right there is tried on all rows,
//! and if it fails, the bank starts again with some of those in the sample.

mod think;

use alchemist_term::Sort;
use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::bank::{Bank, Growth};
use super::cells::{Cell, Cells};
use super::clause::Want;
use super::conditional::Conditional;
use super::examples::Examples;
use super::imitate::Seeds;
use super::rules::{Rules, START};
use super::tree::Tree;
use super::unify::Unifier;
use super::{Progress, STEP};
use crate::context::Context;
use crate::context::Count;
use alchemist_problem::Valuation;

const FIRST_ROWS: usize = 8;
/// The work spent on finding a smaller body, for the cube of its size up to `LONG`.
const PATIENCE: usize = 60;
const LONG: usize = 150;
/// A bank that can grow no more is still deduced from, with twice the work each time, up to this.
const MOST_EFFORT: usize = 1_000 * STEP;

pub(super) struct Pointwise {
    rules: Rules,
    pub cells: Cells,
    examples: Examples,
    unifier: Option<Unifier>,
    seeds: Seeds,
    /// The level at which to imitate the seeds next.
    seed_level: usize,
    /// The work at which to give the grammar shortcuts next, if there is no body yet.
    shortcut_work: usize,
    sample: Vec<usize>,
    /// Rows that the sample should have had.
    missed: Vec<usize>,
    epoch: Epoch,
    /// The smallest body that is right on all rows.
    best: Option<Tree>,
    /// The work when the last counterexample came, and when the first body after it did.
    refuted_at: usize,
    found_at: usize,
    refutations: usize,
    /// Z3 takes some milliseconds to start, so a body that needs it gains nothing by coming sooner.
    least_work: usize,
    /// The best body is to go out as it is.
    is_final: bool,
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
    pub fn new(cx: &mut Context, mut rules: Rules, mut cells: Cells, examples: Examples) -> Pointwise {
        let pool = &mut cx.pool;
        let unifier = Conditional::find(&mut rules, pool, &mut cells).map(Unifier::new);
        rules.prepare_for_deduction(pool);
        let seeds = Seeds::new(
            pool,
            &rules.scope.params,
            examples.clauses.iter().map(|clause| (clause.call, clause.formula)),
        );
        // A row of strings costs more, and says more.
        let has_strings = rules.symbols.iter().any(|symbol| symbol.sort == Sort::String);
        let sample = cx.rng.choose_multiple(0..examples.len(), FIRST_ROWS >> usize::from(has_strings));
        Pointwise {
            epoch: Epoch::new(Bank::new(&rules, examples.inputs.select(&sample)), 0),
            rules,
            cells,
            examples,
            unifier,
            seeds,
            seed_level: think::SEED_LEVEL,
            shortcut_work: think::FIRST_SHORTCUTS,
            sample,
            missed: Vec::new(),
            best: None,
            refuted_at: 0,
            found_at: 0,
            refutations: 0,
            least_work: if cx.spec.variables.is_empty() { 0 } else { 2 * STEP },
            is_final: false,
        }
    }

    pub fn bytes(&self) -> usize {
        self.epoch.bank.bytes() + self.cells.bytes()
    }

    pub fn step(&mut self, cx: &mut Context, may_grow: bool) -> Progress {
        if self.examples.is_contradictory {
            return Progress::Exhausted;
        } else if !self.missed.is_empty() {
            self.resample(cx);
        }
        let (epoch, before) = (&mut self.epoch, self.cells.work);
        let growth = match epoch.is_exhausted || !may_grow {
            true => Growth::Exhausted,
            false => epoch.bank.grow(&self.rules, &mut self.cells, before + STEP / 2),
        };
        cx.stats.add(Count::Terms, std::mem::take(&mut epoch.bank.seen));
        epoch.is_exhausted = growth == Growth::Exhausted;
        self.read_terms();
        let epoch = &mut self.epoch;
        epoch.grown += if epoch.is_exhausted { epoch.grown.max(STEP / 10) } else { self.cells.work - before };
        let is_due =
            epoch.grown >= epoch.matched * if growth == Growth::Partial { 3 } else { 2 } + STEP / 100;
        if is_due && self.missed.is_empty() && !self.is_ripe() {
            self.epoch.matched = self.epoch.grown;
            self.think(cx);
        }
        let is_over = self.epoch.is_exhausted && self.epoch.grown > MOST_EFFORT && self.missed.is_empty();
        match &self.best {
            Some(tree) if is_over || self.is_ripe() => {
                Progress::Found(vec![tree.term(&self.rules, &self.cells, &mut cx.pool)])
            }
            None if is_over => Progress::Exhausted,
            _ => Progress::Searching,
        }
    }

    /// Takes in a counterexample, and says whether it shows the best body to be wrong.
    pub fn refuted(&mut self, cx: &mut Context, valuation: &Valuation) -> bool {
        self.examples.add(&mut self.cells, valuation);
        for neighbour in crate::sample::neighbours(&cx.pool, &cx.spec, &mut cx.rng, valuation) {
            self.examples.add(&mut self.cells, &neighbour);
        }
        let labels = self.unifier.as_mut().map(Unifier::reset).unwrap_or_default();
        // A refuted body makes a poor label: each tree would be built around the last.
        let wrong = self.best.clone().map_or(Vec::new(), |tree| self.right(&tree).zeroes().collect());
        self.best.take_if(|_| !wrong.is_empty());
        labels.into_iter().for_each(|label| _ = self.offer(label));
        if !wrong.is_empty() {
            (self.refuted_at, self.refutations, self.is_final) =
                (self.cells.work, self.refutations + 1, false);
        }
        (self.epoch.guards_read, self.seed_level) = (0, think::SEED_LEVEL);
        self.missed.extend(&wrong);
        !wrong.is_empty()
    }

    /// Whether a smaller body is no longer worth looking for. A long one earns more patience, and
    /// one that is likely to be refuted earns less.
    fn is_ripe(&self) -> bool {
        self.best.as_ref().is_some_and(|tree| {
            let patience = (self.found_at - self.refuted_at.min(self.found_at)) / 2
                + tree.size.min(LONG).pow(3) * PATIENCE / (1 + self.refutations);
            self.is_final
                || tree.size <= self.epoch.bank.level + 1
                || self.cells.work >= self.least_work.max(self.found_at + patience)
        })
    }

    /// Starts a bank on a larger sample. Growing it by a share keeps the restarts few.
    fn resample(&mut self, cx: &mut Context) {
        let missed = self.missed.drain(..).filter(|row| !self.sample.contains(row)).unique().collect_vec();
        self.sample.extend(cx.rng.choose_multiple(missed, 1 + self.sample.len() / 3));
        self.restart();
    }

    fn restart(&mut self) {
        let (level, ms) = (self.epoch.bank.level, self.cells.work / STEP);
        log::debug!("level {level} at {ms} ms; now on {} of {} rows", self.sample.len(), self.examples.len());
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
                "level {} at {} ms: size {}",
                self.epoch.bank.level,
                self.cells.work / STEP,
                tree.size
            );
            if self.best.replace(tree).is_none() {
                self.found_at = self.cells.work;
            }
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
        self.best.as_ref().map_or(usize::MAX, |tree| tree.size)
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
                    (count == wants.len(), count > 0 && unifier.is_promising(&mut self.cells, pattern))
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
}
