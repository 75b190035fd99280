//! A conditional for a grammar that has none, synthesised from the rules that it does have. With
//! shifts, for one, `c + ((b - c) << (a & 8))` chooses by the sign of a 4-bit `a`.

use alchemist_term::{BitVec, BvRelation, Number, Op, Sort, Term};
use itertools::Itertools;

use super::bank::{Bank, Growth};
use super::cells::Cells;
use super::deduce::{Deducer, Goal, all_bits};
use super::kernel::Kernel;
use super::rules::{Rules, START};
use super::tree::Inputs;
use crate::random::Points;
use crate::workspace::Workspace;

const SAMPLE: usize = 24;
const ROWS: usize = 512;
const MOST_SYMBOLS: usize = 24;

/// `written`, over `holes` that may be any bodies, is the second where `test` holds of the first,
/// and else the third.
pub(super) struct Emulation {
    pub holes: [Term; 3],
    pub test: Term,
    pub written: Term,
}

/// A choice by sign, if about `effort` nanoseconds can find one.
pub(super) fn emulate(
    work: &mut Workspace,
    rules: &Rules,
    cells: &mut Cells,
    effort: usize,
) -> Option<Emulation> {
    let (pool, sort) = (&mut work.problem.pool, rules.symbols[START].sort);
    let (below, zero) = match sort {
        Sort::BitVec(width) => (Op::BvCompare(BvRelation::Slt), BitVec::from_word(width, 0).into()),
        Sort::Int | Sort::Real => (Op::Lt, Number::ZERO.into()),
        _ => return None,
    };
    let (holes, zero) = (["a", "b", "c"].map(|name| pool.variable(name, sort)), pool.constant(zero, sort));
    let test = pool.app(below, &[holes[0], zero]);
    let meaning = pool.app(Op::Ite, &[test, holes[1], holes[2]]);
    let mut grammar = rules.grammar.clone();
    grammar.symbols[START].rules.splice(..0, holes);
    let rules = Rules::compile(pool, cells, grammar, holes.to_vec(), meaning);

    let points = Points::new(pool, &holes, &[]);
    let points = (0..ROWS).map(|_| points.draw(&mut work.rng)).collect_vec();
    let column = |hole: usize| points.iter().map(|point| cells.encode(&point[hole], sort)).collect();
    let inputs = Inputs { rows: ROWS, columns: (0..holes.len()).map(column).collect() };
    let kernel = Kernel::new(pool, cells, &holes, meaning)?;
    let outputs = kernel
        .run(cells, &mut Vec::new(), ROWS, |hole, out| out.copy_from_slice(&inputs.columns[hole]))
        .to_vec();

    let (mut sample, end) = ((0..SAMPLE).collect_vec(), cells.work + effort);
    while cells.work < end {
        let (mut bank, until) = (Bank::new(&rules, inputs.select(&sample)), cells.work + effort / 8);
        while cells.work < until && bank.grow(&rules, cells, until) == Growth::Level {}
        let goal = Goal::new(sample.iter().map(|&row| (outputs[row], all_bits(sort))));
        let tree =
            Deducer::new(&rules, &bank, cells, &work.budget).find(START, &goal, MOST_SYMBOLS, effort / 4)?;
        match tree
            .values(&rules, cells, &inputs)
            .iter()
            .zip(&outputs)
            .position(|(found, wanted)| found != wanted)
        {
            Some(row) => sample.push(row),
            None => return Some(Emulation { holes, test, written: tree.term(&rules, cells, pool) }),
        }
    }
    None
}
