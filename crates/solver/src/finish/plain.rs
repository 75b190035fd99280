//! The plainest operators, for a body that no grammar binds. The readers of some clients know no others.

use alchemist_term::{BitVec, BvOp, BvRelation, Number, Op, Pool, Sort, Term};
use itertools::Itertools;

/// Each pair of operands takes an equation, so a longer `distinct` stays.
const MOST_DISTINCT: usize = 8;

/// `body` without the abbreviations that some client cannot read. It brings in none of the `hidden` operators.
pub(super) fn plain(pool: &mut Pool, body: Term, hidden: &[Op]) -> Term {
    pool.rewrite(body, |pool, term, args| {
        let term = pool.with_args(term, args);
        let Some(plainer) = spelt_out(pool, term, args) else { return term };
        let own = pool.walk(&[plainer], |part| !args.contains(&part));
        if own.into_iter().any(|part| hidden.contains(&pool.op(part))) { term } else { plainer }
    })
}

fn spelt_out(pool: &mut Pool, term: Term, args: &[Term]) -> Option<Term> {
    let op = pool.op(term);
    Some(match (op, args) {
        // What4 reads a minus sign before a numeral, and otherwise wants two operands.
        (Op::Sub, &[operand]) if pool.literal(term).is_none() => {
            let zero = pool.number(Number::ZERO, pool.sort(term));
            pool.app(Op::Sub, &[zero, operand])
        }
        // UCLID5 cannot read `bvsge`, and takes `bvslt` for the unsigned order.
        (Op::BvCompare(BvRelation::Sge), &[a, b]) => pool.app(Op::BvCompare(BvRelation::Sle), &[b, a]),
        (Op::BvCompare(BvRelation::Slt), &[a, b]) => pool.app(Op::BvCompare(BvRelation::Sgt), &[b, a]),
        (Op::Distinct, _) | (Op::Xor, [_, _]) if args.len() <= MOST_DISTINCT => {
            let equations = args.iter().tuple_combinations().map(|(&a, &b)| pool.app(Op::Eq, &[a, b]));
            let differences = equations.collect_vec().into_iter().map(|it| pool.not(it)).collect_vec();
            pool.and(differences)
        }
        (Op::Eq | Op::Le | Op::Lt | Op::Ge | Op::Gt, [_, _, _, ..]) => {
            let links = args.windows(2).map(|pair| pool.app(op, pair)).collect_vec();
            pool.and(links)
        }
        (Op::Bv(BvOp::Nand), _) => complement(pool, BvOp::And, args),
        (Op::Bv(BvOp::Nor), _) => complement(pool, BvOp::Or, args),
        (Op::Bv(BvOp::Xnor), [_, _]) => complement(pool, BvOp::Xor, args),
        (Op::BvComp, _) => {
            let [one, zero] =
                [1, 0].map(|bit| pool.constant(BitVec::from_word(1, bit).into(), Sort::BitVec(1)));
            let test = pool.app(Op::Eq, args);
            pool.app(Op::Ite, &[test, one, zero])
        }
        _ => return None,
    })
}

fn complement(pool: &mut Pool, op: BvOp, args: &[Term]) -> Term {
    let inner = pool.app(Op::Bv(op), args);
    pool.app(Op::BvNot, &[inner])
}
