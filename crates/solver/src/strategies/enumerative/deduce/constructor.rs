//! Deduction through the constructor of a datatype: each field is a goal of its own.

use alchemist_term::{Op, Value};

use super::Deducer;
use super::goal::{Bounds, Found, Goal};
use crate::behaviour::all_bits;
use crate::context::price;

impl Deducer<'_> {
    pub(super) fn through_constructor(&mut self, position: usize, goal: &Goal, bounds: Bounds) -> Found {
        let grammar = self.grammar;
        let rule = &grammar.rules[position];
        let sort = grammar.symbols[self.symbol].sort;
        let mut rows = vec![None; goal.values.len()];
        for (point, cell) in goal.wanted() {
            self.cells.work += price::ALLOCATION;
            match self.cells.decode(cell, sort) {
                Value::Data(id, fields) if rule.op == Some(Op::Construct(id)) => rows[point] = Some(fields),
                _ => return None,
            }
        }
        let mut operands = Vec::new();
        let mut size = rule.size;
        for (field, &symbol) in rule.holes.iter().enumerate() {
            let sort = grammar.symbols[symbol].sort;
            let wanted = rows.iter().map(|row| {
                row.as_ref().map_or((0, 0), |row| (self.cells.encode(&row[field], sort), all_bits(sort)))
            });
            let goal = Goal::new(wanted);
            // Each later field takes a symbol at least.
            let operand =
                self.solve_once(symbol, goal, bounds.after(size + rule.holes.len() - field - 1, 1))?;
            size += operand.size;
            operands.push(operand);
        }
        Some(grammar.derive(position, operands))
    }
}
