//! Top-down search by bi-decomposition (Mishchenko, Steinbach and Perkowski, DAC 2001).
//!
//! One operand of a gate is the target with some inputs quantified away or fixed, and that decides
//! what the other must be. The size that the grammar needs to reach the inputs bounds each branch.

use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::gates::{Gate, Gates, NEVER, subsets};
use super::table::{MOST_INPUTS, Table, Target};
use crate::context::{Work, price};
use crate::grammar::{Children, Derivation, START};

/// Taking up a goal costs as much as weighing so many of its moves.
const MOVES_A_GOAL: usize = 10;

pub(super) type Circuit = Derivation<Table>;
type Targets = IndexSet<Target, FxBuildHasher>;

/// The step's work ran out. What was learnt is kept, so the next step gets further.
pub(super) struct OutOfWork;

type Found = Result<Option<Circuit>, OutOfWork>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Preference {
    Smallest,
    First,
}

#[derive(Default)]
struct Known {
    best: Option<Circuit>,
    /// Nothing else of this size or less was found.
    tried: usize,
}

/// A rule, with the target of the operand on one side.
struct Move {
    rule: usize,
    gate: Gate,
    side: usize,
    first: Target,
    /// Bounds on the size of the whole, and of the other operand.
    bound: usize,
    rest: usize,
}

pub(super) struct Decomposer {
    pub gates: Rc<Gates>,
    known: FxHashMap<(usize, Target), Known>,
    /// The goals that led to this one, as rules that only forward can lead back to them.
    ancestors: Vec<(usize, Target, usize)>,
    preference: Preference,
    work_left: Work,
}

impl Decomposer {
    pub fn new(gates: Gates) -> Decomposer {
        let (known, ancestors, work_left) = Default::default();
        Decomposer { gates: Rc::new(gates), known, ancestors, preference: Preference::Smallest, work_left }
    }

    /// Roughly the memory in use, with room for the table to be copied as it grows.
    pub fn bytes(&self) -> usize {
        self.known.capacity() * size_of::<((usize, Target), Known)>() * 3 / 2
    }

    pub fn least(&self, symbol: usize, target: Target) -> usize {
        self.gates.least[symbol][target.support()]
    }

    /// A body that meets `target` within `limit`, and how much of `work` that took.
    pub fn search(
        &mut self,
        target: Target,
        limit: usize,
        preference: Preference,
        work: Work,
    ) -> (Found, Work) {
        self.preference = preference;
        self.work_left = work;
        (self.find(START, target, limit), work - self.work_left)
    }

    fn find(&mut self, symbol: usize, target: Target, limit: usize) -> Found {
        let least = self.least(symbol, target);
        if least > limit || self.ancestors.contains(&(symbol, target, limit)) {
            return Ok(None);
        }
        let known = self.known.entry((symbol, target)).or_default();
        let mut best = known.best.clone().filter(|best| best.size <= limit);
        let tried = known.tried.max(least - 1);
        let takes_first = self.preference == Preference::First;
        let is_done =
            |best: &Option<Circuit>| best.as_ref().is_some_and(|best| takes_first || best.size <= tried + 1);
        let room = |best: &Option<Circuit>| best.as_ref().map_or(limit, |best| best.size - 1);
        if tried >= limit || is_done(&best) {
            return Ok(best);
        }
        for next in self.moves(symbol, target, limit)? {
            if next.bound > room(&best) || is_done(&best) {
                break;
            }
            self.ancestors.push((symbol, target, limit));
            let found = self.make(&next, target, room(&best));
            self.ancestors.pop();
            if let Some(circuit) = found? {
                self.known.entry((symbol, target)).or_default().best = Some(circuit.clone());
                best = Some(circuit);
            }
        }
        if !takes_first || best.is_none() {
            self.known.entry((symbol, target)).or_default().tried = room(&best);
        }
        Ok(best)
    }

    fn make(&mut self, next: &Move, target: Target, limit: usize) -> Found {
        let gates = self.gates.clone();
        let rule = &gates.grammar.rules[next.rule];
        let room = limit - rule.size;
        let mut operands = Children::new();
        if let Some(&child) = rule.holes.get(next.side) {
            let Some(first) = self.find(child, next.first, room - next.rest)? else { return Ok(None) };
            operands.push(first);
        }
        if rule.holes.len() == 2 {
            let Some(wanted) = next.gate.partner(next.side, operands[0].value, target) else {
                return Ok(None);
            };
            let Some(second) = self.find(rule.holes[1 - next.side], wanted, room - operands[0].size)? else {
                return Ok(None);
            };
            operands.insert(1 - next.side, second);
        }
        let [first, second] =
            [0, 1].map(|side| operands.get(side).map_or(Table::FALSE, |operand| operand.value));
        Ok(Some(gates.grammar.derive_with(next.rule, operands, next.gate.on(first, second))))
    }

    /// The moves that might stay within `limit`, most promising first.
    fn moves(&mut self, symbol: usize, target: Target, limit: usize) -> Result<Vec<Move>, OutOfWork> {
        let narrow = self.narrowed(symbol, target);
        let mut moves = Vec::new();
        let mut weighed = MOVES_A_GOAL;
        let mut for_xor = None;
        for &(rule, gate) in &self.gates.of_symbols[symbol] {
            let holes = &self.gates.grammar.rules[rule].holes;
            let mut offer = |side, first, below: usize, rest| {
                let bound = self.gates.grammar.rules[rule].size + below + rest;
                if bound <= limit {
                    moves.push(Move { rule, gate, side, first, bound, rest });
                }
            };
            let sides = match gate {
                Gate::Leaf(table) => {
                    offer(0, target, if target.admits(table) { 0 } else { NEVER }, 0);
                    continue;
                }
                Gate::Wire { flip } => {
                    offer(0, target.flipped(flip), self.least(holes[0], target), 0);
                    continue;
                }
                Gate::And { flips, .. } if flips[0] != flips[1] => 0..2,
                _ if holes[0] == holes[1] => 0..1,
                _ => 0..2,
            };
            for side in sides {
                let firsts = if let Gate::And { flips, flip } = gate {
                    let firsts = envelopes(narrow.flipped(flip)).into_iter().chain([target.flipped(flip)]);
                    &firsts.map(|first| first.flipped(flips[side])).collect_vec()
                } else {
                    &*for_xor.get_or_insert_with(|| cofactors(narrow, target, self.inputs()))
                };
                weighed += firsts.len();
                for &first in firsts {
                    // Whatever the first operand is where it is free, the second is bound elsewhere.
                    let extremes = [first.ones, !first.zeros].map(|table| gate.partner(side, table, target));
                    let shared =
                        |a: Target, b: Target| Target { ones: a.ones & b.ones, zeros: a.zeros & b.zeros };
                    if let Some(second) = extremes.into_iter().flatten().reduce(shared) {
                        offer(
                            side,
                            first,
                            self.least(holes[side], first),
                            self.least(holes[1 - side], second),
                        );
                    }
                }
            }
        }
        if price::DECOMPOSITION * weighed > self.work_left {
            return Err(OutOfWork);
        }
        self.work_left = self.work_left - price::DECOMPOSITION * weighed;
        moves.sort_by_key(|next| next.bound);
        Ok(moves)
    }

    fn inputs(&self) -> usize {
        self.gates.least[START].len().ilog2() as usize
    }

    /// `target` without the inputs that it can spare, the dearest first.
    fn narrowed(&self, symbol: usize, target: Target) -> Target {
        let support = target.support();
        let inputs =
            (0..self.inputs()).sorted_by_key(|input| NEVER - self.gates.least[symbol][support | 1 << input]);
        inputs.fold(target, |target, input| target.without(input).unwrap_or(target))
    }
}

fn members(set: usize) -> impl Iterator<Item = usize> {
    (0..MOST_INPUTS).filter(move |input| set >> input & 1 == 1)
}

/// First operands for an `xor`: the target with some inputs fixed, and single inputs.
fn cofactors(narrow: Target, target: Target, inputs: usize) -> Vec<Target> {
    let mut found = Targets::from_iter([narrow]);
    for input in members(narrow.support()) {
        for (position, value) in (0..found.len()).cartesian_product([false, true]) {
            found.insert(found[position].map(|table| table.cofactor(input, value)));
        }
    }
    found.extend((0..inputs).map(|input| Target::exactly(Table::input(input))).chain([target]));
    Targets::from_iter(found.into_iter().flat_map(|first| [first, first.flipped(true)])).into_iter().collect()
}

/// First operands for an `and`: for each set of inputs, the tightest function without them that
/// is true wherever `target` must be.
fn envelopes(target: Target) -> Targets {
    let envelope = |set: usize| {
        let widen = |table| members(set).fold(table, Table::exists);
        let ones = widen(target.ones);
        Target { ones, zeros: widen(target.zeros & !ones) }
    };
    subsets(target.support()).map(envelope).collect()
}
