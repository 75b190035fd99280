//! Truth tables of up to eight inputs.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// Each further input doubles a table and triples the ways to split it.
pub(super) const MOST_INPUTS: usize = 8;

/// Row r has input i true if bit i of r is set. With fewer inputs, the rows repeat.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(super) struct Table([u64; 4]);

macro_rules! bitwise {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait for Table {
            type Output = Table;

            fn $method(self, other: Table) -> Table {
                Table(std::array::from_fn(|word| self.0[word].$method(other.0[word])))
            }
        }
    )*};
}

bitwise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Table {
    type Output = Table;

    fn not(self) -> Table {
        Table(self.0.map(u64::not))
    }
}

impl Table {
    pub const FALSE: Table = Table([0; 4]);

    pub fn input(position: usize) -> Table {
        match position {
            ..6 => Table([!(u64::MAX / ((1 << (1 << position)) + 1)); 4]),
            _ => {
                Table(std::array::from_fn(|word| if word >> (position - 6) & 1 == 1 { u64::MAX } else { 0 }))
            }
        }
    }

    /// True just where the first inputs are `inputs`.
    pub fn row(inputs: &[bool]) -> Table {
        inputs
            .iter()
            .enumerate()
            .fold(!Table::FALSE, |row, (at, &truth)| row & Table::input(at).flipped(!truth))
    }

    pub fn flipped(self, flip: bool) -> Table {
        if flip { !self } else { self }
    }

    /// The function with one input negated.
    fn mirrored(self, input: usize) -> Table {
        match input {
            ..6 => {
                let high = Table::input(input).0[0];
                let shift = 1 << input;
                Table(self.0.map(|word| (word & high) >> shift | (word & !high) << shift))
            }
            _ => Table(std::array::from_fn(|word| self.0[word ^ 1 << (input - 6)])),
        }
    }

    /// True where some value of `input` makes the function true.
    pub fn exists(self, input: usize) -> Table {
        self | self.mirrored(input)
    }

    /// The function with `input` fixed.
    pub fn cofactor(self, input: usize, value: bool) -> Table {
        (self & Table::input(input).flipped(!value)).exists(input)
    }
}

/// A function that is only given on some rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(super) struct Target {
    pub ones: Table,
    pub zeros: Table,
}

impl Target {
    pub fn exactly(table: Table) -> Target {
        Target { ones: table, zeros: !table }
    }

    pub fn require(&mut self, inputs: &[bool], output: bool) {
        let side = if output { &mut self.ones } else { &mut self.zeros };
        *side = *side | Table::row(inputs);
    }

    pub fn map(self, change: impl Fn(Table) -> Table) -> Target {
        Target { ones: change(self.ones), zeros: change(self.zeros) }
    }

    pub fn flipped(self, flip: bool) -> Target {
        if flip { Target { ones: self.zeros, zeros: self.ones } } else { self }
    }

    pub fn admits(self, table: Table) -> bool {
        (self.ones & !table | self.zeros & table) == Table::FALSE
    }

    /// The target for functions that do not read `input`, if there are any.
    pub fn without(self, input: usize) -> Option<Target> {
        Some(self.map(|table| table.exists(input)))
            .filter(|target| target.ones & target.zeros == Table::FALSE)
    }

    /// A bit for each input that every fitting function reads.
    pub fn support(self) -> usize {
        (0..MOST_INPUTS)
            .filter(|&input| self.ones.mirrored(input) & self.zeros != Table::FALSE)
            .map(|input| 1 << input)
            .sum()
    }
}
