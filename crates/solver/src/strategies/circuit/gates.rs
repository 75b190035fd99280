//! A Boolean grammar's rules by what they compute, however they are written.

use alchemist_problem::Grammar;
use alchemist_term::{Op, Pool, Program, Sort, Term, Value};

use super::table::{Table, Target};
use crate::grammar::{IndexedGrammar, Rule};

/// The size of what cannot be derived. Sums of a few of these do not overflow.
pub(super) const NEVER: usize = 1 << 20;

/// Every function of two operands that reads both is an `and` or an `xor`, with some wires negated.
#[derive(Debug, Clone, Copy)]
pub(super) enum Gate {
    Leaf(Table),
    Wire { flip: bool },
    And { flips: [bool; 2], flip: bool },
    Xor { flip: bool },
}

impl Gate {
    /// The gate's table, given those of as many operands as it has.
    pub fn on(self, first: Table, second: Table) -> Table {
        match self {
            Gate::Leaf(table) => table,
            Gate::Wire { flip } => first.flipped(flip),
            Gate::And { flips, flip } => (first.flipped(flips[0]) & second.flipped(flips[1])).flipped(flip),
            Gate::Xor { flip } => (first ^ second).flipped(flip),
        }
    }

    /// What the other operand must be for the gate to meet `target`, with `table` on one `side`.
    pub fn partner(self, side: usize, table: Table, target: Target) -> Option<Target> {
        match self {
            Gate::And { flips, flip } => {
                let table = table.flipped(flips[side]);
                let Target { ones, zeros } = target.flipped(flip);
                (ones & !table == Table::FALSE)
                    .then(|| Target { ones, zeros: zeros & table }.flipped(flips[1 - side]))
            }
            Gate::Xor { flip } => {
                let Target { ones, zeros } = target.flipped(flip);
                Some(Target { ones: ones & !table | zeros & table, zeros: zeros & !table | ones & table })
            }
            Gate::Leaf(_) | Gate::Wire { .. } => None,
        }
    }
}

pub(super) struct Gates {
    pub grammar: IndexedGrammar,
    /// For each symbol, those of its rules that are gates.
    pub of_symbols: Vec<Vec<(usize, Gate)>>,
    /// For each symbol and set of inputs, the least size of a term that mentions them all.
    pub least: Vec<Vec<usize>>,
}

impl Gates {
    /// `params` are Boolean, and few enough for a table.
    pub fn new(pool: &mut Pool, params: &[Term], grammar: &Grammar) -> Gates {
        let mut grammar = IndexedGrammar::new(pool, grammar);
        let mut of_symbols = Vec::new();
        for symbol in 0..grammar.symbols.len() {
            if grammar.symbols[symbol].any_constant && grammar.symbols[symbol].sort == Sort::Bool {
                for constant in [false, true].map(|truth| pool.bool(truth)) {
                    grammar.add_rule(Some(symbol), Rule::new(pool, constant, &[], &[]));
                }
            }
            let gates = grammar
                .rules_of(symbol)
                .filter_map(|(position, rule)| Some((position, gate(pool, params, rule)?)));
            of_symbols.push(gates.collect());
        }
        let mut gates =
            Gates { least: vec![vec![NEVER; 1 << params.len()]; of_symbols.len()], grammar, of_symbols };
        for set in 0..1 << params.len() {
            while gates.lower_bounds(set) {}
        }
        gates
    }

    /// One pass of `least` over all rules, for a `set` whose subsets are done. Says whether any bound fell.
    fn lower_bounds(&mut self, set: usize) -> bool {
        let least = &mut self.least;
        let mut has_fallen = false;
        for (symbol, gates) in self.of_symbols.iter().enumerate().rev() {
            for &(rule, gate) in gates {
                let Rule { holes, size, .. } = &self.grammar.rules[rule];
                let below = match (gate, &holes[..]) {
                    (Gate::Leaf(table), _) if set & !Target::exactly(table).support() == 0 => 0,
                    (_, &[child]) => least[child][set],
                    (_, &[a, b]) => {
                        subsets(set).map(|part| least[a][part] + least[b][set ^ part]).fold(NEVER, usize::min)
                    }
                    _ => NEVER,
                };
                // A size is only a bound, so it may be capped to keep it apart from `NEVER`.
                let bound = (below + size).min(NEVER / 4);
                if below < NEVER && bound < least[symbol][set] {
                    least[symbol][set] = bound;
                    has_fallen = true;
                }
            }
        }
        has_fallen
    }
}

fn gate(pool: &Pool, params: &[Term], rule: &Rule) -> Option<Gate> {
    let has_let = pool.subterms(&[rule.written]).into_iter().any(|term| pool.op(term) == Op::Let);
    // A rule that mixes holes with parameters evaluates to no truth value here.
    let inputs = if rule.holes.is_empty() { params } else { &rule.variables };
    if has_let || rule.holes.len() > 2 || inputs.iter().any(|&input| pool.sort(input) != Sort::Bool) {
        return None;
    }
    let mut program = Program::new(pool, inputs, &[rule.meaning]);
    let truths = rows(inputs.len()).map(|row| program.run(row.into_iter().map(Value::from)).as_bool());
    let truths: Vec<bool> = truths.collect::<Option<_>>()?;
    match (rule.holes.len(), truths.iter().filter(|&&truth| truth).count()) {
        (0, _) => {
            let true_rows = rows(params.len()).zip(truths).filter(|(_, truth)| *truth);
            Some(Gate::Leaf(true_rows.fold(Table::FALSE, |sum, (row, _)| sum | Table::row(&row))))
        }
        (1, 1) => Some(Gate::Wire { flip: truths[0] }),
        (2, count @ (1 | 3)) => {
            let odd = truths.iter().position(|&truth| truth == (count == 1))?;
            Some(Gate::And { flips: [odd & 1 == 0, odd & 2 == 0], flip: count == 3 })
        }
        (2, 2) if truths[0] == truths[3] => Some(Gate::Xor { flip: truths[0] }),
        _ => None,
    }
}

/// Every assignment to `count` inputs, the first input changing fastest.
pub(super) fn rows(count: usize) -> impl Iterator<Item = Vec<bool>> {
    (0..1usize << count).map(move |row| (0..count).map(|input| row >> input & 1 == 1).collect())
}

/// The subsets of `set`.
pub(super) fn subsets(set: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(set), move |&subset| subset.checked_sub(1).map(|below| below & set))
}
