//! What deduction looks for, and how hard.

use crate::behaviour::Cell;
use crate::grammar::Derivation;

/// A term that meets a goal, if one is within reach.
pub(crate) type Found = Option<Derivation>;

/// What a term must give on each of the bank's points.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Goal {
    /// They are 0 outside `care`.
    pub(super) values: Vec<Cell>,
    /// The bits that matter. For a sort that is not made of bits, all or none.
    pub(super) care: Vec<Cell>,
}

impl Goal {
    /// From each point's value and the bits of it that matter.
    pub fn new(points: impl IntoIterator<Item = (Cell, Cell)>) -> Goal {
        let (values, care) = points.into_iter().map(|(value, care)| (value & care, care)).unzip();
        Goal { values, care }
    }

    /// The points that matter, with their values.
    pub(super) fn wanted(&self) -> impl Iterator<Item = (usize, Cell)> + Clone {
        self.values.iter().copied().enumerate().filter(|&(point, _)| self.care[point] != 0)
    }

    /// Changes the value and the care of each point that matters.
    pub(super) fn map(&self, mut change: impl FnMut(usize, Cell, Cell) -> (Cell, Cell)) -> Goal {
        let changed = |(point, (&value, &care))| if care == 0 { (0, 0) } else { change(point, value, care) };
        Goal::new(self.values.iter().zip(&self.care).enumerate().map(changed))
    }

    #[inline]
    pub(super) fn is_met(&self, values: &[Cell]) -> bool {
        values.iter().zip(&self.care).zip(&self.values).all(|((value, care), wanted)| value & care == *wanted)
    }

    /// Whether all bits below those that matter do too. A carry runs upwards, so only then can a sum be undone.
    pub(super) fn has_low_bits(&self) -> bool {
        self.care.iter().all(|care| care & care.wrapping_add(1) == 0)
    }
}

/// A goal with less reach than this is only looked up.
pub(super) const LEAST_REACH: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    /// How many of the cheapest terms to try as an operand. Subgoals get shares of it.
    pub reach: usize,
    /// The term must be smaller than this.
    pub limit: usize,
}

impl Bounds {
    /// The bounds of a subgoal that gets one part in `share`, once `size` is spent. Where subgoals are
    /// ranked, the shares fall as a harmonic series, so that all of them cost about as much as their parent.
    pub fn after(self, size: usize, share: usize) -> Bounds {
        Bounds { reach: self.reach / share, limit: self.limit.saturating_sub(size) }
    }

    /// How many subgoals could each have the least reach.
    pub fn subgoals(self) -> usize {
        self.reach / LEAST_REACH
    }

    /// Keeps `found` if it is the smallest so far.
    pub fn improve(&mut self, best: &mut Found, found: Found) {
        if let Some(found) = found
            && found.size < self.limit
        {
            self.limit = found.size;
            *best = Some(found);
        }
    }
}

/// The key that sorts operands by their `gain` for their size, best first. `overhead` is what using any of them costs.
pub(super) fn by_worth(gain: usize, size: usize, overhead: usize) -> usize {
    const FRACTION_BITS: u32 = 16;
    usize::MAX - (gain << FRACTION_BITS) / (size + overhead)
}
