//! Strings as SMT-LIB 2.6 defines them: sequences of code points up to [`MAX_CODE`].

use crate::{Number, StrOp, Value, language};

/// The greatest code point in a string.
pub const MAX_CODE: u32 = 0x2FFFF;

/// The code points that the text between a literal's quotes stands for, once its doubled quotes
/// are single. A backslash that starts no `\uXXXX` or `\u{X}` escape stands for itself.
pub fn unescape(mut text: &str) -> Vec<u32> {
    let mut codes = Vec::with_capacity(text.len());
    while let Some(first) = text.chars().next() {
        let (code, length) = escape_at(text).unwrap_or((first.into(), first.len_utf8()));
        codes.push(code);
        text = &text[length..];
    }
    codes
}

/// The code and the length of the escape that `text` starts with.
fn escape_at(text: &str) -> Option<(u32, usize)> {
    let rest = text.strip_prefix("\\u")?;
    let (digits, length) = match rest.strip_prefix('{') {
        Some(braced) => {
            braced.bytes().take(6).position(|byte| byte == b'}').map(|end| (&braced[..end], end + 4))?
        }
        None => (rest.get(..4)?, 6),
    };
    let code = u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
    (code <= MAX_CODE).then_some((code, length))
}

/// The part of `text` that `str.substr` takes.
#[inline]
pub fn substring<T>(text: &[T], start: i64, length: i64) -> &[T] {
    let rest = usize::try_from(start).ok().and_then(|start| text.get(start..)).unwrap_or_default();
    &rest[..rest.len().min(length.max(0) as usize)]
}

/// Where `pattern` first stands in `text`, at `start` or later.
#[inline]
pub fn find<T: Eq>(text: &[T], pattern: &[T], start: usize) -> Option<usize> {
    let mut places = start..text.len().checked_sub(pattern.len())? + 1;
    // Most places fail at the first code point, sooner than a call of `memcmp` would start.
    places.find(|&at| pattern.iter().zip(&text[at..]).all(|(wanted, code)| wanted == code))
}

/// What `str.indexof` gives.
#[inline]
pub fn index_of<T: Eq>(text: &[T], pattern: &[T], start: i64) -> i64 {
    usize::try_from(start).ok().and_then(|start| find(text, pattern, start)).map_or(-1, |at| at as i64)
}

/// The parts of `text` with `new` in place of the `length` code points from `at`.
#[inline]
pub fn splice<'a, T>(text: &'a [T], at: usize, length: usize, new: &'a [T]) -> [&'a [T]; 3] {
    [&text[..at], new, &text[at + length..]]
}

/// The parts of `text` with `new` written over it from `start`, as far as it reaches.
pub(crate) fn update<'a, T>(text: &'a [T], start: i64, new: &'a [T]) -> [&'a [T]; 3] {
    match substring(text, start, new.len() as i64).len() {
        0 => [text, &[], &[]],
        length => splice(text, start as usize, length, &new[..length]),
    }
}

pub(crate) fn replace_all<T: Eq + Clone>(text: &[T], pattern: &[T], replacement: &[T]) -> Vec<T> {
    let (mut result, mut done) = (Vec::new(), 0);
    while let Some(at) = find(text, pattern, done).filter(|_| !pattern.is_empty()) {
        result.extend(text[done..at].iter().chain(replacement).cloned());
        done = at + pattern.len();
    }
    result.extend_from_slice(&text[done..]);
    result
}

/// `text` with `new` in place of each leftmost, shortest word of `words` that is not empty.
fn replace_words(mut text: &[u32], words: &Value, new: &[u32]) -> Option<Vec<u32>> {
    let mut result = Vec::new();
    while let Some(found) = language::first_match(words, text, 1)? {
        result.extend(text[..found.start].iter().chain(new));
        text = &text[found.end..];
    }
    result.extend(text);
    Some(result)
}

/// `text` with `change` made to its ASCII characters, which are all that have a case.
fn with_case(text: &[u32], change: fn(&u8) -> u8) -> Value {
    Value::String(
        text.iter().map(|&code| u8::try_from(code).map_or(code, |byte| change(&byte).into())).collect(),
    )
}

fn digit(code: u32) -> Option<char> {
    char::from_u32(code).filter(char::is_ascii_digit)
}

/// A longer string is not worked out. A few dozen doublings would fill any memory.
const LONGEST: usize = 1 << 22;

/// An index past 64 bits is out of range just as the nearest word is.
pub(crate) fn saturated(index: &Number) -> i64 {
    index.to_i64().unwrap_or(if index.is_negative() { i64::MIN } else { i64::MAX })
}

pub(crate) fn apply<'a>(op: StrOp, args: impl Iterator<Item = &'a Value> + Clone) -> Option<Value> {
    let arg = |position: usize| args.clone().nth(position);
    let text = |position| arg(position)?.as_string();
    let index = |position| arg(position)?.as_number().map(saturated);
    let string = |codes: &[u32]| Value::String(codes.into());
    let joined = |parts: &[&[u32]]| {
        (parts.iter().map(|part| part.len()).sum::<usize>() <= LONGEST).then(|| string(&parts.concat()))
    };
    let chain = |ordered: fn(&Value, &Value) -> bool| {
        args.clone().all(Value::is_specified).then(|| args.clone().is_sorted_by(|a, b| ordered(a, b)))
    };
    Some(match op {
        StrOp::Concat => joined(&args.clone().map(Value::as_string).collect::<Option<Vec<_>>>()?)?,
        StrOp::Len => (text(0)?.len() as i64).into(),
        StrOp::Lt => chain(Value::lt)?.into(),
        StrOp::Le => chain(Value::le)?.into(),
        StrOp::At => string(substring(text(0)?, index(1)?, 1)),
        StrOp::Substr => string(substring(text(0)?, index(1)?, index(2)?)),
        StrOp::IndexOf => index_of(text(0)?, text(1)?, index(2)?).into(),
        StrOp::PrefixOf => text(1)?.starts_with(text(0)?).into(),
        StrOp::SuffixOf => text(1)?.ends_with(text(0)?).into(),
        StrOp::Contains => find(text(0)?, text(1)?, 0).is_some().into(),
        StrOp::Replace => {
            let (text, old, new) = (text(0)?, text(1)?, text(2)?);
            match find(text, old, 0) {
                Some(at) => joined(&splice(text, at, old.len(), new))?,
                None => arg(0)?.clone(),
            }
        }
        StrOp::ReplaceAll | StrOp::ReplaceReAll
            if text(0)?.len().saturating_mul(text(2)?.len()) > LONGEST =>
        {
            return None;
        }
        StrOp::ReplaceAll => string(&replace_all(text(0)?, text(1)?, text(2)?)),
        StrOp::ReplaceRe => match language::first_match(arg(1)?, text(0)?, 0)? {
            Some(found) => joined(&splice(text(0)?, found.start, found.len(), text(2)?))?,
            None => arg(0)?.clone(),
        },
        StrOp::ReplaceReAll => string(&replace_words(text(0)?, arg(1)?, text(2)?)?),
        StrOp::ToUpper => with_case(text(0)?, u8::to_ascii_uppercase),
        StrOp::ToLower => with_case(text(0)?, u8::to_ascii_lowercase),
        StrOp::Rev => Value::String(text(0)?.iter().rev().copied().collect()),
        StrOp::Update => joined(&update(text(0)?, index(1)?, text(2)?))?,
        StrOp::IsDigit => matches!(text(0)?, &[code] if digit(code).is_some()).into(),
        StrOp::ToCode => (if let &[code] = text(0)? { code.into() } else { -1i64 }).into(),
        StrOp::FromCode => string(u32::try_from(index(0)?).ok().filter(|&code| code <= MAX_CODE).as_slice()),
        StrOp::ToInt => {
            let digits: Option<String> = text(0)?.iter().map(|&code| digit(code)).collect();
            digits.and_then(|digits| digits.parse().ok()).unwrap_or(-Number::ONE).into()
        }
        StrOp::FromInt => match arg(0)?.as_number()? {
            number if number.is_negative() => "".into(),
            number => number.to_string().as_str().into(),
        },
    })
}
