//! The complete search of a Boolean grammar, on whole truth tables.

use alchemist_problem::{Grammar, Spec};
use alchemist_term::{Op, Pool, Program, Sort, Term, Value};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::rule::rules;

/// What fits in a [`Table`].
const MOST_INPUTS: usize = 8;
/// A rule has a table for each way to fill its holes with truth values.
const MOST_HOLES: usize = 3;
/// The applications of rules after which the tables are taken not to close: about a second.
const MOST_STEPS: usize = 30_000_000;
/// Each takes some 50 bytes.
const MOST_TABLES: usize = 2_000_000;

/// A bit for each row. In row r, input i is true if bit i of r is set.
type Table = [u64; 4];

fn table(mut holds: impl FnMut(usize) -> bool) -> Table {
    std::array::from_fn(|word| (0..64).filter(|bit| holds(64 * word + bit)).map(|bit| 1 << bit).sum())
}

fn zip(a: Table, b: Table, op: impl Fn(u64, u64) -> u64) -> Table {
    std::array::from_fn(|word| op(a[word], b[word]))
}

/// The rows where the output may be false, and those where it may be true.
#[derive(Clone, Copy)]
struct Allowed([Table; 2]);

impl Allowed {
    /// The rows where `output` is allowed.
    fn rows(&self, output: Table) -> Table {
        choose(&self.0, &[output])
    }

    fn admits(&self, output: Table) -> bool {
        self.rows(output) == [u64::MAX; 4]
    }
}

/// In each row, the one of `cases` whose number the `operands` spell there, lowest bit first.
fn choose(cases: &[Table], operands: &[Table]) -> Table {
    let select =
        |by: Table, low: Table, high: Table| std::array::from_fn(|at| by[at] & high[at] | !by[at] & low[at]);
    match *operands {
        [] => cases[0],
        [only] => select(only, cases[0], cases[1]),
        [first, second] => {
            select(second, select(first, cases[0], cases[1]), select(first, cases[2], cases[3]))
        }
        [ref rest @ .., last] => select(last, choose(cases, rest), choose(&cases[cases.len() / 2..], rest)),
    }
}

struct Gate {
    symbol: usize,
    children: Vec<usize>,
    /// Its output for each way to fill its holes.
    cases: Vec<Table>,
    /// A bit for each input that it mentions itself.
    reads: usize,
}

#[derive(Default)]
pub(crate) struct Closure {
    tables: Vec<IndexSet<Table, FxBuildHasher>>,
    pub steps: usize,
}

impl Closure {
    /// Whether no term of the grammar of `unknown` satisfies `formulas`; `None` if that stays open.
    pub fn refutes(
        &mut self,
        pool: &mut Pool,
        spec: &Spec,
        unknown: usize,
        formulas: &[Term],
    ) -> Option<bool> {
        let grammar = spec.unknowns.get(unknown)?.grammar.as_ref()?;
        let params = pool.function(spec.unknowns[unknown].function).params.clone();
        let gates = gates(pool, grammar, &params)?;
        let banned = banned(pool, spec, unknown, formulas);
        let rows = 1 << params.len();
        let allowed =
            Allowed([false, true].map(|output| table(|row| !banned.contains(&(row % rows, output)))));
        let is_needed =
            |input: &usize| banned.iter().any(|&(row, output)| banned.contains(&(row ^ 1 << input, !output)));
        let needed = (0..params.len()).filter(is_needed).map(|input| 1 << input).sum();
        if !can_read(&gates, grammar.symbols.len(), needed) {
            return Some(true);
        }
        self.tables = vec![IndexSet::default(); grammar.symbols.len()];
        self.close(&gates)?;
        for gate in gates.iter().filter(|gate| gate.symbol == 0) {
            if self.reaches(gate, allowed)? {
                return Some(false);
            }
        }
        Some(true)
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps = self.steps.saturating_add(steps).min(MOST_STEPS);
        (self.steps < MOST_STEPS).then_some(())
    }

    /// Finds all tables of each symbol that some rule mentions. Often the start is not one, and it
    /// would have by far the most.
    fn close(&mut self, gates: &[Gate]) -> Option<()> {
        let inner =
            gates.iter().rev().filter(|gate| gates.iter().any(|it| it.children.contains(&gate.symbol)));
        let mut inner = inner.map(|gate| (gate, None)).collect_vec();
        let mut has_run = true;
        while std::mem::take(&mut has_run) {
            for (gate, seen) in &mut inner {
                let sizes = Some(gate.children.iter().map(|&child| self.tables[child].len()).collect_vec());
                if *seen != sizes {
                    let mut tables = self.tables[gate.symbol].clone();
                    let is_full =
                        self.any_output(gate, |table| tables.insert(table) && tables.len() > MOST_TABLES)?;
                    if is_full {
                        return None;
                    }
                    self.tables[gate.symbol] = tables;
                    *seen = sizes;
                    has_run = true;
                }
            }
        }
        Some(())
    }

    /// Whether `test` holds of some table that `gate` makes from those of its children.
    fn any_output(&mut self, gate: &Gate, mut test: impl FnMut(Table) -> bool) -> Option<bool> {
        let sizes = gate.children.iter().map(|&child| self.tables[child].len()).collect_vec();
        let count = sizes.iter().fold(1, |count, &size| size.saturating_mul(count));
        self.spend(count)?;
        let mut operands = vec![[0; 4]; sizes.len()];
        Some((0..count).any(|mut choice| {
            for ((operand, &child), size) in operands.iter_mut().zip(&gate.children).zip(&sizes) {
                *operand = self.tables[child][choice % size];
                choice /= size;
            }
            test(choose(&gate.cases, &operands))
        }))
    }

    /// Whether `gate` makes an allowed table. With two holes, each left operand says what the right must be.
    fn reaches(&mut self, gate: &Gate, allowed: Allowed) -> Option<bool> {
        let &[left, right] = &gate.children[..] else {
            return self.any_output(gate, |table| allowed.admits(table));
        };
        let is_right = gate.cases.iter().map(|&case| allowed.rows(case)).collect_vec();
        // Under `and`, few tables can stand on the right whatever is on the left.
        let possible = Allowed([0, 2].map(|case| zip(is_right[case], is_right[case + 1], |a, b| a | b)));
        let seconds =
            self.tables[right].iter().copied().filter(|&table| possible.admits(table)).collect_vec();
        for position in 0..self.tables[left].len() {
            let first = [self.tables[left][position]];
            let wanted @ Allowed([low, high]) = Allowed([0, 2].map(|case| choose(&is_right[case..], &first)));
            let is_reached = if zip(low, high, |a, b| a | b) != [u64::MAX; 4] {
                false
            } else if zip(low, high, |a, b| a & b) == [0; 4] {
                self.tables[right].contains(&high)
            } else {
                self.spend(seconds.len() / 4)?;
                seconds.iter().any(|&second| wanted.admits(second))
            };
            if is_reached {
                return Some(true);
            }
        }
        Some(false)
    }
}

/// The grammar's rules, if all are Boolean functions of a few Boolean inputs and holes.
fn gates(pool: &mut Pool, grammar: &Grammar, params: &[Term]) -> Option<Vec<Gate>> {
    let mut variables = grammar.symbols.iter().map(|symbol| &symbol.variable).chain(params);
    if params.len() > MOST_INPUTS || variables.any(|&variable| pool.sort(variable) != Sort::Bool) {
        return None;
    }
    let mut gates = Vec::new();
    for symbol in grammar.symbols.iter().positions(|symbol| symbol.any_constant) {
        gates.extend([0, u64::MAX].map(|bits| Gate {
            symbol,
            children: vec![],
            cases: vec![[bits; 4]],
            reads: 0,
        }));
    }
    for rule in rules(pool, grammar)? {
        if rule.holes.len() > MOST_HOLES {
            return None;
        }
        let mut program = Program::new(pool, &[params, &rule.holes].concat(), &[rule.meaning]);
        let inputs = params.len() + rule.holes.len();
        let truth =
            |code: usize| program.run((0..inputs).map(|bit| Value::from(code >> bit & 1 == 1))).as_bool();
        let truths: Vec<bool> = (0..1 << inputs).map(truth).collect::<Option<_>>()?;
        let cases =
            truths.chunks(1 << params.len()).map(|rows| table(|row| rows[row % rows.len()])).collect();
        let reads =
            params.iter().positions(|&param| pool.mentions(rule.meaning, param)).map(|at| 1 << at).sum();
        gates.push(Gate { symbol: rule.symbol, children: rule.children, cases, reads });
    }
    Some(gates)
}

/// The rows and outputs of `unknown` that make one of `formulas` false.
fn banned(pool: &Pool, spec: &Spec, unknown: usize, formulas: &[Term]) -> IndexSet<(usize, bool)> {
    let mut banned = IndexSet::new();
    for &formula in formulas {
        let [call] = spec.calls(pool, formula)[..] else { continue };
        let bit = |(at, &arg): (usize, &Term)| Some(usize::from(pool.evaluate(arg).as_bool()?) << at);
        if pool.op(call) == Op::Call(spec.unknowns[unknown].function)
            && let Some(row) = pool.args(call).iter().enumerate().map(bit).sum::<Option<usize>>()
        {
            let mut program = Program::new(pool, &[call], &[formula]);
            let fails = |&output: &bool| *program.run([output.into()]) == Value::Bool(false);
            banned.extend([false, true].into_iter().filter(fails).map(|output| (row, output)));
        }
    }
    banned
}

/// Whether some term of the start symbol mentions all of the `needed` inputs. One of bounded depth has few leaves.
fn can_read(gates: &[Gate], symbols: usize, needed: usize) -> bool {
    let mut sets = vec![IndexSet::<usize, FxBuildHasher>::default(); symbols];
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for gate in gates.iter().rev() {
            let mut unions = IndexSet::<usize, FxBuildHasher>::from_iter([gate.reads & needed]);
            for &child in &gate.children {
                unions = unions.iter().cartesian_product(&sets[child]).map(|(a, b)| a | b).collect();
            }
            has_grown |= !unions.is_subset(&sets[gate.symbol]);
            sets[gate.symbol].extend(unions);
        }
    }
    sets[0].contains(&needed)
}
