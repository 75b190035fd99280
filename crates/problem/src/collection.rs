//! What a default grammar offers for sequences and sets.

use alchemist_term::{ElementId, Op, Pool, SeqOp, SetOp, Sort};

/// The usual operators on sequences, each with the sorts of its arguments.
pub(crate) fn sequence_operators(pool: &Pool, id: ElementId) -> Vec<(Op, Vec<Sort>)> {
    let sequence = Sort::Seq(id);
    let shapes = [
        (SeqOp::Empty(id), vec![]),
        (SeqOp::Unit, vec![pool.element(id)]),
        (SeqOp::Len, vec![sequence]),
        (SeqOp::Rev, vec![sequence]),
        (SeqOp::Concat, vec![sequence; 2]),
        (SeqOp::Contains, vec![sequence; 2]),
        (SeqOp::Nth, vec![sequence, Sort::Int]),
        (SeqOp::Extract, vec![sequence, Sort::Int, Sort::Int]),
    ];
    shapes.map(|(op, sorts)| (Op::Seq(op), sorts)).into()
}

/// The same for sets.
pub(crate) fn set_operators(pool: &Pool, id: ElementId) -> Vec<(Op, Vec<Sort>)> {
    let (set, element) = (Sort::Set(id), pool.element(id));
    let shapes = [
        (SetOp::Empty(id), vec![]),
        (SetOp::Singleton, vec![element]),
        (SetOp::Card, vec![set]),
        (SetOp::Union, vec![set; 2]),
        (SetOp::Inter, vec![set; 2]),
        (SetOp::Minus, vec![set; 2]),
        (SetOp::Subset, vec![set; 2]),
        (SetOp::Member, vec![element, set]),
    ];
    shapes.map(|(op, sorts)| (Op::Set(op), sorts)).into()
}
