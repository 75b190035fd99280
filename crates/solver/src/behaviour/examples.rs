//! A separable specification as *rows*: points, each with its right outputs. It is separable if no
//! conjunct ties two outputs of the unknown together.

use alchemist_problem::Valuation;
use alchemist_term::{Sort, Term};
use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::cells::{Cell, Cells, Point, Points, is_specified};
use super::clause::{Allowed, Clause};
use crate::context::{Context, price};
use crate::sample::Sampler;

/// A larger cache of verdicts would miss the processor's own.
const MOST_VERDICTS: usize = 1 << 16;

struct Row {
    allowed: Allowed,
    /// The clauses and valuations that lead to this point.
    cases: Vec<(usize, Valuation)>,
}

pub(crate) struct Examples {
    pub points: Points,
    pub clauses: Vec<Clause>,
    /// Whether some row is known to have no right output.
    pub is_contradictory: bool,
    /// The clauses that another valuation may get more from.
    live: Vec<usize>,
    rows: IndexMap<Point, Row, FxBuildHasher>,
    param_sorts: Vec<Sort>,
    sort: Sort,
    verdicts: FxHashMap<(usize, Cell), bool>,
}

impl Examples {
    /// The rows, at least one, that the board's valuations give the unknown at `position`. `None` if
    /// a conjunct calls it twice, or passes it on to be called any number of times.
    pub fn new(cx: &mut Context, cells: &mut Cells, position: usize, conjuncts: &[Term]) -> Option<Examples> {
        if cx.spec.passes_unknowns(&cx.pool, conjuncts) {
            return None;
        }
        let mut by_call: IndexMap<Term, Vec<Term>, FxBuildHasher> = IndexMap::default();
        for &conjunct in conjuncts {
            if let Some(call) = cx.spec.calls(&cx.pool, conjunct).into_iter().at_most_one().ok()? {
                by_call.entry(call).or_default().push(conjunct);
            }
        }
        let clause =
            |(&call, parts): (&Term, &Vec<Term>)| Clause::new(&mut cx.pool, &cx.spec.variables, call, parts);
        let clauses = by_call.iter().map(clause).collect_vec();
        let function = cx.pool.function(cx.spec.unknowns[position].function).clone();
        let mut examples = Examples {
            points: Points::new(function.params.len(), []),
            live: (0..clauses.len()).collect(),
            clauses,
            is_contradictory: false,
            rows: IndexMap::default(),
            param_sorts: function.params.iter().map(|&param| cx.pool.sort(param)).collect(),
            sort: function.sort,
            verdicts: FxHashMap::default(),
        };
        cx.valuations().iter().for_each(|valuation| examples.add(cells, valuation));
        // A behaviour needs a point, even if nothing is asked there.
        if examples.rows.is_empty() {
            let values = Sampler::new(&cx.pool, &function.params, &[]).with_tokens().draw(&mut cx.rng);
            examples.row(cells.encode_all(&values, &examples.param_sorts), Allowed::Unlisted);
        }
        Some(examples)
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn allowed(&self, row: usize) -> Allowed {
        self.rows[row].allowed
    }

    pub fn point(&self, row: usize) -> &Point {
        self.rows.get_index(row).expect("it is a row").0
    }

    /// The points of some rows.
    pub fn select(&self, rows: &[usize]) -> Points {
        Points::new(self.param_sorts.len(), rows.iter().map(|&row| self.point(row)))
    }

    /// The row for `point`, which starts with `allowed` if it is new.
    fn row(&mut self, point: Point, allowed: Allowed) -> &mut Row {
        self.rows.entry(point).or_insert_with_key(|point| {
            self.points.push(point);
            Row { allowed, cases: Vec::new() }
        })
    }

    /// Takes in what each clause says at `valuation`.
    pub fn add(&mut self, cells: &mut Cells, valuation: &Valuation) {
        for clause in self.live.clone() {
            let Some((point, allowed)) = self.clauses[clause].at(cells, valuation, &self.param_sorts) else {
                continue;
            };
            let row = self.row(point, allowed);
            if row.cases.is_empty() || allowed == Allowed::Unlisted || allowed != row.allowed {
                row.cases.push((clause, valuation.clone()));
            }
            row.allowed = match (row.allowed, allowed) {
                (Allowed::Among(old), Allowed::Among(new)) => Allowed::Among(old & new),
                (old, new) if old == new => old,
                _ => Allowed::Unlisted,
            };
            self.is_contradictory |= row.allowed == Allowed::Among(0);
        }
        self.live.retain(|&clause| !self.clauses[clause].is_ground);
        self.verdicts.clear();
    }

    #[inline]
    pub fn accepts(&mut self, cells: &mut Cells, row: usize, output: Cell) -> bool {
        self.rows[row].allowed.decides(output).unwrap_or_else(|| self.ask_clauses(cells, row, output))
    }

    fn ask_clauses(&mut self, cells: &mut Cells, row: usize, output: Cell) -> bool {
        if self.verdicts.len() > MOST_VERDICTS {
            self.verdicts.clear();
        }
        cells.work += price::PROBE;
        *self.verdicts.entry((row, output)).or_insert_with(|| {
            self.rows[row].cases.iter().all(|(clause, valuation)| {
                is_specified(output, self.sort) && self.clauses[*clause].admits(cells, valuation, output)
            })
        })
    }

    /// The rows where `outputs` are right.
    pub fn right(&mut self, cells: &mut Cells, outputs: &[Cell]) -> FixedBitSet {
        let mut right = FixedBitSet::with_capacity(outputs.len());
        right.extend((0..outputs.len()).filter(|&row| self.accepts(cells, row, outputs[row])));
        cells.work += price::VERDICT * outputs.len();
        right
    }
}
