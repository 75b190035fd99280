//! Valuations to try before Z3 is asked for one.

use alchemist_term::{BitVec, Op, Pool, Program, Sort, Term, Value};
use itertools::Itertools;

use crate::random::Points;
use crate::spec::Valuation;
use crate::workspace::Workspace;

/// Up to this many bits of variables, every valuation is taken.
const MOST_BITS: u32 = 10;
const DRAWS: usize = 192;

/// The bits in a value of `sort`, if its values are finitely many.
pub(super) fn bits(sort: Sort) -> Option<u32> {
    match sort {
        Sort::Bool => Some(1),
        Sort::BitVec(width) => Some(width),
        _ => None,
    }
}

pub(super) fn valuations(work: &mut Workspace) -> Vec<Valuation> {
    let (pool, spec, rng) = (&work.problem.pool, &work.spec, &mut work.rng);
    let sorts = spec.variables.iter().map(|&variable| pool.sort(variable)).collect_vec();
    let total = sorts.iter().try_fold(0u32, |total, &sort| total.checked_add(bits(sort)?));
    if let Some(total) = total.filter(|&total| total <= MOST_BITS) {
        let mut all = (0..1 << total).map(|code| unpack(code, &sorts)).collect_vec();
        rng.shuffle(&mut all);
        return all;
    }
    let points = Points::new(pool, &spec.variables, &[spec.formula]).with_tokens();
    // Chance seldom meets a premise such as `next = x + 1`, so some draws are made to.
    let steering = spec.conjuncts.iter().map(|&conjunct| equations(pool, &spec.variables, conjunct));
    let compile = |(positions, sides): (Vec<usize>, Vec<Term>)| {
        (positions, Program::new(pool, &spec.variables, &sides))
    };
    let mut steering = steering.filter(|(positions, _)| !positions.is_empty()).map(compile).collect_vec();
    let turns = steering.len() + 1;
    let draw = |turn: usize| {
        let mut valuation = points.draw(rng);
        if let Some((positions, program)) = steering.get_mut(turn % turns) {
            // The second pass serves equations that read each other.
            for _ in 0..2 {
                program.run(valuation.iter().cloned());
                for (&position, value) in positions.iter().zip(program.outputs()) {
                    if value.is_specified() && (turn < turns || rng.u8(..3) > 0) {
                        valuation[position] = value.clone();
                    }
                }
            }
        }
        valuation
    };
    (0..DRAWS.max(turns)).map(draw).unique().collect()
}

/// Valuations that differ from `valuation` in one place, and so are likely to meet the same premises.
pub(super) fn neighbours(work: &mut Workspace, valuation: &Valuation) -> Vec<Valuation> {
    let (pool, variables, rng) = (&work.problem.pool, &work.spec.variables, &mut work.rng);
    let points = Points::new(pool, variables, &[work.spec.formula]).with_tokens();
    let neighbour = |_| {
        let (mut neighbour, at, other) =
            (valuation.clone(), rng.usize(..variables.len()), rng.usize(..variables.len()));
        if at != other && pool.sort(variables[at]) == pool.sort(variables[other]) && rng.bool() {
            neighbour.swap(at, other);
        } else {
            neighbour[at] = points.draw(rng).swap_remove(at);
        }
        neighbour
    };
    (0..(8 * variables.len()).min(DRAWS)).map(neighbour).collect()
}

fn unpack(mut code: u64, sorts: &[Sort]) -> Valuation {
    let value = |&sort: &Sort| {
        let value: Value = match sort {
            Sort::BitVec(width) => BitVec::from_word(width, code).into(),
            _ => (code & 1 == 1).into(),
        };
        code >>= bits(sort).unwrap_or(0);
        value
    };
    sorts.iter().map(value).collect()
}

/// The variables that `conjunct` compares for equality, by position, and what with.
fn equations(pool: &Pool, variables: &[Term], conjunct: Term) -> (Vec<usize>, Vec<Term>) {
    let equation = |term| {
        let (Op::Eq, &[left, right]) = (pool.op(term), pool.args(term)) else { return None };
        let position = |side| variables.iter().position(|&variable| variable == side);
        let (position, other) = position(left).zip(Some(right)).or(position(right).zip(Some(left)))?;
        (!matches!(pool.op(other), Op::Call(_))).then_some((position, other))
    };
    pool.subterms(&[conjunct]).into_iter().filter_map(equation).unzip()
}
