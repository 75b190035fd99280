//! A hypothesis, checked against every row.

use alchemist_learner::{Hypothesis, Plane};
use alchemist_term::Number;

use crate::Table;
use crate::piece::{self, Piece};
use crate::precision::Precision;

/// The rule behind a table.
#[derive(Debug, Clone)]
pub struct Rule<'a> {
    pub(crate) table: &'a Table,
    pub(crate) hypothesis: Hypothesis,
    pub(crate) precision: Precision,
    /// The number of rows that each piece fits.
    pub(crate) counts: Vec<usize>,
    /// The rows that the rule does not fit.
    pub(crate) exceptions: Vec<usize>,
    /// Pairs of rows that no rule can fit both of.
    pub(crate) contradictions: Vec<[usize; 2]>,
}

impl<'a> Rule<'a> {
    pub(crate) fn checked(table: &'a Table, hypothesis: Hypothesis, precision: &Precision) -> Rule<'a> {
        let pieces = piece::pieces(&hypothesis);
        let (mut counts, mut exceptions, mut is_exact) = (vec![0; pieces.len()], Vec::new(), true);
        for row in 0..table.len() {
            let leaf = table.leaf(&hypothesis, row);
            let error = table.error(leaf, row);
            if error.is_zero() || error <= precision.allowance(table.output(row)) {
                counts[piece::position(&pieces, leaf)] += 1;
                is_exact &= error.is_zero();
            } else {
                exceptions.push(row);
            }
        }
        let precision = if is_exact { Precision::Exact } else { precision.clone() };
        Rule { table, hypothesis, precision, counts, exceptions, contradictions: Vec::new() }
    }

    pub(crate) fn pieces(&self) -> Vec<Piece<'_>> {
        piece::pieces(&self.hypothesis)
    }

    /// The rule's output for `inputs`, which are in the order of the table's.
    pub fn at(&self, inputs: &[Number]) -> Number {
        self.hypothesis.at(inputs)
    }

    /// The lines of the file whose rows the rule does not fit.
    pub fn exception_lines(&self) -> impl Iterator<Item = usize> {
        self.exceptions.iter().map(|&row| self.table.lines[row])
    }
}

impl Table {
    pub(crate) fn leaf<'h>(&self, hypothesis: &'h Hypothesis, row: usize) -> &'h Plane {
        hypothesis.leaf(|guard| guard.holds(self.inputs(row)))
    }

    pub(crate) fn error(&self, plane: &Plane, row: usize) -> Number {
        (plane.at(self.inputs(row)) - self.output(row)).abs()
    }
}
