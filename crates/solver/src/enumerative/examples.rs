//! What a specification asks of one unknown at each of some inputs, where no constraint ties two
//! of its outputs together.

use std::rc::Rc;

use alchemist_term::{Op, Pool, Program, Sort, Term, Value};
use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::cells::{Cell, Cells, is_specified, word_width};
use super::draws::bits;
use super::kernel::Lane;
use super::tree::Inputs;
use crate::random::Points;
use crate::spec::{Spec, Valuation};
use crate::workspace::Workspace;

/// Up to this many bits, every output is tried.
const SET_BITS: u32 = 6;
const MOST_VERDICTS: usize = 1 << 16;

/// The outputs that are right at one input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Want {
    Exactly(Cell),
    /// Those whose bit is set.
    Among(u64),
    /// The specification has to be asked about each.
    Open,
}

/// All that is said of one call.
pub(super) struct Clause {
    pub call: Term,
    pub formula: Term,
    /// Gives the call's arguments, then the terms that the formula equates it with.
    terms: Program,
    /// Gives the formula, from the call's value and the variables. A plain equation needs none.
    holds: Option<Program>,
}

struct Row {
    want: Want,
    /// The clauses and valuations that lead to this input.
    cases: Vec<(usize, Rc<[Value]>)>,
}

pub(super) struct Examples {
    pub inputs: Inputs,
    pub clauses: Vec<Clause>,
    rows: IndexMap<Lane, Row, FxBuildHasher>,
    param_sorts: Vec<Sort>,
    sort: Sort,
    verdicts: FxHashMap<(usize, Cell), bool>,
}

impl Clause {
    fn new(pool: &Pool, variables: &[Term], call: Term, formula: Term) -> Clause {
        let other_side = |term| match (pool.op(term), pool.args(term)) {
            (Op::Eq, &[left, right]) if left == call => Some(right),
            (Op::Eq, &[left, right]) if right == call => Some(left),
            _ => None,
        };
        let is_plain = other_side(formula).is_some_and(|side| !pool.subterms(&[side]).contains(&call));
        let sides = if is_plain { vec![formula] } else { pool.subterms(&[formula]) };
        let terms =
            pool.args(call).iter().copied().chain(sides.into_iter().filter_map(other_side)).collect_vec();
        let holds = (!is_plain).then(|| Program::new(pool, &[&[call], variables].concat(), &[formula]));
        Clause { call, formula, terms: Program::new(pool, variables, &terms), holds }
    }

    /// Whether nothing is known against `output`.
    fn admits(&mut self, cells: &mut Cells, valuation: &[Value], output: &Value) -> bool {
        let Some(holds) = &mut self.holds else {
            self.terms.run(valuation.iter().cloned());
            return self.terms.outputs().last().is_none_or(|side| !side.is_specified() || side == output);
        };
        cells.work += 30 + 20 * holds.cost();
        holds.run([output].into_iter().chain(valuation).cloned()).as_bool() != Some(false)
    }
}

impl Examples {
    /// No rows yet, for `conjuncts` that call just one unknown; `None` unless each calls it once.
    pub fn new(
        pool: &mut Pool,
        spec: &Spec,
        position: usize,
        conjuncts: &[(Term, Vec<Term>)],
    ) -> Option<Examples> {
        let mut by_call: IndexMap<Term, Vec<Term>, FxBuildHasher> = IndexMap::default();
        for (conjunct, calls) in conjuncts {
            by_call.entry(*calls.iter().exactly_one().ok()?).or_default().push(*conjunct);
        }
        let clause = |(call, conjuncts)| {
            let formula = pool.and(conjuncts);
            Clause::new(pool, &spec.variables, call, formula)
        };
        let clauses = by_call.into_iter().map(clause).collect();
        let function = pool.function(spec.unknowns[position]);
        Some(Examples {
            inputs: Inputs { rows: 0, columns: vec![Vec::new(); function.params.len()] },
            clauses,
            rows: IndexMap::default(),
            param_sorts: function.params.iter().map(|&param| pool.sort(param)).collect(),
            sort: function.sort,
            verdicts: FxHashMap::default(),
        })
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn want(&self, row: usize) -> Want {
        self.rows[row].want
    }

    /// Takes in what each clause says at `valuation`. Unless it is a counterexample, a clause that
    /// seems to allow any output is passed over.
    pub fn add(&mut self, cells: &mut Cells, valuation: &Valuation, is_counterexample: bool) {
        let valuation: Rc<[Value]> = valuation.as_slice().into();
        for clause in 0..self.clauses.len() {
            let terms = &mut self.clauses[clause].terms;
            terms.run(valuation.iter().cloned());
            cells.work += 200 + 20 * terms.cost();
            if !terms.outputs().take(self.param_sorts.len()).all(Value::is_specified) {
                continue;
            }
            let sorts = self.param_sorts.iter().chain(std::iter::repeat(&self.sort));
            let mut point: Lane =
                terms.outputs().zip(sorts).map(|(value, &sort)| cells.encode(value, sort)).collect();
            let sides: Lane = point.drain(self.param_sorts.len()..).collect();
            let Some(want) = self.find_want(cells, clause, &valuation, &sides, is_counterexample) else {
                continue;
            };
            if !self.rows.contains_key(&point) {
                self.inputs.columns.iter_mut().zip(&point).for_each(|(column, &cell)| column.push(cell));
                self.inputs.rows += 1;
            }
            let row = self.rows.entry(point).or_insert(Row { want, cases: Vec::new() });
            if row.cases.is_empty() || want == Want::Open || want != row.want {
                row.cases.push((clause, valuation.clone()));
            }
            row.want = match (row.want, want) {
                (Want::Among(old), Want::Among(new)) => Want::Among(old & new),
                (old, new) if old == new => old,
                _ => Want::Open,
            };
        }
        self.verdicts.clear();
    }

    /// A bank needs a row, even if nothing is asked there.
    pub fn ensure_a_row(&mut self, cells: &mut Cells, work: &mut Workspace, position: usize) {
        if self.rows.is_empty() {
            let pool = &work.problem.pool;
            let point = Points::new(pool, &pool.function(work.spec.unknowns[position]).params, &[])
                .draw(&mut work.rng);
            let point: Lane =
                point.iter().zip(&self.param_sorts).map(|(value, &sort)| cells.encode(value, sort)).collect();
            self.inputs = Inputs { rows: 1, columns: point.iter().map(|&cell| vec![cell]).collect() };
            self.rows.insert(point, Row { want: Want::Open, cases: Vec::new() });
        }
    }

    /// An output counts as determined if it is right and other likely ones are wrong. A mistake in
    /// that can lose a solution, but not let a wrong one pass.
    fn find_want(
        &mut self,
        cells: &mut Cells,
        clause: usize,
        valuation: &[Value],
        sides: &[Cell],
        is_counterexample: bool,
    ) -> Option<Want> {
        let (clause, sort) = (&mut self.clauses[clause], self.sort);
        let is_plain = clause.holds.is_none();
        let mut admits = |cells: &mut Cells, cell| clause.admits(cells, valuation, &cells.decode(cell, sort));
        if let Some(bits) = bits(sort).filter(|&bits| bits <= SET_BITS) {
            let set =
                (0..1 << bits).filter(|&cell| admits(cells, cell)).fold(0u64, |set, cell| set | 1 << cell);
            return (set.count_ones() < 1 << bits).then_some(Want::Among(set));
        }
        if is_plain {
            return is_specified(sides[0], sort).then_some(Want::Exactly(sides[0]));
        }
        let number =
            |n: i64| word_width(sort).map_or(n as Cell, |width| n as Cell & u64::MAX >> (64 - width));
        let is_number = sort.is_numeric() || word_width(sort).is_some();
        let odd: Lane = match sort {
            Sort::String => [cells.intern(&[0xFFFD])].into_iter().collect(),
            _ if is_number => [0x1234_5677, -0x2345_6789, 0].into_iter().map(number).collect(),
            _ => return Some(Want::Open),
        };
        if !is_counterexample && odd.iter().all(|&cell| admits(cells, cell)) {
            return None;
        }
        let likely = sides.iter().chain(&odd).copied().filter(|&cell| is_specified(cell, sort)).unique();
        let Ok(only) = likely.filter(|&cell| admits(cells, cell)).exactly_one().map_err(drop) else {
            return Some(Want::Open);
        };
        let is_small = word_width(sort).is_some() || super::cells::are_plain(&[only]);
        let neighbours = [-1, 1].map(|step| number((only as i64).wrapping_add(step)));
        let is_alone = !(is_number && is_small && neighbours.into_iter().any(|cell| admits(cells, cell)));
        Some(if is_alone && sides.contains(&only) { Want::Exactly(only) } else { Want::Open })
    }

    #[inline]
    pub fn accepts(&mut self, cells: &mut Cells, row: usize, output: Cell) -> bool {
        self.rows[row].want.decides(output).unwrap_or_else(|| self.ask(cells, row, output))
    }

    fn ask(&mut self, cells: &mut Cells, row: usize, output: Cell) -> bool {
        if self.verdicts.len() > MOST_VERDICTS {
            self.verdicts.clear();
        }
        cells.work += 10;
        *self.verdicts.entry((row, output)).or_insert_with(|| {
            let value = cells.decode(output, self.sort);
            let admits = |(clause, valuation): &(usize, Rc<[Value]>)| {
                self.clauses[*clause].admits(cells, valuation, &value)
            };
            value.is_specified() && self.rows[row].cases.iter().all(admits)
        })
    }

    /// The rows where `outputs` are right.
    pub fn right(&mut self, cells: &mut Cells, outputs: &[Cell]) -> FixedBitSet {
        let mut right = FixedBitSet::with_capacity(outputs.len());
        right.extend((0..outputs.len()).filter(|&row| self.accepts(cells, row, outputs[row])));
        cells.work += 2 * outputs.len();
        right
    }
}

impl Want {
    /// Whether `output` is right, if that is known without the specification.
    #[inline]
    pub fn decides(self, output: Cell) -> Option<bool> {
        match self {
            Want::Exactly(cell) => Some(cell == output),
            Want::Among(set) => Some(output < 64 && set >> output & 1 == 1),
            Want::Open => None,
        }
    }

    /// A value and the bits of it that matter, of `ones`, such that any output with those bits is right.
    pub fn bits(self, ones: Cell) -> Option<(Cell, Cell)> {
        match self {
            Want::Exactly(cell) => Some((cell, ones)),
            Want::Among(set) => {
                let outputs = (0..=ones).filter(|output| set >> output & 1 == 1);
                let cubes = (0..=ones).sorted_by_key(|care| care.count_ones()).cartesian_product(outputs);
                let is_inside = |&(care, value): &(Cell, Cell)| {
                    (0..=ones).all(|output| (output ^ value) & care != 0 || set >> output & 1 == 1)
                };
                cubes.into_iter().find(is_inside).map(|(care, value)| (value, care))
            }
            Want::Open => None,
        }
    }
}
