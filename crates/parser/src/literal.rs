//! Numbers, bit-vectors and strings as they are written.

use std::ops::Range;

use alchemist_term::string::{MAX_CODE, unescape};
use alchemist_term::{BitVec, Number, Op, Sort, Term, Value};
use num_bigint::BigUint;

use crate::elaborate::{Elaborator, Place};
use crate::error::{Error, Result, quote};
use crate::limits::{MAX_NUMERAL_LENGTH, MAX_WIDTH};
use crate::sexp::{Kind, Node};
use crate::weight::BUILT_IN;

fn is_numeral(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The value of a numeral or a decimal. `text` starts with a digit.
fn number(node: Node, text: &str) -> Result<Number> {
    if text.len() > MAX_NUMERAL_LENGTH {
        return Err(Error::limit(node, "this number", MAX_NUMERAL_LENGTH, "digits"));
    }
    if let Ok(word) = text.parse::<i64>() {
        return Ok(word.into());
    }
    let value = text.splitn(2, '.').all(is_numeral).then(|| text.parse().ok()).flatten();
    value.ok_or_else(|| {
        let message = format!("{} is not a number; write one as `12`, `0.5` or `(/ 1 3)`", quote(text));
        Error::mistake(node, message)
    })
}

/// `width`, if a bit-vector may have it.
pub(crate) fn check_width(node: Node, width: usize) -> Result<u32> {
    match u32::try_from(width) {
        Ok(0) => Err(Error::mistake(node, "a bit-vector needs at least one bit")),
        Ok(width @ ..=MAX_WIDTH) => Ok(width),
        _ => Err(Error::limit(node, "the width of this bit-vector", MAX_WIDTH as usize, "bits")),
    }
}

/// The value of `#x1f` or `#b101`.
fn bits(node: Node, text: &str) -> Result<BitVec> {
    let malformed = || {
        Error::mistake(node, format!("{} is not a bit-vector; write one as `#x1f` or `#b101`", quote(text)))
    };
    let (radix, digits) = match text.split_at_checked(2) {
        Some(("#x", digits)) => (16u32, digits),
        Some(("#b", digits)) => (2, digits),
        _ => return Err(malformed()),
    };
    // The conversions below would let a sign or a separator pass.
    if digits.contains('+') || digits.contains('_') {
        return Err(malformed());
    }
    let width = check_width(node, digits.len() * radix.ilog2() as usize)?;
    let narrow = u64::from_str_radix(digits, radix).ok().map(|word| BitVec::from_word(width, word));
    let wide = || BigUint::parse_bytes(digits.as_bytes(), radix).map(|bits| BitVec::new(width, bits));
    narrow.or_else(wide).ok_or_else(malformed)
}

/// Refuses a raw CR LF in a string literal: its author may mean both characters, or only have saved on Windows.
fn check_line_ends(node: Node, text: &str) -> Result<()> {
    let Some(offset) = text.find("\r\n") else { return Ok(()) };
    let start = Range::from(node).start + offset;
    let message = "a CR LF inside a string is ambiguous, as saving on Windows adds the CR; \
                   write `\\u{a}` for a line feed, or `\\u{d}\\u{a}` for both characters";
    Err(Error::mistake(start..start + 2, message))
}

impl Elaborator<'_> {
    /// The term for an atom that is not a symbol.
    pub fn literal(&mut self, node: Node) -> Result<Term> {
        let text = self.tree.text(node);
        self.tree.spend(node, text.len())?;
        match node.kind {
            Kind::Number => self.number(node, text),
            Kind::Bits => Ok(self.vector(bits(node, text)?)),
            Kind::String => {
                check_line_ends(node, text)?;
                let contents = text[1..text.len() - 1].replace("\"\"", "\"");
                self.string(node, unescape(&contents))
            }
            _ => Err(self.tree.expected(node, "a term")),
        }
    }

    /// The term for a symbol that nothing declares: a truth value, or `-5`, which cvc5 reads in any version.
    pub fn symbolic_literal(&mut self, node: Node, name: &str) -> Result<Term> {
        match name.as_bytes() {
            b"true" | b"false" => Ok(self.problem.pool.bool(name == "true")),
            [b'-', b'0'..=b'9', ..] if node.kind == Kind::Symbol => {
                self.tree.spend(node, name.len())?;
                let magnitude = self.number(node, &name[1..])?;
                Ok(self.problem.pool.app(Op::Sub, &[magnitude]))
            }
            _ if self.place == Place::Rule => Err(self.undeclared(node, "non-terminal or symbol", name)),
            _ => Err(self.undeclared(node, "symbol", name)),
        }
    }

    /// The term `(_ bv5 8)` or `(_ char #x41)`.
    #[inline(never)]
    pub fn indexed_literal(&mut self, node: Node, items: &[Node]) -> Result<Term> {
        let tree = self.tree;
        let [head, ref indices @ ..] = *items else { return Err(tree.expected(node, "a term")) };
        let name = tree.name(head)?;
        tree.spend(head, name.len())?;
        match (name.strip_prefix("bv").filter(|digits| is_numeral(digits)), indices) {
            (Some(digits), &[width]) => {
                let (_, value) = number(head, digits)?.to_big().to_integer().into_parts();
                Ok(self.vector(BitVec::new(self.width(width)?, value)))
            }
            (None, &[code]) if name == "char" => {
                let word = bits(code, tree.text(code))?.as_word().and_then(|word| word.try_into().ok());
                self.string(code, vec![word.unwrap_or(u32::MAX)])
            }
            (_, &[function]) if self.problem.scope.weights.contains_key(name) || name == BUILT_IN => {
                self.weight_symbol(node, name, function)
            }
            _ if crate::builtin::unsupported(name).is_some() => Err(self.undeclared(node, "symbol", name)),
            (_, &[function]) if tree.symbol(function).is_some() => {
                let known = self.problem.scope.weights.keys().map(|name| &**name).chain([BUILT_IN]);
                Err(Error::unknown(head, "weight", name, known))
            }
            _ => Err(tree.expected(node, "a constant such as `(_ bv5 8)`, or a function with its arguments")),
        }
    }

    /// The value of what must be a numeral.
    pub fn natural(&self, node: Node) -> Result<Number> {
        let text = self.tree.text(node);
        if is_numeral(text) { number(node, text) } else { Err(self.tree.expected(node, "a numeral")) }
    }

    /// The value of an operator's index.
    pub fn index(&self, node: Node) -> Result<u32> {
        let index = self.natural(node)?.to_i64().and_then(|index| index.try_into().ok());
        index.ok_or_else(|| Error::limit(node, "this index", u32::BITS as usize, "bits"))
    }

    /// The value of a numeral that gives a bit-vector's width.
    pub fn width(&self, node: Node) -> Result<u32> {
        let width = self.natural(node)?.to_i64().and_then(|width| width.try_into().ok());
        check_width(node, width.unwrap_or(usize::MAX))
    }

    fn number(&mut self, node: Node, text: &str) -> Result<Term> {
        let logic = self.problem.logic;
        let is_real = text.contains('.') || logic.reals && !logic.integers;
        Ok(self.problem.pool.number(number(node, text)?, if is_real { Sort::Real } else { Sort::Int }))
    }

    fn vector(&mut self, bits: BitVec) -> Term {
        let sort = Sort::BitVec(bits.width());
        self.problem.pool.constant(bits.into(), sort)
    }

    fn string(&mut self, node: Node, codes: Vec<u32>) -> Result<Term> {
        if codes.iter().any(|&code| code > MAX_CODE) {
            return Err(Error::mistake(node, format!("a string holds no character above U+{MAX_CODE:X}")));
        }
        Ok(self.problem.pool.constant(Value::String(codes.into()), Sort::String))
    }
}
