//! From the bytes of a CSV file to a [`Table`].

use itertools::Itertools;

use crate::Table;
use crate::cell::{DecimalMark, LONGEST, parse_number};
use crate::layout::{Layout, Records, one_line};

/// The most inputs. The search for a plane takes time cubic in their number.
const MOST_INPUTS: usize = 100;

/// Which columns to read, and how.
#[derive(Debug, Clone, Default)]
pub struct Columns {
    /// The name of the output. By default it is the last column.
    pub target: Option<String>,
    /// The names of the inputs, in order. By default they are all the other columns.
    pub inputs: Vec<String>,
    /// By default the cells themselves must show which it is.
    pub decimal_mark: Option<DecimalMark>,
}

/// Why a file is not a table.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant means")]
pub enum ReadError {
    #[error("line {0} is not UTF-8 text; save the file as CSV in UTF-8")]
    Encoding(usize),
    #[error("found no rows with two or more numbers between commas, semicolons or tabs")]
    NoRows,
    #[error("no column is named `{name}`; the columns are {known}")]
    UnknownColumn { name: String, known: String },
    #[error("two columns are named `{0}`")]
    AmbiguousColumn(String),
    #[error("the column `{0}` is chosen twice")]
    RepeatedColumn(String),
    #[error("there are {0} inputs, and the most is {MOST_INPUTS}; choose some with --inputs")]
    TooManyInputs(usize),
    #[error("line {line} has {found} cells, but the table has {expected} columns")]
    LongRow { line: usize, found: usize, expected: usize },
    #[error("line {line}, column `{column}`: {complaint}")]
    Cell { line: usize, column: String, complaint: String },
}

impl Table {
    /// Reads the chosen columns of a CSV file. The others may hold anything.
    pub fn read(bytes: &[u8], columns: &Columns) -> Result<Table, ReadError> {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if is_malformed {
            return Err(ReadError::Encoding(
                1 + text.lines().take_while(|line| !line.contains('\u{fffd}')).count(),
            ));
        }
        let layout = Layout::of(&text).ok_or(ReadError::NoRows)?;
        let chosen = choose(&layout, columns)?;
        let reader = Reader { text: &text, layout: &layout, chosen: &chosen };
        reader.table(columns.decimal_mark.map_or_else(|| reader.decimal_mark(), Ok)?)
    }
}

/// The position and the name of each input, then of the output.
fn choose(layout: &Layout, columns: &Columns) -> Result<Vec<(usize, String)>, ReadError> {
    let all = layout
        .names
        .iter()
        .enumerate()
        .filter_map(|(position, name)| Some((position, name.clone()?)))
        .collect_vec();
    let find = |name: &String| {
        let name = one_line(name);
        let mut found = all.iter().filter(|(_, other)| *other == name).collect_vec();
        if found.is_empty() {
            found.extend(all.iter().filter(|(_, other)| other.to_lowercase() == name.to_lowercase()));
        }
        match found[..] {
            [only] => Ok(only.clone()),
            [] => Err(ReadError::UnknownColumn {
                name,
                known: all.iter().map(|(_, name)| format!("`{name}`")).join(", "),
            }),
            _ => Err(ReadError::AmbiguousColumn(name)),
        }
    };
    let target =
        columns.target.as_ref().map_or_else(|| all.last().cloned().ok_or(ReadError::NoRows), find)?;
    let mut chosen: Vec<_> = match columns.inputs.is_empty() {
        true => all.iter().filter(|&column| *column != target).cloned().collect(),
        false => columns.inputs.iter().map(find).try_collect()?,
    };
    if chosen.len() > MOST_INPUTS {
        return Err(ReadError::TooManyInputs(chosen.len()));
    }
    chosen.push(target);
    if let Some((_, name)) = chosen.iter().duplicates().next() {
        return Err(ReadError::RepeatedColumn(name.clone()));
    }
    match chosen.iter().map(|(_, name)| name).duplicates().next() {
        Some(name) => Err(ReadError::AmbiguousColumn(name.clone())),
        None => Ok(chosen),
    }
}

struct Reader<'a> {
    text: &'a str,
    layout: &'a Layout,
    chosen: &'a [(usize, String)],
}

impl Reader<'_> {
    /// The mark of the first cell that is a number under only one.
    fn decimal_mark(&self) -> Result<DecimalMark, ReadError> {
        let (mut records, mut doubt) = (Records::new(self.text, self.layout.delimiter), None);
        while records.advance() {
            for (position, name) in self.chosen.iter().filter(|_| records.line >= self.layout.first_line) {
                let cell = records.cell(*position);
                if !cell.contains(['.', ',']) {
                    continue;
                }
                match [DecimalMark::Point, DecimalMark::Comma].map(|mark| parse_number(cell, mark)) {
                    [Some(_), None] => return Ok(DecimalMark::Point),
                    [None, Some(_)] => return Ok(DecimalMark::Comma),
                    // A point is in doubt only among semicolons, which go with decimal commas.
                    [Some(first), Some(second)]
                        if doubt.is_none() && (cell.contains(',') || self.layout.delimiter == b';') =>
                    {
                        let [first, second] = [first, second].map(|value| crate::text::number(&value));
                        let complaint = format!(
                            "`{cell}` may be {first} or {second}; say which with --decimal point or --decimal comma"
                        );
                        doubt = Some(ReadError::Cell { line: records.line, column: name.clone(), complaint });
                    }
                    _ => {}
                }
            }
        }
        doubt.map_or(Ok(DecimalMark::Point), Err)
    }

    fn table(&self, mark: DecimalMark) -> Result<Table, ReadError> {
        let names = self.chosen.iter().map(|(_, name)| name.clone()).collect();
        let mut table = Table { names, cells: Vec::new(), lines: Vec::new() };
        let mut records = Records::new(self.text, self.layout.delimiter);
        while records.advance() {
            let (line, expected) = (records.line, self.layout.names.len());
            if line < self.layout.first_line {
                continue;
            }
            if records.width() > expected {
                return Err(ReadError::LongRow { line, found: records.width(), expected });
            }
            for (position, name) in self.chosen {
                let cell = records.cell(*position);
                let bad_cell =
                    || ReadError::Cell { line, column: name.clone(), complaint: complaint(cell, mark) };
                table.cells.push(parse_number(cell, mark).ok_or_else(bad_cell)?);
            }
            table.lines.push(line);
        }
        Ok(table)
    }
}

fn complaint(cell: &str, mark: DecimalMark) -> String {
    let shown: String = one_line(cell).chars().take(40).collect();
    if cell.is_empty() {
        "the cell is empty".to_owned()
    } else if parse_number(cell, mark.other()).is_some() {
        let mark = if mark == DecimalMark::Point { "point" } else { "comma" };
        format!("`{shown}` is not a number in a table with a decimal {mark}")
    } else if cell.len() > LONGEST
        || cell.parse::<f64>().is_ok() && cell.ends_with(|last: char| last.is_ascii_digit())
    {
        format!("`{shown}` has more than {LONGEST} digits")
    } else {
        format!("`{shown}` is not a number; --inputs and --target choose the columns that are read")
    }
}
