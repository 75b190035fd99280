//! A conditional for a grammar that has none, synthesised from the rules that it does have. With
//! shifts, for one, `b << (!a & 8) | c << (a & 8)` chooses by the sign of a 4-bit `a`.

use alchemist_term::{BitVec, BvOp, BvRelation, Op, Sort, Term};
use itertools::Itertools;

use crate::behaviour::{Cells, CompiledGrammar, Kernel, Points, all_bits};
use crate::context::{Context, Work};
use crate::grammar::{START, Scope};
use crate::sample::Sampler;
use crate::strategies::enumerative::bank::{Bank, Growth};
use crate::strategies::enumerative::deduce::{Goal, deduce};
use crate::strategies::enumerative::index::hash;

/// A part is deduced on the first few points, and believed if it is right on all.
const FIRST_POINTS: usize = 24;
const POINTS: usize = 512;
/// Each test of a tree prints a gate twice, so a longer one is of no use.
const MOST_SYMBOLS: usize = 24;
/// The operators that give one operand where the other is 0, or could.
const JOINS: [Op; 6] =
    [Op::Add, Op::Bv(BvOp::Or), Op::Bv(BvOp::Xor), Op::Bv(BvOp::Add), Op::Sub, Op::Bv(BvOp::Sub)];

/// `written`, over `holes` that may be any bodies, is the second where `test` holds of the first,
/// and else the third.
pub(super) struct Branchless {
    pub holes: [Term; 3],
    pub test: Term,
    pub written: Term,
}

/// A choice by sign, if about `effort` can find one. It is the sum of two gates, each of which gives
/// its branch or 0 and prints it once, so that nested choices do not grow exponentially.
pub(super) fn synthesise(
    cx: &mut Context,
    cells: &mut Cells,
    grammar: &CompiledGrammar,
    effort: Work,
) -> Option<Branchless> {
    let pool = &mut cx.pool;
    let sort = grammar.sort();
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
    let (op, join) = JOINS.into_iter().find_map(|op| Some((op, grammar.closed_under(START, op, 2)?)))?;
    let test = pool.app(below, &[tested, zero]);
    let addend = pool.app(op, &[zero, otherwise]);
    let gates = [[test, then, zero], [test, zero, then]].map(|cases| pool.app(Op::Ite, &cases));
    let (side, gate) = gates.into_iter().enumerate().find_map(|(side, meaning)| {
        let gate = express(cx, cells, grammar, &[tested, then], meaning, effort / 2)?;
        (cx.pool.occurrences(gate).get(&then) == Some(&1)).then_some((side, gate))
    })?;
    // These two are far smaller than a gate.
    let mut signs = [tested, express(cx, cells, grammar, &[tested], complement, effort / 16)?];
    let branches = [then, express(cx, cells, grammar, &[otherwise], addend, effort / 16)?];
    signs.rotate_left(side);
    let gates = [0, 1].map(|side| cx.pool.substitute(gate, [(tested, signs[side]), (then, branches[side])]));
    Some(Branchless { holes, test, written: grammar.rules[join].filled(&mut cx.pool, gates) })
}

/// A term over `holes` and the rules of `grammar` that agrees with `meaning` on many points.
fn express(
    cx: &mut Context,
    cells: &mut Cells,
    grammar: &CompiledGrammar,
    holes: &[Term],
    meaning: Term,
    effort: Work,
) -> Option<Term> {
    let mut source = grammar.source.clone();
    source.symbols[START].rules.splice(..0, holes.iter().copied());
    let scope = Scope {
        params: holes.to_vec(),
        definitions: grammar.scope.definitions.clone(),
        scales: Default::default(),
    };
    let grammar = CompiledGrammar::new(&mut cx.pool, cells, source, scope, meaning);

    let sampler = Sampler::new(&cx.pool, holes, &[]);
    let drawn =
        (0..POINTS).map(|_| cells.encode_all(&sampler.draw(&mut cx.rng), &grammar.param_sorts)).collect_vec();
    let points = Points::new(holes.len(), &drawn);
    let outputs =
        Kernel::new(&cx.pool, cells, holes, meaning)?.on_columns(cells, POINTS, |hole| &points.columns[hole]);

    let mut sample = (0..FIRST_POINTS).collect_vec();
    let end = cells.work + effort;
    while cells.work < end {
        let mut bank =
            Bank::new(&grammar, Points::new(holes.len(), sample.iter().map(|&at| &drawn[at])), |_| false);
        let wanted = hash(sample.iter().map(|&at| outputs[at]));
        let until = cells.work + effort / 8;
        while bank.terms[START].index.get(wanted).is_none()
            && cells.work < until
            && bank.grow(&grammar, cells, until) == Growth::Level
        {}
        let goal = Goal::new(sample.iter().map(|&at| (outputs[at], all_bits(grammar.sort()))));
        let found = deduce(&grammar, &bank, cells, (START, &goal), MOST_SYMBOLS, effort / 4)?;
        match grammar
            .values(cells, &found, &points)
            .iter()
            .zip(&outputs)
            .position(|(found, wanted)| found != wanted)
        {
            Some(wrong) => sample.push(wrong),
            None => return Some(grammar.term(&mut cx.pool, &found)),
        }
    }
    None
}
