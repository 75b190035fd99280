//! Regular languages, and whether a string is in one.

use std::ops::Range;

use crate::{Op, ReOp, Value};

pub(crate) fn apply<'a>(op: Op, mut args: impl Iterator<Item = &'a Value> + Clone) -> Option<Value> {
    if !args.clone().all(Value::is_specified) {
        return None;
    }
    if op != Op::Re(ReOp::Matches) {
        return Some(Value::Language(op, args.cloned().collect()));
    }
    let (text, language) = (args.next()?.as_string()?, args.next()?);
    Some(ends(language, text, &only(0, text))?[text.len()].into())
}

/// The leftmost word of `language` in `text` that has at least so many characters, and the shortest there.
/// The outer `None` says that this cannot be told.
pub(crate) fn first_match(language: &Value, text: &[u32], least: usize) -> Option<Option<Range<usize>>> {
    for start in 0..=text.len() {
        let ends = ends(language, text, &only(start, text))?;
        if let Some(end) = (start + least..=text.len()).find(|&end| ends[end]) {
            return Some(Some(start..end));
        }
    }
    Some(None)
}

/// A set of positions in a text, from 0 to its length.
type Positions = Vec<bool>;

fn only(position: usize, text: &[u32]) -> Positions {
    (0..=text.len()).map(|other| other == position).collect()
}

fn merged(left: &[bool], right: &[bool], keep: impl Fn(bool, bool) -> bool) -> Positions {
    left.iter().zip(right).map(|(&left, &right)| keep(left, right)).collect()
}

/// Where a word of `language` can end that begins at one of `starts`.
fn ends(language: &Value, text: &[u32], starts: &[bool]) -> Option<Positions> {
    let Value::Language(op, parts) = language else { return None };
    let after = |length: usize, fits: &dyn Fn(&[u32]) -> bool| {
        (0..=text.len())
            .map(|end| end >= length && starts[end - length] && fits(&text[end - length..end]))
            .collect()
    };
    let repeated = |least: u32, most: u32| {
        let mut reached = starts.to_vec();
        // Past the length of the text, only the empty word can repeat, which changes nothing.
        for _ in 0..(least as usize).min(text.len() + 1) {
            reached = ends(&parts[0], text, &reached)?;
        }
        for _ in least..most {
            let more = merged(&reached, &ends(&parts[0], text, &reached)?, |a, b| a || b);
            if std::mem::replace(&mut reached, more) == reached {
                break;
            }
        }
        Some(if least > most { vec![false; starts.len()] } else { reached })
    };
    let Op::Re(op) = *op else {
        return if let Op::ReLoop(least, most) = *op { repeated(least, most) } else { None };
    };
    let none = vec![false; starts.len()];
    match op {
        ReOp::None | ReOp::Matches => Some(none),
        ReOp::All => Some((0..starts.len()).map(|end| starts[..=end].contains(&true)).collect()),
        ReOp::AllChar => Some(after(1, &|_| true)),
        ReOp::FromStr => parts[0].as_string().map(|word| after(word.len(), &|found| found == word)),
        ReOp::Range => match (parts[0].as_string()?, parts[1].as_string()?) {
            (&[low], &[high]) => Some(after(1, &|found| (low..=high).contains(&found[0]))),
            _ => Some(none),
        },
        ReOp::Concat => parts.iter().try_fold(starts.to_vec(), |reached, part| ends(part, text, &reached)),
        ReOp::Union => parts
            .iter()
            .try_fold(none, |all, part| Some(merged(&all, &ends(part, text, starts)?, |a, b| a || b))),
        ReOp::Star => repeated(0, u32::MAX),
        ReOp::Plus => repeated(1, u32::MAX),
        ReOp::Opt => repeated(0, 1),
        // These speak of one word at a time, and so of one start at a time.
        ReOp::Inter | ReOp::Diff | ReOp::Comp => {
            (0..starts.len()).filter(|&start| starts[start]).try_fold(none, |all, start| {
                let mut kept: Positions = (0..starts.len()).map(|end| end >= start).collect();
                for (position, part) in parts.iter().enumerate() {
                    let wanted = op == ReOp::Inter || op == ReOp::Diff && position == 0;
                    kept = merged(&kept, &ends(part, text, &only(start, text))?, |kept, found| {
                        kept && found == wanted
                    });
                }
                Some(merged(&all, &kept, |a, b| a || b))
            })
        }
    }
}
