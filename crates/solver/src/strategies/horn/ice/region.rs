//! What some states have in common: an element of an abstract domain.

use alchemist_learner::{Hull, Plane};
use alchemist_term::{Comparison, Number, Op, Pool, Relation, Sort, Term, Value};

use super::vocabulary::Vocabulary;

/// A bound that has moved this often is likely to move for ever, and is dropped.
const MOST_MOVES: u8 = 4;
/// Larger moduli are mostly accidents of a few states.
const LARGEST_MODULUS: i64 = 16;

/// What an invariant may say, in the order of trying. Each has all that the one before it has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Domain {
    /// Bounds and conjectures, which take few steps.
    Bounds,
    /// Affine equations.
    Hulls,
    Congruences,
    /// A region on each side of the guard with this number.
    Guard(usize),
}

impl Domain {
    pub fn next(self) -> Domain {
        match self {
            Domain::Bounds => Domain::Hulls,
            Domain::Hulls => Domain::Congruences,
            Domain::Congruences => Domain::Guard(0),
            Domain::Guard(guard) => Domain::Guard(guard + 1),
        }
    }
}

/// How many of its moves a bound uses up when a state passes it.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Widening {
    /// None, for a state that is known to be reachable.
    Free = 0,
    Fine = 1,
    /// All. It also starts at a threshold, and not at the first state.
    Coarse = MOST_MOVES,
}

pub(super) struct Region {
    hull: Hull,
    /// One for each width of bit-vectors.
    word_hulls: Vec<Hull>,
    /// One for each direction.
    ranges: Vec<Range>,
    conjectures: Vec<bool>,
}

/// The values in one direction.
struct Range {
    first: Number,
    /// What all differences from `first` are multiples of.
    modulus: Number,
    /// The bounds on the direction's negation and on itself, with how often each has moved.
    bounds: [Option<(Number, u8)>; 2],
}

impl Region {
    /// The region of one state, in which no conjecture has been tried.
    pub fn new(vocabulary: &Vocabulary, values: &[Value], widening: Widening) -> Region {
        let point = &vocabulary.point(values);
        let bound = |value: Number| match widening {
            Widening::Coarse => Some((vocabulary.threshold_above(&value).unwrap_or(value), 0)),
            _ => Some((value, 0)),
        };
        let range = |direction: &Plane| {
            let first = direction.at(point);
            Range { bounds: [bound(-&first), bound(first.clone())], first, modulus: Number::ZERO }
        };
        Region {
            hull: Hull::of(point),
            word_hulls: vocabulary.words.iter().map(|words| Hull::of(&words.point(values))).collect(),
            ranges: vocabulary.directions.iter().map(range).collect(),
            conjectures: vec![true; vocabulary.conjectures.len()],
        }
    }

    /// Takes in a state, at which the conjectures have these `truths`.
    pub fn add(
        &mut self,
        vocabulary: &Vocabulary,
        values: &[Value],
        truths: impl Iterator<Item = bool>,
        widening: Widening,
    ) {
        let point = vocabulary.point(values);
        self.hull.add(&point);
        for (words, hull) in vocabulary.words.iter().zip(&mut self.word_hulls) {
            words.widen(hull, values);
        }
        for (holds, truth) in self.conjectures.iter_mut().zip(truths) {
            *holds &= truth;
        }
        for (range, direction) in self.ranges.iter_mut().zip(&vocabulary.directions) {
            let value = direction.at(&point);
            range.modulus = range.modulus.gcd(&(&value - &range.first));
            for (bound, value) in range.bounds.iter_mut().zip([-&value, value.clone()]) {
                if let Some((_, moves @ ..MOST_MOVES)) = bound.take_if(|(limit, _)| *limit < value) {
                    *bound = vocabulary.threshold_above(&value).map(|limit| (limit, moves + widening as u8));
                }
            }
        }
    }

    /// What `domain` can say of it.
    pub fn facts(&self, pool: &mut Pool, vocabulary: &Vocabulary, domain: Domain) -> Vec<Term> {
        let compare = |pool: &mut Pool, plane: &Plane, relation| {
            pool.atom(&Comparison { form: vocabulary.form(plane), relation })
        };
        let mut facts = Vec::new();
        if domain >= Domain::Hulls {
            facts.extend(self.hull.equations().iter().map(|equation| compare(pool, equation, Relation::Eq)));
            for (words, hull) in vocabulary.words.iter().zip(&self.word_hulls) {
                facts.extend(hull.equations().iter().map(|equation| words.equation(pool, equation)));
            }
        }
        facts.extend(
            vocabulary.conjectures.iter().zip(&self.conjectures).filter(|(_, holds)| **holds).map(|it| *it.0),
        );
        for (range, direction) in self.ranges.iter().zip(&vocabulary.directions) {
            // The hull already fixes a direction whose modulus is 0.
            if domain >= Domain::Hulls && range.modulus.is_zero() {
                continue;
            }
            for (bound, side) in range.bounds.iter().zip([-direction, direction.clone()]) {
                facts.extend(
                    bound.as_ref().map(|(limit, _)| compare(pool, &side.shifted(&-limit), Relation::Le)),
                );
            }
            if domain >= Domain::Congruences {
                facts.extend(range.congruence(pool, &vocabulary.form(direction)));
            }
        }
        facts
    }
}

impl Range {
    /// That `form`, whose values these are, keeps its remainder by some small number.
    fn congruence(&self, pool: &mut Pool, form: &alchemist_term::Linear<Term>) -> Option<Term> {
        let step = self.modulus.to_i64().filter(|_| pool.is_integral(form))?;
        let modulus = (2..=LARGEST_MODULUS).rfind(|modulus| step % modulus == 0)?;
        let parts = [pool.sum(form, Sort::Int), pool.int(modulus)];
        let sides =
            [pool.app(Op::Mod, &parts), pool.number(self.first.rem_euclid(&modulus.into())?, Sort::Int)];
        Some(pool.app(Op::Eq, &sides))
    }
}
