//! The sorts, constants and indexed operators of floating point, as they are written.

use alchemist_term::{Float, FloatOp, Format, Op, Rounding, Sort, Term, Value};

use crate::elaborate::Elaborator;
use crate::error::{Error, Result, quote};
use crate::sexp::Node;

/// The sorts that are one symbol. Unlike `Int` they may be declared anew, as a script in another logic is free to.
pub(crate) const SORTS: [(&str, Sort); 5] = [
    ("Float16", Sort::Float(Format::HALF)),
    ("Float32", Sort::Float(Format::SINGLE)),
    ("Float64", Sort::Float(Format::DOUBLE)),
    ("Float128", Sort::Float(Format::QUADRUPLE)),
    ("RoundingMode", Sort::Rounding),
];

impl Elaborator<'_> {
    /// The sort that is the symbol `name`.
    pub fn named_float_sort(&mut self, name: &str) -> Option<Sort> {
        let &(name, sort) = SORTS.iter().find(|known| known.0 == name)?;
        if let Sort::Float(format) = sort {
            self.problem.pool.note_format(format, Some(name));
        }
        Some(sort)
    }

    /// Notes that the script gives `name` to a sort of its own.
    pub fn hide_float_sort(&mut self, name: &str) {
        if let Some(&(_, Sort::Float(format))) = SORTS.iter().find(|known| known.0 == name) {
            self.problem.pool.note_format(format, None);
        }
    }

    /// The sort `(_ FloatingPoint indices...)`, which stands at `node`.
    pub fn float_sort(&mut self, node: Node, indices: &[Node]) -> Result<Sort> {
        let format = self.format(node, "FloatingPoint", indices)?;
        self.problem.pool.note_format(format, None);
        Ok(Sort::Float(format))
    }

    /// The format in `(_ name indices...)`, which stands at `node`.
    fn format(&self, node: Node, name: &str, indices: &[Node]) -> Result<Format> {
        let &[exponent, significand] = indices else {
            return Err(self.tree.expected(node, &quote(&format!("(_ {name} EXPONENT SIGNIFICAND)"))));
        };
        let bits = |node, what, most: u32| match self.index(node)? {
            ..2 => Err(Error::mistake(node, format!("{what} needs at least 2 bits"))),
            bits if bits > most => Err(Error::limit(node, what, most as usize, "bits")),
            bits => Ok(bits),
        };
        let exponent = bits(exponent, "a float's exponent", Format::MAX_EXPONENT_BITS)?;
        let significand = bits(significand, "a float's significand", Format::MAX_SIGNIFICAND_BITS)?;
        Ok(Format::new(exponent, significand).expect("its parts are within their limits"))
    }

    /// The operator `(_ name indices...)`, if `name` is that of a conversion.
    pub fn float_conversion(&self, node: Node, name: &str, indices: &[Node]) -> Result<Option<Op>> {
        let width = || match *indices {
            [width] => self.width(width),
            _ => Err(Error::mistake(node, format!("{} takes 1 index", quote(name)))),
        };
        Ok(Some(Op::Float(match name {
            "to_fp" => FloatOp::Convert(self.format(node, name, indices)?),
            "to_fp_unsigned" => FloatOp::FromUnsigned(self.format(node, name, indices)?),
            "fp.to_ubv" => FloatOp::ToUnsigned(width()?),
            "fp.to_sbv" => FloatOp::ToSigned(width()?),
            _ => return Ok(None),
        })))
    }

    /// The term `(_ items...)`, if it is a constant such as `(_ +zero 8 24)`.
    #[inline(never)]
    pub fn special_float(&mut self, node: Node, items: &[Node]) -> Option<Result<Term>> {
        let (&head, indices) = items.split_first()?;
        let name = self.tree.symbol(head).filter(|name| Float::SPECIALS.contains(name))?;
        let format = match self.format(node, name, indices) {
            Ok(format) => format,
            Err(error) => return Some(Err(error)),
        };
        Some(Ok(self.problem.pool.constant(Value::Float(Float::special(name, format)?), Sort::Float(format))))
    }

    /// The rounding mode that has `name`.
    pub fn rounding_mode(&mut self, name: &str) -> Option<Term> {
        Some(self.problem.pool.constant(Value::Rounding(Rounding::from_name(name)?), Sort::Rounding))
    }
}
