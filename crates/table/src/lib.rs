//! Finds the rule behind a table of numbers, such as a tariff, a tax schedule or a logged function.
//!
//! ```
//! use alchemist_table::{Columns, Table, fit};
//!
//! let csv = "hours,pay\n0,0\n8,136\n22,374\n39,663\n44,780\n50,930\n57,1105\n72,1480\n";
//! let table = Table::read(csv.as_bytes(), &Columns::default())?;
//! let rule = fit(&table, None)?;
//! assert!(rule.to_text().contains("25*hours - 320"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cell;
mod code;
mod fit;
mod layout;
mod outliers;
mod piece;
mod plot;
mod precision;
mod read;
mod rule;
mod teacher;
mod text;

pub use alchemist_term::Number;
pub use cell::{DecimalMark, parse_number};
pub use fit::{NoRule, fit};
pub use plot::PlotError;
pub use read::{Columns, ReadError};
pub use rule::Rule;

/// The chosen columns of a table, read exactly.
#[derive(Debug, Clone)]
pub struct Table {
    /// The names of the inputs, then that of the output. None holds a control character.
    names: Vec<String>,
    /// Row after row, in the order of `names`.
    cells: Vec<Number>,
    /// The line of the file on which each row starts.
    lines: Vec<usize>,
}

impl Table {
    fn len(&self) -> usize {
        self.lines.len()
    }

    fn input_names(&self) -> &[String] {
        &self.names[..self.names.len() - 1]
    }

    fn output_name(&self) -> &str {
        &self.names[self.names.len() - 1]
    }

    fn inputs(&self, row: usize) -> &[Number] {
        &self.cells[row * self.names.len()..][..self.names.len() - 1]
    }

    fn output(&self, row: usize) -> &Number {
        &self.cells[(row + 1) * self.names.len() - 1]
    }
}
