//! Numbers as people and spreadsheets write them.

use std::borrow::Cow;

use alchemist_term::Number;

/// What stands between the whole part of a number and its decimals. The other mark may group thousands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl DecimalMark {
    pub(crate) fn other(self) -> DecimalMark {
        if self == DecimalMark::Point { DecimalMark::Comma } else { DecimalMark::Point }
    }

    fn symbol(self) -> char {
        if self == DecimalMark::Point { '.' } else { ',' }
    }
}

/// The most characters in a number, and the largest exponent. Doubles reach 308.
pub(crate) const LONGEST: usize = 400;

/// The exact value of an integer, a decimal with or without an exponent, or a fraction.
pub fn parse_number(text: &str, mark: DecimalMark) -> Option<Number> {
    if let Ok(integer) = text.parse::<i64>() {
        return Some(integer.into());
    }
    if text.len() > LONGEST {
        return None;
    }
    match text.split_once('/') {
        Some((top, bottom)) => {
            let bottom = scientific(bottom.trim_start(), mark).filter(Number::is_positive)?;
            Some(scientific(top.trim_end(), mark)? / bottom)
        }
        None => scientific(text, mark),
    }
}

fn scientific(text: &str, mark: DecimalMark) -> Option<Number> {
    let text = if text.contains('−') { Cow::Owned(text.replace('−', "-")) } else { Cow::Borrowed(text) };
    let Some((mantissa, exponent)) = text.split_once(['e', 'E']) else { return decimal(&text, mark) };
    let exponent =
        exponent.parse::<i32>().ok().filter(|exponent| exponent.unsigned_abs() as usize <= LONGEST)?;
    Some(decimal(mantissa, mark)? * power_of_ten(exponent))
}

fn decimal(text: &str, mark: DecimalMark) -> Option<Number> {
    if mark == DecimalMark::Point
        && let Ok(plain) = text.parse()
    {
        return Some(plain);
    }
    let (whole, decimals) = text.split_once(mark.symbol()).unwrap_or((text, ""));
    let digits = whole.trim_start_matches(['-', '+']);
    let groups: Vec<&str> =
        digits.split([mark.other().symbol(), ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let leads = (1..=3).contains(&groups[0].len()) && !groups[0].starts_with('0');
    let is_grouped = groups.len() == 1 || leads && groups[1..].iter().all(|group| group.len() == 3);
    let plain = [&whole[..whole.len() - digits.len()], &groups.concat(), ".", decimals].concat();
    plain.parse().ok().filter(|_| is_grouped && !plain.contains('/'))
}

pub(crate) fn power_of_ten(exponent: i32) -> Number {
    let power = (0..exponent.abs()).fold(Number::ONE, |power, _| power * Number::from(10));
    if exponent < 0 { Number::ONE / power } else { power }
}

/// Whether `text` is a number under either mark.
pub(crate) fn is_number(text: &str) -> bool {
    [DecimalMark::Point, DecimalMark::Comma].into_iter().any(|mark| parse_number(text, mark).is_some())
}
