//! All that a specification says of one call, and the outputs that this allows at a valuation.

use alchemist_term::{Pool, Program, Sort, Term, Value};
use itertools::Itertools;

use super::cells::{Cell, Cells, Point, all_bits, are_plain, is_specified, word_width};
use crate::context::price;
use crate::sample::bits;

/// Up to this many bits, every output is tried, and the right ones fit in a word.
const SET_BITS: u32 = 6;
/// An output that is right although the numbers so far from it are wrong is taken for the only one.
const OFFSETS: [i64; 4] = [1, -1, 0x1234_5677, -0x2345_6789];
/// The same for a string, with one that no specification is likely to ask for.
const ODD_TEXT: [u32; 1] = [char::REPLACEMENT_CHARACTER as u32];

/// The outputs that are right at one point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Allowed {
    Exactly(Cell),
    /// Those whose bit is set.
    Among(u64),
    /// The specification has to be asked about each.
    Unlisted,
}

pub(crate) struct Clause {
    pub call: Term,
    pub formula: Term,
    pub(super) is_ground: bool,
    /// Gives the call's arguments, then the *sides*: the terms that equations make it equal to.
    terms: Program,
    /// The conjunct that each side comes from.
    owners: Vec<usize>,
    /// Gives the formula and its conjuncts, from the call's value and the variables. A lone
    /// equation needs none.
    holds: Option<Program>,
    sort: Sort,
}

impl Clause {
    pub(super) fn new(pool: &mut Pool, variables: &[Term], call: Term, conjuncts: &[Term]) -> Clause {
        let formula = pool.and(conjuncts.iter().copied());
        let mut terms = pool.args(call).to_vec();
        let mut owners = Vec::new();
        let mut holds = None;
        if let Some((_, side)) = pool.isolate(formula, |term| term == call) {
            terms.push(side);
        } else {
            let calling = pool.containing(&[formula], |term| term == call);
            for (owner, &conjunct) in conjuncts.iter().enumerate() {
                for part in pool.walk(&[conjunct], |term| calling.contains(&term)) {
                    if calling.contains(&part)
                        && let Some((_, side)) = pool.isolate(part, |term| term == call)
                    {
                        terms.push(side);
                        owners.push(owner);
                    }
                }
            }
            holds =
                Some(Program::new(pool, &[&[call], variables].concat(), &[&[formula], conjuncts].concat()));
        }
        let is_ground =
            variables.is_empty() || !pool.subterms(&[formula]).into_iter().any(|term| pool.is_variable(term));
        let terms = Program::new(pool, variables, &terms);
        Clause { call, formula, is_ground, terms, owners, holds, sort: pool.sort(call) }
    }

    /// Whether nothing is known against `output`.
    pub(super) fn admits(&mut self, cells: &mut Cells, valuation: &[Value], output: Cell) -> bool {
        let output = cells.decode(output, self.sort);
        let Some(holds) = &mut self.holds else {
            self.terms.run(valuation.iter().cloned());
            return self.terms.outputs().last().is_none_or(|side| !side.is_specified() || *side == output);
        };
        cells.work += price::EVALUATION * (1 + holds.cost());
        holds.run([&output].into_iter().chain(valuation).cloned()).as_bool() != Some(false)
    }

    /// The call's point at `valuation` and its right outputs, unless all are right.
    pub(super) fn at(
        &mut self,
        cells: &mut Cells,
        valuation: &[Value],
        sorts: &[Sort],
    ) -> Option<(Point, Allowed)> {
        self.terms.run(valuation.iter().cloned());
        cells.work += price::POINT + price::EVALUATION * self.terms.cost();
        let mut outputs = self.terms.outputs();
        let mut encode = |value: &Value, sort| value.is_specified().then(|| cells.encode(value, sort));
        let point = sorts.iter().map(|&sort| encode(outputs.next()?, sort)).collect::<Option<Point>>()?;
        let is_set = bits(self.sort).is_some_and(|bits| bits <= SET_BITS);
        let Some(holds) = &mut self.holds else {
            let side = encode(outputs.next()?, self.sort)?;
            return Some((point, if is_set { Allowed::Among(1 << side) } else { Allowed::Exactly(side) }));
        };
        // What holds without a value for the call holds for every value.
        let is_idle =
            holds.run([Value::Unspecified].iter().chain(valuation).cloned()).as_bool() == Some(true);
        let live =
            outputs.zip(&self.owners).filter(|(_, owner)| holds.output(1 + **owner).as_bool() != Some(true));
        let sides = live.filter_map(|(side, _)| encode(side, self.sort)).collect_vec();
        cells.work += price::EVALUATION * holds.cost();
        if is_idle {
            None
        } else if is_set {
            let last = all_bits(self.sort);
            let set =
                (0..=last).map(|cell| u64::from(self.admits(cells, valuation, cell)) << cell).sum::<u64>();
            (Cell::from(set.count_ones()) <= last).then_some((point, Allowed::Among(set)))
        } else {
            Some((
                point,
                self.only_output(cells, valuation, sides).map_or(Allowed::Unlisted, Allowed::Exactly),
            ))
        }
    }

    /// One of `sides` counts as determined if it is right and other likely outputs are wrong. A
    /// mistake in that can lose a solution, but not let a wrong one pass.
    fn only_output(&mut self, cells: &mut Cells, valuation: &[Value], sides: Vec<Cell>) -> Option<Cell> {
        let sort = self.sort;
        let right = sides.into_iter().unique().filter(|&cell| self.admits(cells, valuation, cell));
        let only = right.exactly_one().ok()?;
        let near = OFFSETS.iter().map(|&offset| only.wrapping_add_signed(offset) & all_bits(sort));
        let others = match sort {
            Sort::String => vec![cells.intern(&ODD_TEXT)],
            _ if word_width(sort).is_some() => near.collect(),
            _ if sort.is_numeric() && are_plain(&[only]) => near.filter(|&cell| are_plain(&[cell])).collect(),
            _ => Vec::new(),
        };
        let is_alone = others.into_iter().all(|cell| cell == only || !self.admits(cells, valuation, cell));
        (is_alone && is_specified(only, sort)).then_some(only)
    }
}

impl Allowed {
    /// Whether `output` is right, if that is known without the specification.
    #[inline]
    pub fn decides(self, output: Cell) -> Option<bool> {
        match self {
            Allowed::Exactly(cell) => Some(cell == output),
            Allowed::Among(set) => Some(output < 1 << SET_BITS && set >> output & 1 == 1),
            Allowed::Unlisted => None,
        }
    }

    /// A value and the bits of it that matter, of `ones`, such that any output with those bits is right.
    pub fn cube(self, ones: Cell) -> Option<(Cell, Cell)> {
        let set = match self {
            Allowed::Exactly(cell) => return Some((cell, ones)),
            Allowed::Among(set) => set,
            Allowed::Unlisted => return None,
        };
        let widen = |value: Cell| {
            let mut members = 1u64 << value;
            let mut care = ones;
            for bit in (0..ones.count_ones()).map(|position| 1 << position) {
                let flipped = if value & bit == 0 { members << bit } else { members >> bit };
                if flipped & !set == 0 {
                    members |= flipped;
                    care &= !bit;
                }
            }
            (value, care)
        };
        (0..=ones).filter(|value| set >> value & 1 == 1).map(widen).min_by_key(|(_, care)| care.count_ones())
    }
}
