//! What a specification asks of one unknown at each of some inputs, where no constraint ties two
//! of its outputs together.

use alchemist_term::{Sort, Term};
use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::cells::{Cell, Cells};
use super::clause::{Clause, Want};
use super::kernel::Lane;
use super::tree::Inputs;
use crate::context::Context;
use crate::sample::Sampler;
use alchemist_problem::Valuation;

const MOST_VERDICTS: usize = 1 << 16;

struct Row {
    want: Want,
    /// The clauses and valuations that lead to this input.
    cases: Vec<(usize, Valuation)>,
}

pub(super) struct Examples {
    pub inputs: Inputs,
    pub clauses: Vec<Clause>,
    /// Whether some row is known to have no right output.
    pub is_contradictory: bool,
    /// The clauses that another valuation may get more from.
    live: Vec<usize>,
    rows: IndexMap<Lane, Row, FxBuildHasher>,
    param_sorts: Vec<Sort>,
    sort: Sort,
    verdicts: FxHashMap<(usize, Cell), bool>,
}

impl Examples {
    /// The rows, at least one, for the unknown at `position`; `None` if a conjunct calls it twice.
    pub fn new(
        cx: &mut Context,
        cells: &mut Cells,
        position: usize,
        conjuncts: &[Term],
        valuations: &[Valuation],
    ) -> Option<Examples> {
        let (pool, spec) = (&mut cx.pool, &cx.spec);
        let mut by_call: IndexMap<Term, Vec<Term>, FxBuildHasher> = IndexMap::default();
        for &conjunct in conjuncts {
            if let Some(call) = spec.calls(pool, conjunct).into_iter().at_most_one().ok()? {
                by_call.entry(call).or_default().push(conjunct);
            }
        }
        let clauses = by_call
            .into_iter()
            .map(|(call, conjuncts)| Clause::new(pool, &spec.variables, call, conjuncts))
            .collect_vec();
        let function = pool.function(spec.unknowns[position].function);
        let mut examples = Examples {
            inputs: Inputs { rows: 0, columns: vec![Vec::new(); function.params.len()] },
            live: (0..clauses.len()).collect(),
            clauses,
            is_contradictory: false,
            rows: IndexMap::default(),
            param_sorts: function.params.iter().map(|&param| pool.sort(param)).collect(),
            sort: function.sort,
            verdicts: FxHashMap::default(),
        };
        valuations.iter().for_each(|valuation| examples.add(cells, valuation));
        // A bank needs a row, even if nothing is asked there.
        if examples.rows.is_empty() {
            let point = Sampler::new(pool, &function.params, &[]).with_tokens().draw(&mut cx.rng);
            let point = point
                .iter()
                .zip(&examples.param_sorts)
                .map(|(value, &sort)| cells.encode(value, sort))
                .collect();
            examples.row(point, Want::Open);
        }
        Some(examples)
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn want(&self, row: usize) -> Want {
        self.rows[row].want
    }

    /// The position of the row for `point`, which has `want` if it is new.
    fn row(&mut self, point: Lane, want: Want) -> usize {
        let entry = self.rows.entry(point);
        let position = entry.index();
        if position == self.inputs.rows {
            self.inputs.columns.iter_mut().zip(entry.key()).for_each(|(column, &cell)| column.push(cell));
            self.inputs.rows += 1;
        }
        entry.or_insert(Row { want, cases: Vec::new() });
        position
    }

    /// Takes in what each clause says at `valuation`.
    pub fn add(&mut self, cells: &mut Cells, valuation: &Valuation) {
        for clause in self.live.clone() {
            let Some((point, want)) = self.clauses[clause].at(cells, valuation, &self.param_sorts) else {
                continue;
            };
            let position = self.row(point, want);
            let row = &mut self.rows[position];
            if row.cases.is_empty() || want == Want::Open || want != row.want {
                row.cases.push((clause, valuation.clone()));
            }
            row.want = match (row.want, want) {
                (Want::Among(old), Want::Among(new)) => Want::Among(old & new),
                (old, new) if old == new => old,
                _ => Want::Open,
            };
            self.is_contradictory |= row.want == Want::Among(0);
        }
        self.live.retain(|&clause| !self.clauses[clause].is_ground);
        self.verdicts.clear();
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
            let admits = |(clause, valuation): &(usize, Valuation)| {
                self.clauses[*clause].admits(cells, valuation, &value)
            };
            let cases = &self.rows[row].cases;
            cases.is_empty() || value.is_specified() && cases.iter().all(admits)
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
