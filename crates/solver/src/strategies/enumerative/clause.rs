//! All that a specification says of one call, and the outputs that this allows at a valuation.

use alchemist_term::{Pool, Program, Sort, Term, Value};
use itertools::Itertools;

use super::cells::{Cell, Cells, are_plain, is_specified, word_width};
use super::deduce::all_bits;
use super::kernel::Lane;
use crate::sample::bits;

/// Up to this many bits, every output is tried.
const SET_BITS: u32 = 6;

/// The outputs that are right at one input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Want {
    Exactly(Cell),
    /// Those whose bit is set.
    Among(u64),
    /// The specification has to be asked about each.
    Open,
}

pub(super) struct Clause {
    pub call: Term,
    pub formula: Term,
    pub is_ground: bool,
    /// Gives the call's arguments, then the terms that equations make it equal to.
    terms: Program,
    /// The conjunct that each of those terms comes from.
    owners: Vec<usize>,
    /// Gives the formula and its conjuncts, from the call's value and the variables. A lone
    /// equation needs none.
    holds: Option<Program>,
    sort: Sort,
}

/// The term without `call` that `equation` makes it equal to.
pub(super) fn isolate(pool: &mut Pool, equation: Term, call: Term) -> Option<Term> {
    pool.isolate(equation, |term| term == call).map(|(_, value)| value)
}

impl Clause {
    pub fn new(pool: &mut Pool, variables: &[Term], call: Term, conjuncts: Vec<Term>) -> Clause {
        let formula = pool.and(conjuncts.iter().copied());
        let (mut terms, mut owners, mut holds) = (pool.args(call).to_vec(), Vec::new(), None);
        if let Some(side) = isolate(pool, formula, call) {
            terms.push(side);
        } else {
            let calling = pool.containing(&[formula], |term| term == call);
            for (owner, &conjunct) in conjuncts.iter().enumerate() {
                let subterms = pool.walk(&[conjunct], |term| calling.contains(&term)).into_iter();
                terms.extend(
                    subterms
                        .filter(|term| calling.contains(term))
                        .filter_map(|term| isolate(pool, term, call)),
                );
                owners.resize(terms.len() - pool.args(call).len(), owner);
            }
            holds = Some(Program::new(
                pool,
                &[&[call], variables].concat(),
                &[&[formula], &conjuncts[..]].concat(),
            ));
        }
        let is_ground =
            variables.is_empty() || !pool.subterms(&[formula]).into_iter().any(|term| pool.is_variable(term));
        Clause {
            call,
            formula,
            is_ground,
            terms: Program::new(pool, variables, &terms),
            owners,
            holds,
            sort: pool.sort(call),
        }
    }

    /// Whether nothing is known against `output`.
    pub fn admits(&mut self, cells: &mut Cells, valuation: &[Value], output: &Value) -> bool {
        let Some(holds) = &mut self.holds else {
            self.terms.run(valuation.iter().cloned());
            return self.terms.outputs().last().is_none_or(|side| !side.is_specified() || side == output);
        };
        cells.work += 30 + 20 * holds.cost();
        holds.run([output].into_iter().chain(valuation).cloned()).as_bool() != Some(false)
    }

    /// The call's arguments at `valuation` and its right outputs, unless all are right.
    pub fn at(
        &mut self,
        cells: &mut Cells,
        valuation: &[Value],
        param_sorts: &[Sort],
    ) -> Option<(Lane, Want)> {
        self.terms.run(valuation.iter().cloned());
        cells.work += 200 + 20 * self.terms.cost();
        let mut outputs = self.terms.outputs();
        let encode =
            |(&sort, value): (&Sort, &Value)| value.is_specified().then(|| cells.encode(value, sort));
        let point = param_sorts.iter().zip(&mut outputs).map(encode).collect::<Option<Lane>>()?;
        let is_set = bits(self.sort).is_some_and(|bits| bits <= SET_BITS);
        let Some(holds) = &mut self.holds else {
            let side = cells.encode(outputs.next().filter(|side| side.is_specified())?, self.sort);
            return Some((point, if is_set { Want::Among(1 << side) } else { Want::Exactly(side) }));
        };
        // What holds without a value for the call holds for every value.
        cells.work += 20 * holds.cost();
        if holds.run([Value::Unspecified].iter().chain(valuation).cloned()).as_bool() == Some(true) {
            return None;
        }
        let is_live = |(side, owner): &(&Value, &usize)| {
            side.is_specified() && holds.output(1 + **owner).as_bool() != Some(true)
        };
        let sides: Lane = outputs
            .zip(&self.owners)
            .filter(is_live)
            .map(|(side, _)| cells.encode(side, self.sort))
            .collect();
        if is_set {
            let (ones, sort) = (all_bits(self.sort), self.sort);
            let right = (0..=ones).filter(|&cell| {
                let output = cells.decode(cell, sort);
                self.admits(cells, valuation, &output)
            });
            let set = right.fold(0u64, |set, cell| set | 1 << cell);
            return (Cell::from(set.count_ones()) <= ones).then_some((point, Want::Among(set)));
        }
        Some((point, self.only_output(cells, valuation, &sides).map_or(Want::Open, Want::Exactly)))
    }

    /// One of `sides` counts as determined if it is right and other likely outputs are wrong. A
    /// mistake in that can lose a solution, but not let a wrong one pass.
    fn only_output(&mut self, cells: &mut Cells, valuation: &[Value], sides: &[Cell]) -> Option<Cell> {
        let sort = self.sort;
        let mut admits = |cells: &mut Cells, cell| self.admits(cells, valuation, &cells.decode(cell, sort));
        let only = sides.iter().copied().unique().filter(|&cell| admits(cells, cell)).exactly_one().ok()?;
        let others: Lane = match sort {
            Sort::String => [cells.intern(&[0xFFFD])].into_iter().collect(),
            _ if word_width(sort).is_some() || sort.is_numeric() && are_plain(&[only]) => {
                let near = [1, -1, 0x1234_5677, -0x2345_6789]
                    .map(|step| only.wrapping_add_signed(step) & all_bits(sort));
                near.into_iter().filter(|&cell| word_width(sort).is_some() || are_plain(&[cell])).collect()
            }
            _ => Lane::new(),
        };
        (is_specified(only, sort) && others.into_iter().all(|cell| cell == only || !admits(cells, cell)))
            .then_some(only)
    }
}

impl Want {
    /// Whether `output` is right, if that is known without the specification.
    #[inline]
    pub fn decides(self, output: Cell) -> Option<bool> {
        match self {
            Want::Exactly(cell) => Some(cell == output),
            Want::Among(set) => Some(output < 64 && set >> output & 1 == 1),
            Want::Open => None,
        }
    }

    /// A value and the bits of it that matter, of `ones`, such that any output with those bits is right.
    pub fn bits(self, ones: Cell) -> Option<(Cell, Cell)> {
        let set = match self {
            Want::Exactly(cell) => return Some((cell, ones)),
            Want::Among(set) => set,
            Want::Open => return None,
        };
        let widen = |value: Cell| {
            let (mut members, mut care) = (1u64 << value, ones);
            for bit in (0..ones.count_ones()).map(|position| 1 << position) {
                let flipped = if value & bit == 0 { members << bit } else { members >> bit };
                if flipped & !set == 0 {
                    (members, care) = (members | flipped, care & !bit);
                }
            }
            (value, care)
        };
        (0..=ones).filter(|value| set >> value & 1 == 1).map(widen).min_by_key(|(_, care)| care.count_ones())
    }
}
