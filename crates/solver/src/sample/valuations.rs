//! Valuations to try before Z3 is asked for one.

use alchemist_problem::{Spec, Valuation};
use alchemist_term::{BitVec, Op, Pool, Program, Sort, Term, Value};
use fastrand::Rng;
use itertools::Itertools;

use super::Sampler;

/// Up to this many bits of variables, taking every valuation costs little more than drawing some.
const MOST_BITS: u32 = 10;
/// So many valuations refute most wrong terms, and take less time than one question to Z3.
const DRAWS: usize = 192;
const NEIGHBOURS_A_VARIABLE: usize = 8;

/// The bits in a value of `sort`, if its values are finitely many.
pub(crate) fn bits(sort: Sort) -> Option<u32> {
    match sort {
        Sort::Bool => Some(1),
        Sort::BitVec(width) => Some(width),
        _ => None,
    }
}

/// All valuations if they are few, and else random ones, which may have tokens.
pub(crate) fn tests(pool: &mut Pool, spec: &Spec, rng: &mut Rng) -> Vec<Valuation> {
    let sorts = spec.variables.iter().map(|&variable| pool.sort(variable)).collect_vec();
    if let Some(total @ ..=MOST_BITS) =
        sorts.iter().try_fold(0u32, |total, &sort| total.checked_add(bits(sort)?))
    {
        let mut all = (0..1 << total).map(|code| unpack(code, &sorts)).collect_vec();
        rng.shuffle(&mut all);
        return all;
    }
    let sampler = Sampler::new(pool, &spec.variables, &[spec.formula]).with_tokens();
    // Chance seldom meets a premise such as `next = x + 1`, so some draws are made to.
    let mut premises =
        spec.conjuncts.iter().filter_map(|&conjunct| Equations::of(pool, spec, conjunct)).collect_vec();
    let turns = premises.len() + 1;
    let draw = |turn: usize| {
        let mut valuation = sampler.draw(rng);
        if let Some(equations) = premises.get_mut(turn % turns) {
            // A conjunct's first draw meets all of its equations, and later ones two in three.
            equations.meet(&mut valuation, || turn < turns || rng.u8(..3) > 0);
        }
        valuation.into()
    };
    (0..DRAWS.max(turns)).map(draw).unique().collect()
}

/// Valuations that differ from `valuation` in one place, and so are likely to meet the same premises.
pub(crate) fn neighbours(pool: &Pool, spec: &Spec, rng: &mut Rng, valuation: &[Value]) -> Vec<Valuation> {
    let variables = &spec.variables;
    let sampler = Sampler::new(pool, variables, &[spec.formula]).with_tokens();
    let neighbour = |_| {
        let mut neighbour = valuation.to_vec();
        let [at, other] = [(); 2].map(|()| rng.usize(..variables.len()));
        if at != other && pool.sort(variables[at]) == pool.sort(variables[other]) && rng.bool() {
            neighbour.swap(at, other);
        } else {
            neighbour[at] = sampler.draw(rng).swap_remove(at);
        }
        neighbour.into()
    };
    (0..DRAWS.min(NEIGHBOURS_A_VARIABLE * variables.len())).map(neighbour).collect()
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

/// The equations of one conjunct, solved for some variables.
struct Equations {
    positions: Vec<usize>,
    sides: Program,
}

impl Equations {
    fn of(pool: &mut Pool, spec: &Spec, conjunct: Term) -> Option<Equations> {
        let calling = pool.containing(&[conjunct], |term| matches!(pool.op(term), Op::Call(_)));
        let mut positions = Vec::new();
        let mut sides = Vec::new();
        for term in pool.subterms(&[conjunct]) {
            if pool.op(term) == Op::Eq
                && !calling.contains(&term)
                && let Some((variable, side)) = pool.isolate(term, |part| spec.variables.contains(&part))
            {
                positions.extend(spec.variables.iter().position(|&other| other == variable));
                sides.push(side);
            }
        }
        (!sides.is_empty())
            .then(|| Equations { positions, sides: Program::new(pool, &spec.variables, &sides) })
    }

    /// Changes `valuation` to meet each equation that `is_chosen`.
    fn meet(&mut self, valuation: &mut [Value], mut is_chosen: impl FnMut() -> bool) {
        // The second pass serves equations that read each other.
        for _ in 0..2 {
            self.sides.run(valuation.iter().cloned());
            for (&position, value) in self.positions.iter().zip(self.sides.outputs()) {
                if value.is_specified() && is_chosen() {
                    valuation[position] = value.clone();
                }
            }
        }
    }
}
