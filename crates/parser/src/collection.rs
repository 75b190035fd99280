//! Sequences and sets, where they are not plain operators: their empty values, and the sorts of their numerals.

use alchemist_term::{Op, Pool, SeqOp, SetOp, Sort, StrOp, Term};

use crate::elaborate::{Elaborator, Place};
use crate::error::Result;
use crate::sexp::Node;

/// The names that stand in `(as NAME SORT)`. The last is cvc4's.
const EMPTY: [&str; 3] = ["seq.empty", "set.empty", "emptyset"];

/// The sort of the elements of the set that `args` end with.
pub(crate) fn member_sort(pool: &Pool, args: &[Term]) -> Option<Sort> {
    if let Sort::Set(id) = pool.sort(*args.last()?) { Some(pool.element(id)) } else { None }
}

/// `op` as its namesake on the other kind, if it is one on strings and `first` is a sequence, or the other way
/// round. To cvc5 the two are one operator.
pub(crate) fn overloaded(op: Op, first: Sort) -> Option<Op> {
    let (own, other) = match (op, first) {
        (Op::Str(_), Sort::Seq(_)) => ("str.", "seq."),
        (Op::Seq(SeqOp::Extract), Sort::String) => return Some(Op::Str(StrOp::Substr)),
        (Op::Seq(_), Sort::String) => ("seq.", "str."),
        _ => return None,
    };
    Op::from_name(&op.name()?.replace("substr", "extract").replace(own, other))
}

impl Elaborator<'_> {
    /// Whether `node` names an empty collection, and nothing of the script's.
    pub fn is_empty_collection(&self, node: Node) -> bool {
        self.tree.symbol(node).is_some_and(|name| EMPTY.contains(&name) && self.lookup(name).is_none())
    }

    /// The term `(as name sort)`.
    #[inline(never)]
    pub fn empty_collection(&mut self, name: Node, sort_node: Node) -> Result<Term> {
        let (name, sort) = (self.tree.name(name)?, self.sort(sort_node)?);
        let op = match (name == "seq.empty", sort) {
            (true, Sort::Seq(id)) => Op::Seq(SeqOp::Empty(id)),
            (false, Sort::Set(id)) => Op::Set(SetOp::Empty(id)),
            (true, _) => return Err(self.tree.expected(sort_node, "a sort of sequences")),
            (false, _) => return Err(self.tree.expected(sort_node, "a sort of sets")),
        };
        let pool = &mut self.problem.pool;
        let empty = pool.app(op, &[]);
        if name != "emptyset" || self.place == Place::Script {
            return Ok(empty);
        }
        let text = format!("(as emptyset {})", pool.show_sort(sort));
        Ok(pool.respelt(empty, &text))
    }
}
