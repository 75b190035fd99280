//! A conditional for a grammar that has none, synthesised from the rules that it does have. With
//! shifts, for one, `b << (!a & 8) | c << (a & 8)` chooses by the sign of a 4-bit `a`.

use alchemist_term::{BitVec, BvOp, BvRelation, Op, Sort, Term};
use itertools::Itertools;

use super::bank::{Bank, Growth};
use super::cells::Cells;
use super::deduce::{Deducer, Goal, all_bits};
use super::index::hash;
use super::kernel::Kernel;
use super::rules::{Rules, START, Scope};
use super::tree::Inputs;
use crate::context::Context;
use crate::sample::Sampler;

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

/// A choice by sign, if about `effort` nanoseconds can find one. It is the sum of two gates, each of
/// which gives its branch or 0 and prints it once, so that nested choices do not grow exponentially.
pub(super) fn emulate(
    cx: &mut Context,
    rules: &Rules,
    cells: &mut Cells,
    effort: usize,
) -> Option<Emulation> {
    let (pool, sort) = (&mut cx.pool, rules.symbols[START].sort);
    let holes @ [tested, then, otherwise] = ["a", "b", "c"].map(|name| pool.variable(name, sort));
    let (below, zero, complement) = match sort {
        Sort::BitVec(width) => {
            let zero = pool.constant(BitVec::from_word(width, 0).into(), sort);
            (Op::BvCompare(BvRelation::Slt), zero, pool.app(Op::BvNot, &[tested]))
        }
        Sort::Int => {
            let minus_one = pool.int(-1);
            (Op::Lt, pool.int(0), pool.app(Op::Sub, &[minus_one, tested]))
        }
        _ => return None,
    };
    let joins = [Op::Add, Op::Bv(BvOp::Or), Op::Bv(BvOp::Xor), Op::Bv(BvOp::Add), Op::Sub, Op::Bv(BvOp::Sub)];
    let (op, join) =
        joins.into_iter().find_map(|op| Some((op, &rules.rules[rules.closed_under(START, op, 2)?])))?;
    let (test, addend) = (pool.app(below, &[tested, zero]), pool.app(op, &[zero, otherwise]));
    let gates = [[test, then, zero], [test, zero, then]].map(|cases| pool.app(Op::Ite, &cases));
    let (side, gate) = gates.into_iter().enumerate().find_map(|(side, meaning)| {
        let gate = synthesise(cx, rules, cells, &[tested, then], meaning, effort / 2)?;
        (cx.pool.occurrences(gate).get(&then) == Some(&1)).then_some((side, gate))
    })?;
    let mut signs = [tested, synthesise(cx, rules, cells, &[tested], complement, effort / 16)?];
    signs.rotate_left(side);
    let branches = [then, synthesise(cx, rules, cells, &[otherwise], addend, effort / 16)?];
    let pool = &mut cx.pool;
    let gates = [0, 1].map(|side| pool.substitute(gate, [(tested, signs[side]), (then, branches[side])]));
    Some(Emulation {
        holes,
        test,
        written: pool.substitute(join.written, join.variables.iter().copied().zip(gates)),
    })
}

/// A term over `holes` and the rules that agrees with `meaning` on many points.
fn synthesise(
    cx: &mut Context,
    rules: &Rules,
    cells: &mut Cells,
    holes: &[Term],
    meaning: Term,
    effort: usize,
) -> Option<Term> {
    let (pool, sort) = (&mut cx.pool, rules.symbols[START].sort);
    let mut grammar = rules.grammar.clone();
    grammar.symbols[START].rules.splice(..0, holes.iter().copied());
    let rules = Rules::compile(
        pool,
        cells,
        grammar,
        Scope { params: holes.to_vec(), definitions: rules.scope.definitions.clone() },
        meaning,
    );

    let points = Sampler::new(pool, holes, &[]);
    let points = (0..ROWS).map(|_| points.draw(&mut cx.rng)).collect_vec();
    let column = |hole: usize| points.iter().map(|point| cells.encode(&point[hole], sort)).collect();
    let inputs = Inputs { rows: ROWS, columns: (0..holes.len()).map(column).collect() };
    let kernel = Kernel::new(pool, cells, holes, meaning)?;
    let outputs = kernel
        .run(cells, &mut Vec::new(), ROWS, |hole, out| out.copy_from_slice(&inputs.columns[hole]))
        .to_vec();

    let (mut sample, end) = ((0..SAMPLE).collect_vec(), cells.work + effort);
    while cells.work < end {
        let (mut bank, until) = (Bank::new(&rules, inputs.select(&sample)), cells.work + effort / 8);
        let goal = Goal::new(sample.iter().map(|&row| (outputs[row], all_bits(sort))));
        let wanted = hash(sample.iter().map(|&row| outputs[row]));
        while bank.shelves[START].index.get(wanted).is_none()
            && cells.work < until
            && bank.grow(&rules, cells, until) == Growth::Level
        {}
        let tree = Deducer::new(&rules, &bank, cells).find(START, &goal, MOST_SYMBOLS, effort / 4)?;
        match tree
            .values(&rules, cells, &inputs)
            .iter()
            .zip(&outputs)
            .position(|(found, wanted)| found != wanted)
        {
            Some(row) => sample.push(row),
            None => return Some(tree.term(&rules, cells, pool)),
        }
    }
    None
}
