//! The search for one unknown whose outputs are constrained one point at a time.
//!
//! The bank grows on a small sample of the rows. A term that is right there is tried on all rows,
//! and if it fails, the bank starts again with some of those in the sample.

mod branchless;
mod conditional;
mod divide;
mod subterms;
mod top_down;

use alchemist_problem::Valuation;
use alchemist_term::{Op, Pool, Sort, StrOp, Term};
use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::bank::{Bank, Growth};
use super::deduce::is_deducible;
use super::groups::{GroupSearch, NO_TERM_FITS, Progress};
use crate::behaviour::{Allowed, Cell, Cells, CompiledGrammar, Examples};
use crate::context::{Context, Count, Work, price};
use crate::grammar::{Derivation, START};
use crate::sample::neighbours;
use conditional::Conditional;
use divide::Divider;
use subterms::Subterms;

/// So many rows tell most small terms apart. A row of strings costs more and says more, so half do there.
const FIRST_ROWS: usize = 8;
/// The work spent on finding a smaller body, for the cube of its size up to `LONG`.
const PATIENCE: Work = Work::nanos(60);
const LONG: usize = 150;
/// Z3 takes this long to start, so a body that needs it gains nothing by coming sooner.
const Z3_START: Work = Work::millis(2);
/// Setting up the top-down work costs more than a bank of less than this.
const LEAST_EFFORT: Work = Work::micros(10);
/// A bank that can grow no more is still deduced from, with twice the work each time, up to this.
const MOST_EFFORT: Work = Work::millis(1_000);
/// These rules are better applied from the top down, so the bank puts them off by so many levels.
const ITE_DELAY: usize = 4;
const CONCAT_DELAY: usize = 1;

pub(super) struct Separable {
    grammar: CompiledGrammar,
    cells: Cells,
    examples: Examples,
    /// Only a grammar with a conditional has one.
    divider: Option<Divider>,
    subterms: Subterms,
    /// The level at which to derive the specification's subterms next.
    subterms_at: usize,
    /// The work at which to add shortcuts to the grammar next, if there is no body yet.
    shortcuts_at: Work,
    /// The rows that the bank is on, and others that it should have been on.
    sample: Vec<usize>,
    missed: Vec<usize>,
    epoch: Epoch,
    /// The smallest body that is right on all rows, and whether it is to go out as it is.
    best: Option<Derivation>,
    is_final: bool,
    /// The body that was right on most rows, and on how many.
    closest: Option<(Derivation, usize)>,
    /// The work when the last counterexample came, and when the first body after it did.
    refuted_at: Work,
    found_at: Work,
    refutations: usize,
    least_work: Work,
}

/// One bank, and how much has been made of it.
struct Epoch {
    bank: Bank,
    is_exhausted: bool,
    terms_read: usize,
    guards_read: usize,
    started_at: Work,
    /// The work that it has taken, and how much of that has been matched from the top down.
    grown: Work,
    matched: Work,
}

impl Epoch {
    fn new(grammar: &CompiledGrammar, examples: &Examples, sample: &[usize], started_at: Work) -> Epoch {
        let bank = Bank::new(grammar, examples.select(sample), is_deducible);
        let (grown, matched) = Default::default();
        Epoch { bank, is_exhausted: false, terms_read: 0, guards_read: 0, started_at, grown, matched }
    }
}

impl Separable {
    pub fn new(
        cx: &mut Context,
        mut grammar: CompiledGrammar,
        mut cells: Cells,
        examples: Examples,
    ) -> Separable {
        let divider = Conditional::find(&mut cx.pool, &mut cells, &mut grammar).map(Divider::new);
        for rule in grammar.indexed.rules.iter_mut().filter(|rule| rule.holes.len() > 1) {
            rule.cost += match cx.pool.op(rule.meaning) {
                Op::Ite if rule.holes.len() > 2 => ITE_DELAY,
                Op::Str(StrOp::Concat) => CONCAT_DELAY,
                _ => 0,
            };
        }
        let has_strings = grammar.symbols.iter().any(|symbol| symbol.sort == Sort::String);
        let sample =
            cx.rng.choose_multiple(0..examples.len(), if has_strings { FIRST_ROWS / 2 } else { FIRST_ROWS });
        Separable {
            epoch: Epoch::new(&grammar, &examples, &sample, Work::ZERO),
            subterms: Subterms::new(&mut cx.pool, &grammar.scope.params, &examples.clauses),
            grammar,
            cells,
            examples,
            divider,
            subterms_at: top_down::SUBTERMS_LEVEL,
            shortcuts_at: top_down::FIRST_SHORTCUTS,
            sample,
            missed: Vec::new(),
            best: None,
            is_final: false,
            closest: None,
            refuted_at: Work::ZERO,
            found_at: Work::ZERO,
            refutations: 0,
            least_work: if cx.spec.variables.is_empty() { Work::ZERO } else { Z3_START },
        }
    }

    /// Grows and reads the bank for a while. Says whether the top-down work has fallen behind.
    fn bottom_up(&mut self, cx: &Context, may_grow: bool) -> bool {
        let before = self.cells.work;
        let mut growth = Growth::Exhausted;
        if may_grow && !self.epoch.is_exhausted {
            growth = self.epoch.bank.grow(&self.grammar, &mut self.cells, before + price::STEP / 2);
            cx.stats.add(Count::Terms, std::mem::take(&mut self.epoch.bank.seen));
        }
        self.read_terms();
        let epoch = &mut self.epoch;
        epoch.is_exhausted = growth == Growth::Exhausted;
        epoch.grown +=
            if epoch.is_exhausted { epoch.grown.max(price::STEP / 10) } else { self.cells.work - before };
        // A complete level is worth more than a part of one.
        let ratio = if growth == Growth::Partial { 3 } else { 2 };
        epoch.grown >= epoch.matched * ratio + LEAST_EFFORT
    }

    /// Whether a smaller body is no longer worth looking for. A long one earns more patience, and
    /// one that is likely to be refuted earns less.
    fn is_good_enough(&self) -> bool {
        let Some(best) = &self.best else { return false };
        let for_size = PATIENCE * best.size.min(LONG).pow(3) / (1 + self.refutations);
        let patience = (self.found_at - self.refuted_at) / 2 + for_size;
        let is_smallest = best.size <= self.epoch.bank.level + 1;
        self.is_final || is_smallest || self.cells.work >= self.least_work.max(self.found_at + patience)
    }

    /// Starts a bank on a larger sample. Growing it by a third keeps the restarts few.
    fn resample(&mut self, cx: &mut Context) {
        let missed = self.missed.drain(..).filter(|row| !self.sample.contains(row)).unique().collect_vec();
        self.sample.extend(cx.rng.choose_multiple(missed, 1 + self.sample.len() / 3));
        self.restart();
    }

    fn restart(&mut self) {
        log::debug!(
            "level {}; now on {} of {} rows",
            self.epoch.bank.level,
            self.sample.len(),
            self.examples.len()
        );
        self.epoch = Epoch::new(&self.grammar, &self.examples, &self.sample, self.cells.work);
        self.divider.iter_mut().for_each(Divider::forget_patterns);
    }

    /// Tries `term` on all rows, keeps it as a body or a leaf, and gives the rows where it is wrong.
    fn offer(&mut self, term: Derivation) -> Vec<usize> {
        let right = self.right_rows(&term);
        let wrong = right.zeroes().collect_vec();
        if self.closest.as_ref().is_none_or(|(_, most)| right.len() - wrong.len() > *most) {
            self.closest = Some((term.clone(), right.len() - wrong.len()));
        }
        if wrong.is_empty() && term.size < self.limit() {
            log::debug!("level {}: size {}", self.epoch.bank.level, term.size);
            if self.best.replace(term).is_none() {
                self.found_at = self.cells.work;
            }
        } else if let Some(divider) = &mut self.divider
            && !wrong.is_empty()
        {
            divider.add_leaf(&mut self.cells, term, right);
        }
        wrong
    }

    fn right_rows(&mut self, term: &Derivation) -> FixedBitSet {
        let outputs = self.grammar.values(&mut self.cells, term, &self.examples.points);
        self.examples.right(&mut self.cells, &outputs)
    }

    /// Asks for a sample with some of the `wrong` rows of a term. If it has one already, it was not to blame.
    fn blame_sample(&mut self, wrong: Vec<usize>) {
        if wrong.iter().all(|row| !self.sample.contains(row)) {
            self.missed.extend(wrong);
        }
    }

    /// A body is of interest only if it is smaller than this.
    fn limit(&self) -> usize {
        self.best.as_ref().map_or(usize::MAX, |best| best.size)
    }

    /// Compares the start symbol's new terms with the sample.
    fn read_terms(&mut self) {
        let rows = self.sample.iter().map(|&row| (row, self.examples.allowed(row))).collect_vec();
        let unread = self.epoch.terms_read..self.epoch.bank.terms[START].len();
        self.epoch.terms_read = unread.end;
        // Without a divider, most terms are dropped after two rows.
        self.cells.work +=
            price::VERDICT * unread.len() * if self.divider.is_some() { rows.len() } else { 2 };
        for id in unread {
            let terms = &self.epoch.bank.terms[START];
            let accepts = |(&(row, allowed), &cell): (&(usize, Allowed), &Cell)| {
                allowed.decides(cell).unwrap_or_else(|| self.examples.accepts(&mut self.cells, row, cell))
            };
            let mut verdicts = rows.iter().zip(terms.values(id)).map(accepts);
            let (is_right, is_leaf) = match &mut self.divider {
                Some(divider) => {
                    let (count, pattern) = verdicts.fold((0, 0u64), |(count, bits), is_right| {
                        (count + usize::from(is_right), bits.rotate_left(1) | u64::from(is_right))
                    });
                    (count == rows.len(), count > 0 && divider.is_promising(&mut self.cells, pattern))
                }
                None => (verdicts.all(|is_right| is_right), false),
            };
            if (is_right || is_leaf) && terms.size(id) < self.limit() || self.closest.is_none() {
                let wrong = self.offer(self.epoch.bank.derivation(&self.grammar, START, id));
                if is_right {
                    return self.blame_sample(wrong);
                }
            }
        }
    }
}

impl GroupSearch for Separable {
    fn step(&mut self, cx: &mut Context, may_grow: bool) -> Progress {
        if self.examples.is_contradictory {
            return Progress::Exhausted("the constraints allow no output at some input");
        } else if !self.missed.is_empty() {
            self.resample(cx);
        }
        if self.bottom_up(cx, may_grow) && self.missed.is_empty() && !self.is_good_enough() {
            self.epoch.matched = self.epoch.grown;
            self.top_down(cx);
        }
        let is_over = self.epoch.is_exhausted && self.epoch.grown > MOST_EFFORT && self.missed.is_empty();
        match &self.best {
            Some(best) if is_over || self.is_good_enough() => {
                Progress::Found(vec![self.grammar.term(&mut cx.pool, best)])
            }
            None if is_over => Progress::Exhausted(NO_TERM_FITS),
            _ => Progress::Searching,
        }
    }

    fn refuted(&mut self, cx: &mut Context, valuation: &Valuation) -> bool {
        self.examples.add(&mut self.cells, valuation);
        for neighbour in neighbours(&cx.pool, &cx.spec, &mut cx.rng, valuation) {
            self.examples.add(&mut self.cells, &neighbour);
        }
        let wrong = self.best.clone().map_or(Vec::new(), |best| self.right_rows(&best).zeroes().collect());
        if !wrong.is_empty() {
            // It would make a poor leaf, too: each tree would be built around the last.
            self.best = None;
            self.is_final = false;
            self.refuted_at = self.cells.work;
            self.refutations += 1;
        }
        for leaf in self.divider.as_mut().map(Divider::reset).unwrap_or_default() {
            self.offer(leaf);
        }
        self.epoch.guards_read = 0;
        self.subterms_at = top_down::SUBTERMS_LEVEL;
        self.missed.extend(&wrong);
        !wrong.is_empty()
    }

    /// The bank has merged all terms that agree with the body on the sample.
    fn skip(&mut self) -> bool {
        false
    }

    fn near_miss(&self, pool: &mut Pool) -> Option<Vec<Term>> {
        Some(vec![self.grammar.term(pool, &self.closest.as_ref()?.0)])
    }

    fn work(&self) -> Work {
        self.cells.work
    }

    fn bytes(&self) -> usize {
        self.epoch.bank.bytes() + self.cells.bytes()
    }
}
