//! Derivations that have left the bank, and so outlive it.

use std::rc::Rc;

use alchemist_term::{Pool, Sort, Term};

use super::cells::{Cell, Cells};
use super::rules::Rules;

/// Each parameter's value on each of some rows.
pub(super) struct Inputs {
    pub rows: usize,
    pub columns: Vec<Vec<Cell>>,
}

#[derive(Clone)]
pub(super) struct Tree {
    head: Head,
    children: Rc<[Tree]>,
    /// The symbols that it prints.
    pub size: usize,
}

#[derive(Clone, Copy)]
enum Head {
    Rule(usize),
    /// What a `Constant` hole was solved for.
    Constant(Cell, Sort),
}

impl Inputs {
    pub fn select(&self, rows: &[usize]) -> Inputs {
        let select = |column: &Vec<Cell>| rows.iter().map(|&row| column[row]).collect();
        Inputs { rows: rows.len(), columns: self.columns.iter().map(select).collect() }
    }
}

impl Tree {
    pub fn new(rules: &Rules, rule: usize, children: impl IntoIterator<Item = Tree>) -> Tree {
        let children: Rc<[Tree]> = children.into_iter().collect();
        let size = children
            .iter()
            .zip(&rules.rules[rule].uses)
            .map(|(child, uses)| child.size.saturating_mul(*uses))
            .fold(rules.rules[rule].size, usize::saturating_add);
        Tree { head: Head::Rule(rule), children, size }
    }

    pub fn constant(cell: Cell, sort: Sort) -> Tree {
        Tree { head: Head::Constant(cell, sort), children: Rc::default(), size: 1 }
    }

    pub fn children(&self) -> &[Tree] {
        &self.children
    }

    /// Its value on each row.
    pub fn values(&self, rules: &Rules, cells: &mut Cells, inputs: &Inputs) -> Vec<Cell> {
        let rule = match self.head {
            Head::Rule(rule) => &rules.rules[rule],
            Head::Constant(cell, _) => return vec![cell; inputs.rows],
        };
        let operands: Vec<_> = self.children.iter().map(|child| child.values(rules, cells, inputs)).collect();
        let load = |input: usize, out: &mut [Cell]| {
            out.copy_from_slice(
                operands.get(input).unwrap_or_else(|| &inputs.columns[input - operands.len()]),
            )
        };
        let mut registers = cells.spare.pop().unwrap_or_default();
        let values = rule.kernel.run(cells, &mut registers, inputs.rows, load).to_vec();
        cells.spare.push(registers);
        cells.work += 60;
        values
    }

    /// The term as the grammar spells it.
    pub fn term(&self, rules: &Rules, cells: &Cells, pool: &mut Pool) -> Term {
        match self.head {
            Head::Constant(cell, sort) => pool.constant(cells.decode(cell, sort), sort),
            Head::Rule(rule) => {
                let rule = &rules.rules[rule];
                let operands: Vec<Term> =
                    self.children.iter().map(|child| child.term(rules, cells, pool)).collect();
                pool.substitute(rule.written, rule.variables.iter().copied().zip(operands))
            }
        }
    }
}
