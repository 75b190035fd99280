//! Where the table is in a file: its delimiter, its header and the lines of its rows.

use csv::{ReaderBuilder, StringRecord};
use itertools::Itertools;

use crate::cell::is_number;

/// The records from which the layout is worked out.
const PREVIEW: usize = 200;

/// The records of a file that are not blank.
pub(crate) struct Records<'a> {
    text: &'a [u8],
    reader: csv::Reader<&'a [u8]>,
    record: StringRecord,
    /// The line on which the present record starts, and its offset.
    pub line: usize,
    offset: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, delimiter: u8) -> Records<'a> {
        let text = text.as_bytes();
        let reader =
            ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text);
        Records { text, reader, record: StringRecord::new(), line: 1, offset: 0 }
    }

    /// Moves to the next record, if there is one.
    pub fn advance(&mut self) -> bool {
        loop {
            let mut start = self.reader.position().byte() as usize;
            // Flexible records of valid text in memory cannot fail to be read.
            if !self.reader.read_record(&mut self.record).unwrap_or(false) {
                return false;
            }
            // The reader's own count misses blank lines before a record, and lines that end in CR.
            start += self.text[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
            let ends_line = |&at: &usize| {
                self.text[at] == b'\n' || self.text[at] == b'\r' && self.text.get(at + 1) != Some(&b'\n')
            };
            self.line += (self.offset..start).filter(ends_line).count();
            self.offset = start;
            if self.width() > 0 {
                return true;
            }
        }
    }

    /// The text of a cell, which is empty past the end of the record.
    pub fn cell(&self, column: usize) -> &str {
        // The reader leaves the quotes on a cell that follows a space.
        let cell = self.record.get(column).unwrap_or("").trim();
        cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
    }

    /// The number of cells up to the last that is not empty.
    pub fn width(&self) -> usize {
        (0..self.record.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }
}

/// One of the first records.
struct Glimpse {
    line: usize,
    cells: Vec<String>,
    filled: usize,
    numbers: usize,
}

fn preview(text: &str, delimiter: u8) -> Vec<Glimpse> {
    let (mut records, mut glimpses) = (Records::new(text, delimiter), Vec::new());
    while glimpses.len() < PREVIEW && records.advance() {
        let cells = (0..records.width()).map(|column| records.cell(column).to_owned()).collect_vec();
        let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
        let numbers = cells.iter().filter(|cell| is_number(cell)).count();
        glimpses.push(Glimpse { line: records.line, cells, filled, numbers });
    }
    glimpses
}

pub(crate) struct Layout {
    pub delimiter: u8,
    /// The name of each column; `None` for one that has neither a name nor values.
    pub names: Vec<Option<String>>,
    /// The line from which every record is a row.
    pub first_line: usize,
}

impl Layout {
    /// `None` if none of the first records holds two numbers.
    pub fn of(text: &str) -> Option<Layout> {
        // Commas come last, as decimal commas make any row seem to be split by them.
        let previews = b"\t;|,".map(|delimiter| (delimiter, preview(text, delimiter)));
        let rows = |glimpses: &[Glimpse]| glimpses.iter().filter(|glimpse| glimpse.numbers >= 2).count();
        let most = previews.iter().map(|(_, glimpses)| rows(glimpses)).max()?;
        let (delimiter, glimpses) = previews.into_iter().find(|(_, glimpses)| 2 * rows(glimpses) > most)?;

        let widths =
            glimpses.iter().filter(|glimpse| glimpse.numbers >= 2).map(|glimpse| glimpse.cells.len());
        let (_, width) = widths.sorted().dedup_with_count().max()?;
        let first =
            glimpses.iter().position(|glimpse| glimpse.numbers >= 2 && glimpse.cells.len() == width)?;
        let (above, rows) = glimpses.split_at(first);
        let has_values =
            |column: usize| rows.iter().any(|row| row.cells.get(column).is_some_and(|cell| !cell.is_empty()));
        let Some(header) = header(above, (0..width).filter(|&column| has_values(column)).count()) else {
            // A row with a bad cell is no title: it must be reported.
            let first_line =
                above.iter().find(|row| row.numbers > 0 && row.filled > 1).unwrap_or(&rows[0]).line;
            let names = (0..width).map(|column| has_values(column).then(|| format!("x{}", column + 1)));
            return Some(Layout { delimiter, names: names.collect(), first_line });
        };
        let name = |(column, cell): (usize, &String)| match cell.is_empty() {
            true => has_values(column).then(|| format!("x{}", column + 1)),
            false => Some(one_line(cell)),
        };
        Some(Layout {
            delimiter,
            names: header.cells.iter().enumerate().map(name).collect(),
            first_line: header.line + 1,
        })
    }
}

/// The header among the records `above` the first row of a table with `columns` columns. A title
/// has too few cells or a blank line below it, and a row of units comes after the names.
fn header(above: &[Glimpse], columns: usize) -> Option<&Glimpse> {
    let worded = above.iter().filter(|glimpse| glimpse.numbers == 0 && glimpse.filled >= 2).collect_vec();
    let last = worded.last()?;
    let adjoining =
        worded.iter().rev().zip(0..).take_while(|(glimpse, distance)| glimpse.line + distance == last.line);
    let full = adjoining.map(|(glimpse, _)| glimpse).filter(|glimpse| glimpse.filled >= columns);
    // With two columns, a title that holds a delimiter is as wide as the header.
    Some(full.last().filter(|_| columns > 2).unwrap_or(last))
}

/// `text` with a space for each run of blanks and control characters, so that it can stand in a
/// comment of any language.
pub(crate) fn one_line(text: &str) -> String {
    let is_blank = |letter: char| {
        letter.is_whitespace() || letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}')
    };
    text.split(is_blank).filter(|word| !word.is_empty()).join(" ")
}
