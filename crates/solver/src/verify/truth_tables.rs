//! The complete search of a Boolean grammar, on truth tables.

use alchemist_term::{Op, Program, Term, Value};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::circuit::{Gate, Gates, Table, Target};
use crate::workspace::Workspace;

/// The gate applications after which the tables are taken not to close.
const MOST_STEPS: usize = 30_000_000;
const MOST_TABLES: usize = 2_000_000;

/// Whether no term of the grammar of `unknown` satisfies `formulas`; `None` if that stays open.
pub(super) fn is_out_of_reach(work: &mut Workspace, unknown: usize, formulas: &[Term]) -> Option<bool> {
    let (pool, unknown) = (&mut work.problem.pool, &work.problem.unknowns[unknown]);
    let gates =
        Gates::new(pool, unknown.function, unknown.grammar.as_ref()?).filter(|gates| gates.is_complete)?;
    let mut target = Target::default();
    for &formula in formulas {
        let Ok(call) = work.spec.calls(pool, formula).into_iter().exactly_one() else { continue };
        let inputs: Option<Vec<bool>> =
            pool.args(call).iter().map(|&arg| pool.evaluate(arg).as_bool()).collect();
        let Some(inputs) = inputs.filter(|_| pool.op(call) == Op::Call(unknown.function)) else { continue };
        let mut program = Program::new(pool, &[call], &[formula]);
        for output in
            [false, true].into_iter().filter(|&output| *program.run([output.into()]) == Value::Bool(false))
        {
            target.require(&inputs, !output);
        }
    }
    if target.ones & target.zeros != Table::FALSE || !gates.can_read(0, target.support()) {
        return Some(true);
    }
    let mut closure = Closure { gates: &gates, sets: vec![Default::default(); gates.rules.len()], steps: 0 };
    let result = closure.close().and_then(|()| closure.reaches(target)).map(|reached| !reached);
    work.charge(closure.steps / 8);
    result
}

struct Closure<'a> {
    gates: &'a Gates,
    /// The tables of each symbol, as a list and as a set.
    sets: Vec<(Vec<Table>, FxHashSet<Table>)>,
    steps: usize,
}

impl Closure<'_> {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps = self.steps.saturating_add(steps).min(MOST_STEPS);
        (self.steps < MOST_STEPS).then_some(())
    }

    /// Finds all tables of each symbol that some rule mentions. Often the start is not one, and it
    /// would have by far the most.
    fn close(&mut self) -> Option<()> {
        let rules = &self.gates.rules;
        let mentioned =
            rules.iter().flatten().flat_map(|rule| rule.gate.children()).sorted().rev().dedup().collect_vec();
        let mut done = rules.iter().map(|rules| vec![None; rules.len()]).collect_vec();
        loop {
            let mut is_closed = true;
            for &symbol in &mentioned {
                for (rule, done) in rules[symbol].iter().zip(&mut done[symbol]) {
                    let sizes = rule.gate.children().map(|child| self.sets[child].0.len()).collect_vec();
                    if done.replace(sizes.clone()) != Some(sizes.clone()) {
                        self.spend(sizes.iter().product())?;
                        self.apply(symbol, rule.gate)?;
                        is_closed = false;
                    }
                }
            }
            if is_closed {
                return Some(());
            }
        }
    }

    fn apply(&mut self, symbol: usize, gate: Gate) -> Option<()> {
        let operands = gate.children().map(|child| self.sets[child].0.clone()).collect_vec();
        let (list, set) = &mut self.sets[symbol];
        let mut add = |table| {
            list.extend(set.insert(table).then_some(table));
            (list.len() < MOST_TABLES).then_some(())
        };
        match gate {
            Gate::Leaf(table) => add(table),
            Gate::Wire { flip, .. } => operands[0].iter().try_for_each(|table| add(table.flipped(flip))),
            _ => {
                operands[0].iter().cartesian_product(&operands[1]).try_for_each(|(&a, &b)| add(gate.on(a, b)))
            }
        }
    }

    /// Whether some rule of the start symbol makes a table that fits `target`.
    fn reaches(&mut self, target: Target) -> Option<bool> {
        for rule in &self.gates.rules[0] {
            let is_reached = match rule.gate {
                Gate::Leaf(table) => target.admits(table),
                Gate::Wire { child, flip } => self.has(child, target.flipped(flip))?,
                gate @ (Gate::And { children: [left, right], .. }
                | Gate::Xor { children: [left, right], .. }) => {
                    // Under `and`, few tables can stand on either side at all.
                    let firsts = self.sets[left]
                        .0
                        .iter()
                        .filter_map(|&first| gate.partner(0, first, target))
                        .collect_vec();
                    let seconds = self.sets[right]
                        .0
                        .iter()
                        .copied()
                        .filter(|&second| gate.partner(1, second, target).is_some());
                    let (seconds, mut found) = (seconds.collect_vec(), false);
                    for wanted in firsts {
                        self.spend(if wanted.is_total() { 1 } else { seconds.len() / 4 })?;
                        found |= match wanted.is_total() {
                            true => self.sets[right].1.contains(&wanted.ones),
                            false => seconds.iter().any(|&second| wanted.admits(second)),
                        };
                    }
                    found
                }
            };
            if is_reached {
                return Some(true);
            }
        }
        Some(false)
    }

    fn has(&mut self, symbol: usize, target: Target) -> Option<bool> {
        self.spend(self.sets[symbol].0.len())?;
        Some(self.sets[symbol].0.iter().any(|&table| target.admits(table)))
    }
}
