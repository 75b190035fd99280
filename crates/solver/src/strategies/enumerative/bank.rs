//! Bottom-up enumeration by cost, keeping one term for each behaviour on a sample of rows.

use std::ops::Range;

use smallvec::SmallVec;

use super::cells::{Cell, Cells, is_specified};
use super::index::{Index, MOST_TERMS, hash};
use super::rules::{Rule, Rules};
use super::tree::{Inputs, Tree};

/// The cells in one run of a kernel: enough to hide its overhead, and few enough for the first cache.
const LANES: usize = 512;

/// The terms of one symbol, cheapest first.
pub(super) struct Shelf {
    rows: usize,
    /// The behaviours, end to end.
    cells: Vec<Cell>,
    nodes: Vec<Node>,
    /// The positions of the nodes' operands on their own shelves.
    links: Vec<u32>,
    /// How many terms cost at most 0, 1, and so on.
    levels: Vec<usize>,
    pub index: Index,
}

struct Node {
    rule: u32,
    size: u32,
    links: u32,
}

pub(super) struct Bank {
    pub inputs: Inputs,
    pub shelves: Vec<Shelf>,
    /// Every term up to this cost, less its symbol's lag, has been seen.
    pub level: usize,
    /// The terms seen since this was last taken.
    pub seen: usize,
    /// What is left of the next level, last first.
    jobs: Vec<Job>,
    registers: Vec<Cell>,
    hashes: Vec<u64>,
}

/// One rule on all choices of operands of certain costs.
struct Job {
    symbol: usize,
    rule: usize,
    ranges: SmallVec<[Range<usize>; 3]>,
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

impl Shelf {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub fn values(&self, id: usize) -> &[Cell] {
        &self.cells[id * self.rows..][..self.rows]
    }

    /// The first `count` behaviours, with their positions.
    #[inline]
    pub fn first(&self, count: usize) -> impl Iterator<Item = (usize, &[Cell])> + Clone {
        self.cells.chunks_exact(self.rows).take(count).enumerate()
    }

    /// The symbols that a term prints.
    #[inline]
    pub fn size(&self, id: usize) -> usize {
        self.nodes[id].size as usize
    }

    /// How many terms cost at most `cost`, as far as they are known.
    pub fn within(&self, cost: usize) -> usize {
        self.levels.get(cost).copied().unwrap_or(self.len())
    }

    pub fn cost(&self, id: usize) -> usize {
        self.levels.partition_point(|&count| count <= id)
    }

    /// A term's rule, and the position of each operand.
    pub fn node<'a>(&'a self, rules: &Rules, id: usize) -> (usize, &'a [u32]) {
        let Node { rule, links, .. } = self.nodes[id];
        (rule as usize, &self.links[links as usize..][..rules.rules[rule as usize].holes.len()])
    }
}

impl Bank {
    /// An empty bank on at least one row.
    pub fn new(rules: &Rules, inputs: Inputs) -> Bank {
        let shelf = |_| {
            let (cells, nodes, links) = Default::default();
            Shelf { rows: inputs.rows, cells, nodes, links, levels: vec![0], index: Index::with_capacity(32) }
        };
        let shelves = rules.symbols.iter().map(shelf).collect();
        let (jobs, registers, hashes) = Default::default();
        Bank { inputs, shelves, level: 0, seen: 0, jobs, registers, hashes }
    }

    pub fn tree(&self, rules: &Rules, symbol: usize, id: usize) -> Tree {
        let (rule, links) = self.shelves[symbol].node(rules, id);
        let operands = rules.rules[rule].holes.iter().zip(links);
        Tree::new(rules, rule, operands.map(|(&symbol, &id)| self.tree(rules, symbol, id as usize)))
    }

    pub fn bytes(&self) -> usize {
        let bytes = |shelf: &Shelf| 8 * shelf.cells.len() + 20 * shelf.len() + shelf.index.bytes();
        self.shelves.iter().map(bytes).sum()
    }

    /// Adds terms until a level is complete or the work on `cells` reaches `until`.
    pub fn grow(&mut self, rules: &Rules, cells: &mut Cells, until: usize) -> Growth {
        if self.jobs.is_empty() {
            if self.is_closed(rules) {
                return Growth::Exhausted;
            }
            self.plan(rules, cells);
        }
        while let Some(mut job) = self.jobs.pop() {
            while self.run(rules, cells, &mut job) {
                if self.shelves[job.symbol].len() >= MOST_TERMS {
                    return Growth::Exhausted;
                } else if cells.work >= until {
                    self.jobs.push(job);
                    return Growth::Partial;
                }
            }
        }
        self.level += 1;
        for (shelf, symbol) in self.shelves.iter_mut().zip(&rules.symbols) {
            shelf.levels.extend((self.level > symbol.lag).then_some(shelf.nodes.len()));
        }
        Growth::Level
    }

    /// Whether every rule has met every choice of operands.
    fn is_closed(&self, rules: &Rules) -> bool {
        let dearest = |&symbol: &usize| {
            let shelf = &self.shelves[symbol];
            shelf.levels.partition_point(|&count| count < shelf.len())
        };
        let is_done =
            |rule: &Rule, lag| lag + rule.cost + rule.holes.iter().map(dearest).sum::<usize>() <= self.level;
        (0..self.shelves.len())
            .all(|symbol| rules.of(symbol).all(|(_, rule)| is_done(rule, rules.symbols[symbol].lag)))
    }

    /// Lists the jobs of the next level.
    fn plan(&mut self, rules: &Rules, cells: &mut Cells) {
        for symbol in 0..rules.symbols.len() {
            for (position, rule) in rules.of(symbol) {
                let Some(budget) = (self.level + 1).checked_sub(rule.cost + rules.symbols[symbol].lag) else {
                    continue;
                };
                let mut partial = vec![(budget, SmallVec::<[Range<usize>; 3]>::new())];
                while let Some((left, ranges)) = partial.pop() {
                    let Some(&hole) = rule.holes.get(ranges.len()) else {
                        if left == 0 && !(rule.is_symmetric() && ranges[0].start > ranges[1].start) {
                            let inner = (0..ranges.len()).max_by_key(|&hole| ranges[hole].len()).unwrap_or(0);
                            let next = ranges.iter().map(|range| range.start).collect();
                            self.jobs.push(Job { symbol, rule: position, ranges, next, inner });
                        }
                        continue;
                    };
                    let least = if ranges.len() + 1 == rule.holes.len() { left.max(1) } else { 1 };
                    for cost in (least..=left.saturating_sub(rule.holes.len() - ranges.len() - 1)).rev() {
                        let range = self.shelves[hole].within(cost - 1)..self.shelves[hole].within(cost);
                        if !range.is_empty() {
                            partial.push((left - cost, ranges.iter().cloned().chain([range]).collect()));
                        }
                    }
                    cells.work += 30 + left;
                }
            }
        }
        // Of two terms that cost the same, the shorter is kept.
        self.jobs
            .sort_by_key(|job| rules.rules[job.rule].size as isize - rules.rules[job.rule].cost as isize);
        self.jobs.reverse();
    }

    /// Evaluates the job's next batch of terms, and keeps those that are new. Says whether more are left.
    fn run(&mut self, rules: &Rules, cells: &mut Cells, job: &mut Job) -> bool {
        let (rule, rows, inner) = (&rules.rules[job.rule], self.inputs.rows, job.inner);
        let count =
            job.ranges.get(inner).map_or(1, |range| (range.end - job.next[inner]).min(LANES.div_ceil(rows)));
        let load = |input: usize, out: &mut [Cell]| {
            let source = match rule.holes.get(input) {
                Some(&symbol) if input == inner => {
                    return out
                        .copy_from_slice(&self.shelves[symbol].cells[job.next[inner] * rows..][..out.len()]);
                }
                Some(&symbol) => self.shelves[symbol].values(job.next[input]),
                None => &self.inputs.columns[input - rule.holes.len()],
            };
            tile(out, source);
        };
        let results = rule.kernel.run(cells, &mut self.registers, count * rows, load);
        self.hashes.clear();
        self.hashes.extend(results.chunks_exact(rows).map(|values| hash(values.iter().copied())));
        self.shelves[job.symbol].index.warm(&self.hashes);
        let (sort, before) = (rules.symbols[job.symbol].sort, self.shelves[job.symbol].len());
        for (offset, (values, &hash)) in results.chunks_exact(rows).zip(&self.hashes).enumerate() {
            let shelf = &mut self.shelves[job.symbol];
            let is_useful =
                || !rules.callees.is_empty() || values.iter().any(|&cell| is_specified(cell, sort));
            if !is_useful() || !shelf.index.insert(hash, shelf.nodes.len()) {
                continue;
            }
            let operands =
                job.next.iter().enumerate().map(|(hole, &id)| id + if hole == inner { offset } else { 0 });
            let links = shelf.links.len() as u32;
            shelf.cells.extend_from_slice(values);
            shelf.links.extend(operands.clone().map(|id| id as u32));
            let sizes = operands.zip(&rule.holes).map(|(id, &symbol)| self.shelves[symbol].size(id));
            let size = (rule.size + sizes.sum::<usize>()) as u32;
            self.shelves[job.symbol].nodes.push(Node { rule: job.rule as u32, size, links });
        }
        self.seen += count;
        cells.work += 40 + count * (8 + rows) + (self.shelves[job.symbol].len() - before) * (40 + 6 * rows);
        job.advance(count, rule.is_symmetric())
    }
}

/// Fills `out` with copies of `source`.
#[inline]
pub(super) fn tile(out: &mut [Cell], source: &[Cell]) {
    out[..source.len()].copy_from_slice(source);
    let mut filled = source.len();
    while filled < out.len() {
        let more = filled.min(out.len() - filled);
        out.copy_within(..more, filled);
        filled += more;
    }
}

impl Job {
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
