//! A rule as a person would write it.

use std::ops::Bound::{self, Excluded, Included, Unbounded};

use alchemist_learner::Plane;
use alchemist_term::Number;
use itertools::Itertools;

use crate::piece::Condition;
use crate::precision::Precision;
use crate::{Rule, Table};

/// Past this many, contradictions are noise rather than mistakes to look up.
const MOST_CONTRADICTIONS: usize = 50;

/// How names, numbers and equations are spelt. The rest of a formula reads the same in prose and Python.
pub(crate) struct Notation {
    pub names: Vec<String>,
    pub number: fn(&Number) -> String,
    pub equals: &'static str,
}

/// A decimal, or a fraction where there is none.
pub(crate) fn number(number: &Number) -> String {
    number.to_decimal().unwrap_or_else(|| number.to_string())
}

impl Notation {
    pub fn prose(table: &Table) -> Notation {
        // A name such as `a - b` or `2024` would read as a formula.
        let is_word = |name: &str| {
            !name.starts_with(|first: char| first.is_ascii_digit())
                && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
        };
        let names = table
            .input_names()
            .iter()
            .map(|name| if is_word(name) { name.clone() } else { format!("[{name}]") });
        Notation { names: names.collect(), number, equals: "=" }
    }

    pub fn sum(&self, plane: &Plane) -> String {
        let product = |(input, factor): &(usize, Number)| match factor.abs() {
            size if size.is_one() => (factor.is_negative(), self.names[*input].clone()),
            size => (factor.is_negative(), format!("{}*{}", (self.number)(&size), self.names[*input])),
        };
        let mut summands = plane.terms().iter().map(product).collect_vec();
        if summands.is_empty() || !plane.constant.is_zero() {
            summands.push((plane.constant.is_negative(), (self.number)(&plane.constant.abs())));
        }
        // `50 - x` rather than `-x + 50`.
        if let [(true, _), (false, _)] = summands[..] {
            summands.reverse();
        }
        let signed = summands.iter().enumerate().map(|(place, (is_negative, text))| {
            format!(
                "{}{text}",
                [["", "-"], [" + ", " - "]][usize::from(place > 0)][usize::from(*is_negative)]
            )
        });
        signed.collect()
    }

    pub fn conditions(&self, conditions: &[Condition]) -> String {
        conditions.iter().map(|condition| self.condition(condition)).join(" and ")
    }

    fn condition(&self, condition: &Condition) -> String {
        let end = |bound: &Bound<Number>, strict: &str| match bound {
            Included(end) => Some((format!("{strict}="), end.clone())),
            Excluded(end) => Some((strict.to_owned(), end.clone())),
            Unbounded => None,
        };
        match condition {
            Condition::Equal(sum, value) => self.comparison(sum, self.equals, value),
            Condition::Unequal(sum, value) => self.comparison(sum, "!=", value),
            Condition::Between(low, sum, high) => match (end(low, "<"), end(high, "<")) {
                (Some((above, low)), Some((below, high))) => {
                    format!(
                        "{} {above} {} {below} {}",
                        (self.number)(&low),
                        self.sum(sum),
                        (self.number)(&high)
                    )
                }
                (_, high) => high
                    .or(end(low, ">"))
                    .map(|(sign, end)| self.comparison(sum, &sign, &end))
                    .unwrap_or_default(),
            },
        }
    }

    /// `x <= y` rather than `x - y <= 0`.
    fn comparison(&self, sum: &Plane, sign: &str, value: &Number) -> String {
        let falling = sum.terms().iter().filter(|(_, factor)| factor.is_negative() && value.is_zero());
        let moved = Plane::new(falling.map(|(input, factor)| (*input, -factor)), Number::ZERO);
        format!("{} {sign} {}", self.sum(&(sum + &moved)), self.sum(&moved.shifted(value)))
    }
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(crate) fn contradictions(table: &Table, pairs: &[[usize; 2]]) -> Vec<String> {
    let describe = |pair: &[usize; 2]| {
        let ([first, second], [one, other]) =
            (pair.map(|row| table.lines[row]), pair.map(|row| number(table.output(row))));
        let name = table.output_name();
        format!(
            "Lines {first} and {second} contradict each other: the inputs are the same, but {name} is {one} and {other}."
        )
    };
    let more = pairs
        .len()
        .checked_sub(MOST_CONTRADICTIONS + 1)
        .map(|rest| format!("So do {}.", counted(rest + 1, "more pair")));
    pairs.iter().take(MOST_CONTRADICTIONS).map(describe).chain(more).collect()
}

impl Rule<'_> {
    /// The pieces in the table's own names, each with its number of rows; then how well they fit.
    pub fn to_text(&self) -> String {
        let (cases, name) = (self.cases(), self.table.output_name());
        let width = |column: usize| cases.iter().map(|case| case[column].chars().count()).max().unwrap_or(0);
        let (left, middle, right) = (name.chars().count(), width(0), width(1));
        let mut text = String::new();
        for (place, ([formula, condition], &count)) in cases.iter().zip(&self.counts).enumerate() {
            let (name, gap) = (if place == 0 { name } else { "" }, if right > 0 { "   " } else { "" });
            text += &format!(
                "{name:left$} = {formula:middle$}{gap}{condition:right$}   ({})\n",
                counted(count, "row")
            );
        }
        text + "\n" + &self.notes("")
    }

    /// The formula and the condition of each piece.
    pub(crate) fn cases(&self) -> Vec<[String; 2]> {
        let notation = Notation::prose(self.table);
        let pieces = self.pieces();
        let cases = pieces.iter().enumerate().map(|(place, piece)| {
            let conditions = notation.conditions(&piece.conditions);
            let condition = match piece.yields {
                false if conditions.is_empty() => conditions,
                false => format!("if {conditions}"),
                true if place + 1 == pieces.len() => "otherwise".to_owned(),
                true => format!("else if {conditions}"),
            };
            [notation.sum(piece.plane), condition]
        });
        cases.collect()
    }

    /// How well the rule fits, with its exceptions. Each line starts with `prefix`.
    pub(crate) fn notes(&self, prefix: &str) -> String {
        let (table, name) = (self.table, self.table.output_name());
        let rows = match self.exceptions.len() {
            0 => format!("all {} rows", table.len()),
            wrong => format!("{} of {} rows", table.len() - wrong, table.len()),
        };
        let mut notes = vec![match &self.precision {
            Precision::Exact => format!("The rule fits {rows} exactly."),
            Precision::Within(tolerance) => format!("The rule fits {rows} to within {}.", number(tolerance)),
            rounded @ Precision::Rounded { .. } => {
                let largest = (0..table.len()).map(|row| table.output(row).abs()).max().unwrap_or_default();
                let error = number(&rounded.allowance(&largest));
                format!("The rule fits {rows} to the digits shown: {name} is rounded, by at most {error}.")
            }
        }];
        if !self.exceptions.is_empty() {
            notes.push(format!("{}:", counted(self.exceptions.len(), "exception")));
        }
        notes.extend(self.exceptions.iter().map(|&row| {
            let (found, expected) = (number(table.output(row)), number(&self.at(table.inputs(row))));
            format!("  line {}: {name} is {found}, but the rule gives {expected}", table.lines[row])
        }));
        notes.extend(contradictions(table, &self.contradictions));
        notes.iter().map(|note| format!("{prefix}{note}\n")).collect()
    }
}
