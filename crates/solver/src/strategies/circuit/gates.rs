//! A Boolean grammar's rules by what they compute, however they are written.

use alchemist_problem::Grammar;
use alchemist_term::{Fun, Function, Op, Pool, Program, Sort, Term, Value};
use itertools::Itertools;

use super::table::{MOST_INPUTS, Table, Target};
use crate::grammar::Rule;

/// The size of what cannot be derived. Sums of a few of these do not overflow.
pub(super) const NEVER: u32 = 1 << 20;

/// Every function of two operands that reads both is an `and` or an `xor`, with some wires negated.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Gate {
    Leaf(Table),
    Wire { child: usize, flip: bool },
    And { children: [usize; 2], flips: [bool; 2], flip: bool },
    Xor { children: [usize; 2], flip: bool },
}

impl Gate {
    pub fn children(self) -> impl Iterator<Item = usize> {
        let (children, count) = match self {
            Gate::Leaf(_) => ([0; 2], 0),
            Gate::Wire { child, .. } => ([child; 2], 1),
            Gate::And { children, .. } | Gate::Xor { children, .. } => (children, 2),
        };
        children.into_iter().take(count)
    }

    /// The gate's table, given those of as many operands as it has.
    pub fn on(self, first: Table, second: Table) -> Table {
        match self {
            Gate::Leaf(table) => table,
            Gate::Wire { flip, .. } => first.flipped(flip),
            Gate::And { flips, flip, .. } => {
                (first.flipped(flips[0]) & second.flipped(flips[1])).flipped(flip)
            }
            Gate::Xor { flip, .. } => (first ^ second).flipped(flip),
        }
    }

    /// What the other operand must be for the gate to meet `target`, with `table` on one `side`.
    pub fn partner(self, side: usize, table: Table, target: Target) -> Option<Target> {
        match self {
            Gate::And { flips, flip, .. } => {
                let (table, Target { ones, zeros }) = (table.flipped(flips[side]), target.flipped(flip));
                (ones & !table == Table::FALSE)
                    .then(|| Target { ones, zeros: zeros & table }.flipped(flips[1 - side]))
            }
            Gate::Xor { flip, .. } => {
                let Target { ones, zeros } = target.flipped(flip);
                Some(Target { ones: ones & !table | zeros & table, zeros: zeros & !table | ones & table })
            }
            Gate::Leaf(_) | Gate::Wire { .. } => None,
        }
    }
}

pub(crate) struct GateRule {
    pub gate: Gate,
    pub(super) rule: Rule,
}

pub(crate) struct Gates {
    /// Each symbol's rules.
    pub rules: Vec<Vec<GateRule>>,
    /// For each symbol and set of inputs, the least size of a term that mentions them all.
    pub(super) least: Vec<Vec<u32>>,
}

impl Gates {
    /// `None` unless the function is Boolean, of a few Boolean inputs.
    pub fn new(pool: &mut Pool, function: Fun, grammar: &Grammar) -> Option<Gates> {
        let params =
            Some(pool.function(function)).filter(|function| is_boolean(pool, function))?.params.clone();
        let mut rules = Vec::new();
        for symbol in &grammar.symbols {
            let constants = [false, true].map(|truth| pool.bool(truth));
            let is_free = symbol.any_constant && pool.sort(symbol.variable) == Sort::Bool;
            let written = symbol.rules.iter().copied().chain(constants.into_iter().filter(|_| is_free));
            let gates = written.map(|rule| gate_rule(pool, &params, grammar, rule)).collect_vec();
            rules.push(gates.into_iter().flatten().collect_vec());
        }
        let least = least_sizes(&rules, params.len());
        Some(Gates { rules, least })
    }
}

pub(super) fn is_boolean(pool: &Pool, Function { params, sort, .. }: &Function) -> bool {
    params.len() <= MOST_INPUTS
        && *sort == Sort::Bool
        && params.iter().all(|&param| pool.sort(param) == Sort::Bool)
}

fn gate_rule(pool: &mut Pool, params: &[Term], grammar: &Grammar, written: Term) -> Option<GateRule> {
    let is_plain = pool.containing(&[written], |term| pool.op(term) == Op::Let).is_empty();
    let rule = Rule::new(pool, grammar, written);
    let (holes, children): (Vec<Term>, Vec<usize>) = rule.holes.iter().copied().unzip();
    // A rule that mixes holes with parameters evaluates to no truth value here.
    let inputs = if holes.is_empty() { params } else { &holes };
    if !is_plain || holes.len() > 2 || inputs.iter().any(|&input| pool.sort(input) != Sort::Bool) {
        return None;
    }
    let mut program = Program::new(pool, inputs, &[rule.meaning]);
    let truths = rows(inputs.len()).map(|row| program.run(row.into_iter().map(Value::from)).as_bool());
    let truths: Vec<bool> = truths.collect::<Option<_>>()?;
    let gate = match (&children[..], truths.iter().filter(|&&truth| truth).count()) {
        ([], _) => Gate::Leaf(
            rows(params.len())
                .zip(truths)
                .filter(|row| row.1)
                .fold(Table::FALSE, |sum, (row, _)| sum | Table::row(&row)),
        ),
        (&[child], 1) => Gate::Wire { child, flip: truths[0] },
        (&[a, b], count @ (1 | 3)) => {
            let odd = truths.iter().position(|&truth| truth == (count == 1))?;
            Gate::And { children: [a, b], flips: [odd & 1 == 0, odd & 2 == 0], flip: count == 3 }
        }
        (&[a, b], 2) if truths[0] == truths[3] => Gate::Xor { children: [a, b], flip: truths[0] },
        _ => return None,
    };
    Some(GateRule { gate, rule })
}

/// Every assignment to `count` inputs, the first input changing fastest.
pub(super) fn rows(count: usize) -> impl Iterator<Item = Vec<bool>> {
    (0..1usize << count).map(move |row| (0..count).map(|input| row >> input & 1 == 1).collect())
}

/// The subsets of `set`.
pub(super) fn subsets(set: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(set), move |&subset| subset.checked_sub(1).map(|below| below & set))
}

fn least_sizes(rules: &[Vec<GateRule>], inputs: usize) -> Vec<Vec<u32>> {
    let mut least = vec![vec![NEVER; 1 << inputs]; rules.len()];
    for set in 0..1usize << inputs {
        let mut is_settled = false;
        while !std::mem::replace(&mut is_settled, true) {
            for (symbol, rules) in rules.iter().enumerate().rev() {
                for GateRule { gate, rule } in rules {
                    let below = match *gate {
                        Gate::Leaf(table) => {
                            if set & !Target::exactly(table).support() == 0 {
                                0
                            } else {
                                NEVER
                            }
                        }
                        Gate::Wire { child, .. } => least[child][set],
                        Gate::And { children: [a, b], .. } | Gate::Xor { children: [a, b], .. } => {
                            subsets(set)
                                .map(|part| least[a][part] + least[b][set ^ part])
                                .fold(NEVER, u32::min)
                        }
                    };
                    // A size is only a bound, so it may be capped to keep it apart from `NEVER`.
                    let size = if below >= NEVER { NEVER } else { (below + rule.size as u32).min(NEVER / 4) };
                    is_settled &= size >= least[symbol][set];
                    least[symbol][set] = least[symbol][set].min(size);
                }
            }
        }
    }
    least
}
