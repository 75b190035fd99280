//! Bottom-up enumeration by cost, up to observational equivalence: of the terms that have the same
//! behaviour on some points, only the first is kept.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use smallvec::SmallVec;

use super::index::{Index, MOST_TERMS, hash};
use crate::behaviour::{Cell, Cells, CompiledGrammar, Points, is_specified, uninterpreted};
use crate::context::{Work, price};
use crate::grammar::{Derivation, IndexedGrammar, Rule, START, Weights};

/// The cells in one run of a kernel: enough to hide its overhead, and few enough for the first cache.
const LANES: usize = 512;

/// The terms of one symbol, cheapest first. A term's *id* is its position here.
pub(super) struct Terms {
    points: usize,
    /// The behaviours, end to end.
    cells: Vec<Cell>,
    packed: Vec<PackedTerm>,
    /// The ids of all terms' operands, end to end.
    operands: Vec<u32>,
    /// For each term, where the search tracks weights.
    pub weights: Vec<Weights>,
    /// How many terms cost at most 0, 1, and so on.
    levels: Vec<usize>,
    /// How many levels it stays behind the start symbol, which has no use for its dearer terms yet.
    lag: usize,
    pub index: Index,
}

struct PackedTerm {
    rule: u32,
    size: u32,
    first_operand: u32,
}

pub(super) struct Bank {
    pub points: Points,
    /// For each symbol.
    pub terms: Vec<Terms>,
    /// Every term up to this cost, less its symbol's lag, has been seen.
    pub level: usize,
    /// The terms seen since this was last taken.
    pub seen: usize,
    /// What is left of the next level, last first.
    jobs: Vec<Job>,
    registers: Vec<Cell>,
    hashes: Vec<u64>,
}

/// The ids to try in each hole of a rule.
type Ranges = SmallVec<[Range<usize>; 3]>;

/// One rule on all choices of operands of certain costs.
struct Job {
    symbol: usize,
    rule: usize,
    ranges: Ranges,
    next: SmallVec<[usize; 3]>,
    /// The hole with the most choices, of which each run takes many.
    inner: usize,
}

#[derive(PartialEq, Eq)]
pub(super) enum Growth {
    Partial,
    /// One more level is complete.
    Level,
    /// There is no other behaviour, or no room for one.
    Exhausted,
}

impl Terms {
    pub fn len(&self) -> usize {
        self.packed.len()
    }

    #[inline]
    pub fn values(&self, id: usize) -> &[Cell] {
        &self.cells[id * self.points..][..self.points]
    }

    /// The first `count` behaviours, with their ids.
    #[inline]
    pub fn first(&self, count: usize) -> impl Iterator<Item = (usize, &[Cell])> + Clone {
        self.cells.chunks_exact(self.points).take(count).enumerate()
    }

    #[inline]
    pub fn size(&self, id: usize) -> usize {
        self.packed[id].size as usize
    }

    /// How many terms cost at most `cost`, as far as they are known.
    pub fn within(&self, cost: usize) -> usize {
        self.levels.get(cost).copied().unwrap_or(self.len())
    }

    pub fn cost(&self, id: usize) -> usize {
        self.levels.partition_point(|&count| count <= id)
    }

    /// The cost of the last term.
    pub fn dearest(&self) -> usize {
        self.levels.partition_point(|&count| count < self.len())
    }

    /// A term's rule, and the symbol and id of each operand.
    pub fn unpack(
        &self,
        grammar: &IndexedGrammar,
        id: usize,
    ) -> (usize, impl Iterator<Item = (usize, usize)>) {
        let PackedTerm { rule, first_operand, .. } = self.packed[id];
        let ids = self.operands[first_operand as usize..].iter().map(|&id| id as usize);
        (rule as usize, grammar.rules[rule as usize].holes.iter().copied().zip(ids))
    }
}

impl Bank {
    /// An empty bank on at least one point. The holes of a rule that `is_top_down` do not lag behind its symbol.
    pub fn new(grammar: &IndexedGrammar, points: Points, is_top_down: fn(&Rule) -> bool) -> Bank {
        let empty = |lag| {
            let (cells, packed, operands, weights) = Default::default();
            let index = Index::with_capacity(0);
            Terms { points: points.len, cells, packed, operands, weights, levels: vec![0], lag, index }
        };
        let terms = lags(grammar, is_top_down).into_iter().map(empty).collect();
        Bank { points, terms, level: 0, seen: 0, jobs: Vec::new(), registers: Vec::new(), hashes: Vec::new() }
    }

    pub fn derivation(&self, grammar: &IndexedGrammar, symbol: usize, id: usize) -> Derivation {
        let (rule, operands) = self.terms[symbol].unpack(grammar, id);
        grammar.derive(rule, operands.map(|(symbol, id)| self.derivation(grammar, symbol, id)))
    }

    pub fn bytes(&self) -> usize {
        let bytes = |Terms { cells, packed, operands, weights, index, .. }: &Terms| {
            size_of_val(&cells[..])
                + size_of_val(&packed[..])
                + size_of_val(&operands[..])
                + size_of_val(&weights[..])
                + index.bytes()
        };
        self.terms.iter().map(bytes).sum::<usize>() + size_of_val(&self.jobs[..])
    }

    /// Adds terms until a level is complete or the work on `cells` reaches `until`.
    pub fn grow(&mut self, grammar: &CompiledGrammar, cells: &mut Cells, until: Work) -> Growth {
        if self.jobs.is_empty() {
            if self.is_closed(grammar) {
                return Growth::Exhausted;
            }
            self.plan_level(grammar, cells);
        }
        while let Some(mut job) = self.jobs.pop() {
            while self.run(grammar, cells, &mut job) {
                if self.terms[job.symbol].len() >= MOST_TERMS {
                    return Growth::Exhausted;
                } else if cells.work >= until {
                    self.jobs.push(job);
                    return Growth::Partial;
                }
            }
        }
        self.level += 1;
        for terms in self.terms.iter_mut().filter(|terms| self.level > terms.lag) {
            terms.levels.push(terms.len());
        }
        Growth::Level
    }

    /// Whether every rule has met every choice of operands.
    fn is_closed(&self, grammar: &IndexedGrammar) -> bool {
        let dearest = |rule: &Rule| {
            rule.cost + rule.holes.iter().map(|&hole| self.terms[hole].dearest()).sum::<usize>()
        };
        let mut symbols = self.terms.iter().enumerate();
        symbols.all(|(symbol, terms)| {
            grammar.rules_of(symbol).all(|(_, rule)| terms.lag + dearest(rule) <= self.level)
        })
    }

    fn plan_level(&mut self, grammar: &IndexedGrammar, cells: &mut Cells) {
        for symbol in 0..self.terms.len() {
            for (position, rule) in grammar.rules_of(symbol) {
                let Some(budget) = (self.level + 1).checked_sub(rule.cost + self.terms[symbol].lag) else {
                    continue;
                };
                let mut splits = Vec::new();
                self.split_cost(cells, &rule.holes, budget, Ranges::new(), &mut splits);
                splits.retain(|ranges| !rule.is_symmetric() || ranges[0].start <= ranges[1].start);
                self.jobs.extend(splits.into_iter().map(|ranges| Job::new(symbol, position, ranges)));
            }
        }
        // Of two terms that cost the same, the shorter is kept.
        self.jobs
            .sort_by_key(|job| grammar.rules[job.rule].size as isize - grammar.rules[job.rule].cost as isize);
        self.jobs.reverse();
    }

    /// Adds to `splits` each way to extend `ranges` with operands for `holes` that cost `budget` in all.
    fn split_cost(
        &self,
        cells: &mut Cells,
        holes: &[usize],
        budget: usize,
        ranges: Ranges,
        splits: &mut Vec<Ranges>,
    ) {
        let Some((&hole, rest)) = holes.split_first() else {
            return splits.extend((budget == 0).then_some(ranges));
        };
        cells.work += price::ALLOCATION + price::CELL * budget;
        let least = if rest.is_empty() { budget.max(1) } else { 1 };
        for cost in least..=budget.saturating_sub(rest.len()) {
            let range = self.terms[hole].within(cost - 1)..self.terms[hole].within(cost);
            if !range.is_empty() {
                self.split_cost(
                    cells,
                    rest,
                    budget - cost,
                    ranges.iter().cloned().chain([range]).collect(),
                    splits,
                );
            }
        }
    }

    /// Evaluates the job's next batch of terms, and keeps those that are new. Says whether more are left.
    fn run(&mut self, grammar: &CompiledGrammar, cells: &mut Cells, job: &mut Job) -> bool {
        let rule = &grammar.rules[job.rule];
        let points = self.points.len;
        let left = job.ranges.get(job.inner).map_or(1, |range| range.end - job.next[job.inner]);
        let count = left.min(LANES.div_ceil(points));
        let load = |input: usize, out: &mut [Cell]| match rule.holes.get(input) {
            Some(&symbol) if input == job.inner => {
                out.copy_from_slice(&self.terms[symbol].cells[job.next[input] * points..][..out.len()]);
            }
            Some(&symbol) => tile(out, self.terms[symbol].values(job.next[input])),
            None => tile(out, &self.points.columns[input - rule.holes.len()]),
        };
        let results = grammar.kernels[job.rule].run(
            cells,
            &mut self.registers,
            count * points,
            load,
            &mut uninterpreted,
        );
        self.hashes.clear();
        self.hashes.extend(results.chunks_exact(points).map(|values| hash(values.iter().copied())));
        self.terms[job.symbol].index.warm(&self.hashes);
        let sort = grammar.symbols[job.symbol].sort;
        let before = self.terms[job.symbol].len();
        for (offset, (values, &(mut key))) in results.chunks_exact(points).zip(&self.hashes).enumerate() {
            let ids = job
                .next
                .iter()
                .enumerate()
                .map(|(hole, &id)| if hole == job.inner { id + offset } else { id });
            // Terms that behave alike but weigh differently are both kept.
            let mut weights = None;
            if !rule.weights.is_empty() {
                let parts = ids.clone().zip(&rule.holes).map(|(id, &symbol)| &self.terms[symbol].weights[id]);
                let Some(sum) = grammar.scope.scales.sum(&rule.weights, parts) else { continue };
                key = hash(sum.iter().map(|&weight| weight as Cell).chain([key]));
                weights = Some(sum);
            }
            let terms = &mut self.terms[job.symbol];
            let is_useful = grammar.has_calls || values.iter().any(|&cell| is_specified(cell, sort));
            if !is_useful || !terms.index.insert(key, terms.packed.len()) {
                continue;
            }
            if let Some(weights) = weights {
                terms.weights.push(weights);
            }
            let first_operand = terms.operands.len() as u32;
            terms.cells.extend_from_slice(values);
            terms.operands.extend(ids.clone().map(|id| id as u32));
            let sizes = ids.zip(&rule.holes).map(|(id, &symbol)| self.terms[symbol].size(id));
            let size = (rule.size + sizes.sum::<usize>()) as u32;
            self.terms[job.symbol].packed.push(PackedTerm { rule: job.rule as u32, size, first_operand });
        }
        self.seen += count;
        let kept = self.terms[job.symbol].len() - before;
        cells.work += (price::PROBE + price::CELL * points) * count + price::ALLOCATION * (1 + kept);
        cells.work += price::FRESH_CELL * points * kept;
        job.advance(count, rule.is_symmetric())
    }
}

/// For each symbol, the least that a term of the start symbol adds around one of its terms, beyond one operator.
fn lags(grammar: &IndexedGrammar, is_top_down: fn(&Rule) -> bool) -> Vec<usize> {
    let mut lags = vec![None; grammar.symbols.len()];
    let mut waiting = BinaryHeap::from([Reverse((0, START))]);
    while let Some(Reverse((lag, symbol))) = waiting.pop() {
        if lags[symbol].is_none() {
            lags[symbol] = Some(lag);
            for (_, rule) in grammar.rules_of(symbol) {
                let other_holes = rule.holes.len().saturating_sub(1);
                let more = if is_top_down(rule) { 0 } else { rule.cost - 1 + other_holes };
                waiting.extend(rule.holes.iter().map(|&hole| Reverse((lag + more, hole))));
            }
        }
    }
    // The test of a conditional is reached by no rule.
    lags.into_iter().map(|lag| lag.unwrap_or(0)).collect()
}

/// Fills `out` with copies of `source`.
#[inline]
fn tile(out: &mut [Cell], source: &[Cell]) {
    out[..source.len()].copy_from_slice(source);
    let mut filled = source.len();
    while filled < out.len() {
        let more = filled.min(out.len() - filled);
        out.copy_within(..more, filled);
        filled += more;
    }
}

impl Job {
    fn new(symbol: usize, rule: usize, ranges: Ranges) -> Job {
        let inner = (0..ranges.len()).max_by_key(|&hole| ranges[hole].len()).unwrap_or(0);
        Job { symbol, rule, next: ranges.iter().map(|range| range.start).collect(), ranges, inner }
    }

    /// Moves past `count` choices, and says whether any is left.
    fn advance(&mut self, count: usize, is_symmetric: bool) -> bool {
        let inner = self.inner;
        let Some(next) = self.next.get_mut(inner) else { return false };
        *next += count;
        if *next < self.ranges[inner].end {
            return true;
        }
        for hole in (0..self.next.len()).filter(|&hole| hole != inner) {
            self.next[hole] += 1;
            if self.next[hole] < self.ranges[hole].end {
                let is_mirrored = is_symmetric && self.ranges[0] == self.ranges[1];
                self.next[inner] = if is_mirrored { self.next[hole] } else { self.ranges[inner].start };
                return true;
            }
            self.next[hole] = self.ranges[hole].start;
        }
        false
    }
}
