//! What SMT-LIB 2.7 adds to bit-vectors: the tests for overflow, and `sbv_to_int`. Each is a macro over the rest.

use alchemist_term::{Args, BitVec, BvOp, BvRelation, Op, Pool, Sort, Term};

use crate::elaborate::Elaborator;
use crate::error::{Error, Result, quote};
use crate::sexp::Node;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Overflow {
    Negation,
    UnsignedSum,
    SignedSum,
    UnsignedDifference,
    SignedDifference,
    UnsignedProduct,
    SignedProduct,
    SignedQuotient,
    SignedValue,
}

pub(crate) const NAMED: [(Overflow, &str); 9] = [
    (Overflow::Negation, "bvnego"),
    (Overflow::UnsignedSum, "bvuaddo"),
    (Overflow::SignedSum, "bvsaddo"),
    (Overflow::UnsignedDifference, "bvusubo"),
    (Overflow::SignedDifference, "bvssubo"),
    (Overflow::UnsignedProduct, "bvumulo"),
    (Overflow::SignedProduct, "bvsmulo"),
    (Overflow::SignedQuotient, "bvsdivo"),
    (Overflow::SignedValue, "sbv_to_int"),
];

impl Overflow {
    pub fn from_name(name: &str) -> Option<Overflow> {
        NAMED.iter().find(|named| named.1 == name).map(|named| named.0)
    }

    fn arity(self) -> usize {
        if matches!(self, Overflow::Negation | Overflow::SignedValue) { 1 } else { 2 }
    }

    /// Its meaning on vectors of `width` bits. One that takes a single operand reads `x`.
    fn meaning(self, pool: &mut Pool, width: u32, x: Term, y: Term) -> Term {
        let sort = Sort::BitVec(width);
        let word = |word| BitVec::from_word(width, word);
        let least = word(1).combine(BvOp::Shl, &word((width - 1).into()));
        let [zero, ones, least] =
            [word(0), word(0).complement(), least].map(|it| pool.constant(it.into(), sort));
        let is_negative = |pool: &mut Pool, term| pool.app(Op::BvCompare(BvRelation::Slt), &[term, zero]);
        match self {
            Overflow::Negation => pool.app(Op::Eq, &[x, least]),
            Overflow::UnsignedSum => {
                let sum = pool.app(Op::Bv(BvOp::Add), &[x, y]);
                pool.app(Op::BvCompare(BvRelation::Ult), &[sum, x])
            }
            Overflow::UnsignedDifference => pool.app(Op::BvCompare(BvRelation::Ult), &[x, y]),
            // The result has lost the sign of `x`, although `y` pulls the same way.
            Overflow::SignedSum | Overflow::SignedDifference => {
                let (op, same_way) = match self {
                    Overflow::SignedSum => (BvOp::Add, BvOp::Xnor),
                    _ => (BvOp::Sub, BvOp::Xor),
                };
                let result = pool.app(Op::Bv(op), &[x, y]);
                let signs = [pool.app(Op::Bv(BvOp::Xor), &[x, result]), pool.app(Op::Bv(same_way), &[x, y])];
                let both = pool.app(Op::Bv(BvOp::And), &signs);
                is_negative(pool, both)
            }
            // The product in twice the width is not the extension of its lower half.
            Overflow::UnsignedProduct | Overflow::SignedProduct => {
                let extend = if self == Overflow::SignedProduct { Op::SignExtend } else { Op::ZeroExtend };
                let factors = [x, y].map(|factor| pool.app(extend(width), &[factor]));
                let whole = pool.app(Op::Bv(BvOp::Mul), &factors);
                let half = pool.app(Op::Extract(width - 1, 0), &[whole]);
                let extended = pool.app(extend(width), &[half]);
                pool.app(Op::Distinct, &[whole, extended])
            }
            Overflow::SignedQuotient => {
                let cases = [pool.app(Op::Eq, &[x, least]), pool.app(Op::Eq, &[y, ones])];
                pool.and(cases)
            }
            Overflow::SignedValue => {
                let magnitude = pool.app(Op::BvNeg, &[x]);
                let [magnitude, unsigned] = [magnitude, x].map(|bits| pool.app(Op::BvToNat, &[bits]));
                let cases = [is_negative(pool, x), pool.app(Op::Sub, &[magnitude]), unsigned];
                pool.app(Op::Ite, &cases)
            }
        }
    }
}

impl Elaborator<'_> {
    /// `op` on `args`. They were read from `head` and `operands`.
    #[inline(never)]
    pub fn overflow(&mut self, head: Node, op: Overflow, operands: &[Node], mut args: Args) -> Result<Term> {
        let name = self.tree.name(head)?;
        let Some(Sort::BitVec(width)) = args.first().map(|&first| self.problem.pool.sort(first)) else {
            let node = operands.first().copied().unwrap_or(head);
            return Err(Error::mistake(
                node,
                format!("argument 1 of {}: expected a bit-vector", quote(name)),
            ));
        };
        self.expect_arguments(head, operands, &mut args, &vec![Sort::BitVec(width); op.arity()])?;
        let meaning =
            |pool: &mut Pool, params: &[Term]| op.meaning(pool, width, params[0], params[op.arity() - 1]);
        Ok(self.problem.pool.derived(name, Op::BvComp, &args, meaning))
    }
}
