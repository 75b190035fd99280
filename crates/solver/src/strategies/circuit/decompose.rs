//! Top-down search by bi-decomposition (Mishchenko, Steinbach and Perkowski, DAC 2001).
//!
//! One operand of a gate is the target with some inputs quantified away or fixed, and that decides
//! what the other must be. The size that the grammar needs to reach the inputs bounds each branch.

use std::rc::Rc;

use alchemist_term::{Pool, Term};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::gates::{Gate, GateRule, Gates, NEVER, subsets};
use super::table::{MOST_INPUTS, Table, Target};

/// A derivation.
pub(super) struct Circuit {
    rule: usize,
    operands: Vec<Rc<Circuit>>,
    table: Table,
    pub size: u32,
}

/// The step's work ran out. What was learnt is kept, so the next step gets further.
pub(super) struct OutOfFuel;

type Found = Result<Option<Rc<Circuit>>, OutOfFuel>;

#[derive(Default)]
struct Known {
    best: Option<Rc<Circuit>>,
    /// Nothing else of this size or less was found.
    tried: u32,
}

/// A rule, with the target of the operand on one side.
struct Move {
    bound: u32,
    rule: usize,
    side: usize,
    first: Target,
    /// A bound on the size of the other operand.
    rest: u32,
}

pub(super) struct Search {
    pub gates: Rc<Gates>,
    known: FxHashMap<(usize, Target), Known>,
    /// The goals that led to this one through rules that only forward.
    forwarding: Vec<(usize, Target, u32)>,
    pub fuel: usize,
}

impl Search {
    pub fn new(gates: Gates) -> Search {
        Search { gates: Rc::new(gates), known: FxHashMap::default(), forwarding: Vec::new(), fuel: 0 }
    }

    /// The bytes that it holds, roughly.
    pub fn memory(&self) -> usize {
        self.known.capacity() * 128
    }

    pub fn least(&self, symbol: usize, target: Target) -> u32 {
        self.gates.least[symbol][target.support()]
    }

    /// A circuit of `symbol` that meets `target` within `limit`: the first found, if `is_eager`,
    /// and else the smallest.
    pub fn find(&mut self, symbol: usize, target: Target, mut limit: u32, is_eager: bool) -> Found {
        let least = self.least(symbol, target);
        if least > limit || self.forwarding.contains(&(symbol, target, limit)) {
            return Ok(None);
        }
        let known = self.known.entry((symbol, target)).or_default();
        let (mut best, tried) =
            (known.best.clone().filter(|best| best.size <= limit), known.tried.max(least - 1));
        let is_done =
            |best: &Option<Rc<Circuit>>| best.as_ref().is_some_and(|best| is_eager || best.size <= tried + 1);
        if tried >= limit || is_done(&best) {
            return Ok(best);
        }
        let (gates, goal) = (self.gates.clone(), (symbol, target, limit));
        for next in self.moves(&gates.rules[symbol], symbol, target, limit)? {
            limit = best.as_ref().map_or(limit, |best| best.size - 1);
            if next.bound > limit || is_done(&best) {
                break;
            }
            self.forwarding.push(goal);
            let found = self.make(&gates.rules[symbol][next.rule], &next, target, limit, is_eager);
            self.forwarding.pop();
            if let Some(circuit) = found? {
                self.known.entry((symbol, target)).or_default().best = Some(circuit.clone());
                best = Some(circuit);
            }
        }
        if !is_eager || best.is_none() {
            self.known.entry((symbol, target)).or_default().tried =
                best.as_ref().map_or(limit, |best| best.size - 1);
        }
        Ok(best)
    }

    fn make(
        &mut self,
        GateRule { gate, rule }: &GateRule,
        next: &Move,
        target: Target,
        limit: u32,
        is_eager: bool,
    ) -> Found {
        let (children, mut room, mut operands) =
            (gate.children().collect_vec(), limit - rule.size as u32, Vec::new());
        if let Some(&child) = children.get(next.side) {
            let Some(first) = self.find(child, next.first, room - next.rest, is_eager)? else {
                return Ok(None);
            };
            room -= first.size;
            operands.push(first);
        }
        if children.len() == 2 {
            let Some(wanted) = gate.partner(next.side, operands[0].table, target) else { return Ok(None) };
            let Some(second) = self.find(children[1 - next.side], wanted, room, is_eager)? else {
                return Ok(None);
            };
            operands.insert(1 - next.side, second);
        }
        let [first, second] =
            [0, 1].map(|side| operands.get(side).map_or(Table::FALSE, |operand| operand.table));
        let size = operands.iter().map(|operand| operand.size).sum::<u32>() + rule.size as u32;
        Ok(Some(Rc::new(Circuit { rule: next.rule, operands, table: gate.on(first, second), size })))
    }

    /// The moves that might stay within `limit`, most promising first.
    fn moves(
        &mut self,
        rules: &[GateRule],
        symbol: usize,
        target: Target,
        limit: u32,
    ) -> Result<Vec<Move>, OutOfFuel> {
        let narrow = self.narrowed(symbol, target);
        let (mut moves, mut work, mut cofactors) = (Vec::new(), 10, None);
        for (position, GateRule { gate, rule }) in rules.iter().enumerate() {
            let mut offer = |side, first, below: u32, rest| {
                let bound = rule.size as u32 + below + rest;
                moves.extend((bound <= limit).then_some(Move { bound, rule: position, side, first, rest }));
            };
            let children = match *gate {
                Gate::Leaf(table) => {
                    offer(0, target, if target.admits(table) { 0 } else { NEVER }, 0);
                    continue;
                }
                Gate::Wire { child, flip } => {
                    offer(0, target.flipped(flip), self.least(child, target), 0);
                    continue;
                }
                Gate::And { children, .. } | Gate::Xor { children, .. } => children,
            };
            let is_symmetric = children[0] == children[1]
                && !matches!(gate, Gate::And { flips, .. } if flips[0] != flips[1]);
            for side in 0..if is_symmetric { 1 } else { 2 } {
                let firsts = match *gate {
                    Gate::And { flips, flip, .. } => {
                        let envelopes =
                            envelopes(narrow.flipped(flip)).into_iter().chain([target.flipped(flip)]);
                        envelopes.map(|first| first.flipped(flips[side])).collect()
                    }
                    _ => cofactors.get_or_insert_with(|| self.cofactors(narrow, target)).clone(),
                };
                work += firsts.len();
                for first in firsts {
                    // Whatever the first operand is where it is free, the second is bound elsewhere.
                    let sides = [first.ones, !first.zeros].map(|table| gate.partner(side, table, target));
                    let [Some(a), Some(b)] = sides.map(|wanted| wanted.or(sides[0]).or(sides[1])) else {
                        continue;
                    };
                    let second = Target { ones: a.ones & b.ones, zeros: a.zeros & b.zeros };
                    offer(
                        side,
                        first,
                        self.least(children[side], first),
                        self.least(children[1 - side], second),
                    );
                }
            }
        }
        self.fuel = self.fuel.checked_sub(work).ok_or(OutOfFuel)?;
        moves.sort_by_key(|next| next.bound);
        Ok(moves)
    }

    /// `target` without the inputs that it can spare, the dearest first.
    fn narrowed(&self, symbol: usize, target: Target) -> Target {
        let (least, support) = (&self.gates.least[symbol], target.support());
        let inputs =
            (0..least.len().ilog2() as usize).sorted_by_key(|input| NEVER - least[support | 1 << input]);
        inputs.fold(target, |target, input| target.without(input).unwrap_or(target))
    }

    /// First operands for an `xor`: the target with some inputs fixed, and single inputs.
    fn cofactors(&self, narrow: Target, target: Target) -> Vec<Target> {
        let mut found = vec![narrow];
        for input in (0..MOST_INPUTS).filter(|input| narrow.support() >> input & 1 == 1) {
            let fixed = found.iter().cartesian_product([false, true]);
            let fixed =
                fixed.map(|(part, value)| part.map(|table| table.cofactor(input, value))).collect_vec();
            found = found
                .into_iter()
                .chain(fixed)
                .collect::<indexmap::IndexSet<_, rustc_hash::FxBuildHasher>>()
                .into_iter()
                .collect();
        }
        let inputs =
            (0..self.gates.least[0].len().ilog2() as usize).map(|input| Target::exactly(Table::input(input)));
        let mut seen = FxHashSet::default();
        let all =
            found.into_iter().chain(inputs).chain([target]).flat_map(|first| [first, first.flipped(true)]);
        all.filter(|&first| seen.insert(first)).collect()
    }

    /// `circuit`, of `symbol`, as a term.
    pub fn term(&self, pool: &mut Pool, symbol: usize, circuit: &Circuit) -> Term {
        let rule = &self.gates.rules[symbol][circuit.rule].rule;
        let parts = rule.holes.iter().zip(&circuit.operands);
        let parts =
            parts.map(|(&(hole, child), operand)| (hole, self.term(pool, child, operand))).collect_vec();
        pool.substitute(rule.written, parts)
    }
}

/// First operands for an `and`: for each set of inputs, the tightest function without them that
/// is true wherever `target` must be.
fn envelopes(target: Target) -> Vec<Target> {
    let mut seen = FxHashSet::default();
    let envelope = |set: usize| {
        let widen = |table| (0..MOST_INPUTS).filter(|input| set >> input & 1 == 1).fold(table, Table::exists);
        let ones = widen(target.ones);
        Target { ones, zeros: widen(target.zeros & !ones) }
    };
    subsets(target.support()).map(envelope).filter(|&first| seen.insert(first)).collect()
}
