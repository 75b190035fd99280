//! Gaussian elimination, one equation at a time: modulo a prime to search, exactly to be sure.

use alchemist_term::Number;
use num_integer::Integer;

/// What elimination needs of its numbers. The default is 0.
pub(crate) trait Field: Clone + Default {
    fn vanishes(&self) -> bool;
    fn times(&self, other: &Self) -> Self;
    fn minus(&self, other: &Self) -> Self;
    fn inverse(&self) -> Self;
}

/// What an equation means to those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Growth {
    Independent,
    Implied,
    Contradicted,
}

/// Equations in echelon form, each with its leading unknown. Earlier unknowns are preferred.
#[derive(Default)]
pub(crate) struct Basis<F>(Vec<(usize, Vec<F>)>);

impl<F: Field> Basis<F> {
    /// Adds an equation, if it is independent: its coefficients, then its right side.
    pub fn insert(&mut self, equation: impl IntoIterator<Item = F>) -> Growth {
        let mut equation: Vec<F> = equation.into_iter().collect();
        for (lead, known) in &self.0 {
            let factor = equation[*lead].clone();
            if !factor.vanishes() {
                for (entry, known) in equation[*lead..].iter_mut().zip(&known[*lead..]) {
                    *entry = entry.minus(&factor.times(known));
                }
            }
        }
        match equation.iter().position(|entry| !entry.vanishes()) {
            None => Growth::Implied,
            Some(lead) if lead + 1 == equation.len() => Growth::Contradicted,
            Some(lead) => {
                let scale = equation[lead].inverse();
                equation.iter_mut().for_each(|entry| *entry = entry.times(&scale));
                self.0.push((lead, equation));
                Growth::Independent
            }
        }
    }

    /// The solution in which every free one of the `unknowns` is 0.
    pub fn solve(&self, unknowns: usize) -> Vec<F> {
        let mut solution = vec![F::default(); unknowns];
        for (lead, equation) in self.0.iter().rev() {
            let known = equation.iter().zip(&solution).skip(lead + 1);
            solution[*lead] = known.fold(equation[unknowns].clone(), |rest, (a, x)| rest.minus(&a.times(x)));
        }
        solution
    }
}

/// A number modulo [`PRIME`]. Rationals of any size take one word, and an equation that fails for
/// them holds for their residues only by a chance of one in 2^61.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Residue(u64);

const PRIME: i64 = (1 << 61) - 1;

impl Residue {
    pub fn of(number: &Number) -> Residue {
        let of_integer = |integer: &Number| {
            let word = integer.to_i64().or_else(|| integer.rem_euclid(&PRIME.into())?.to_i64());
            Residue(word.unwrap_or(0).rem_euclid(PRIME) as u64)
        };
        if number.is_integer() {
            return of_integer(number);
        }
        of_integer(&number.numerator()).times(&of_integer(&number.denominator()).inverse())
    }

    /// The fraction with this residue, if one is too short to be chance (rational reconstruction).
    pub fn fraction(self) -> Option<Number> {
        let (mut last, mut next) = ((PRIME, 0i64), (self.0 as i64, 1i64));
        while i128::from(next.0) * i128::from(next.1.abs()) >= 1 << 40 {
            let quotient = last.0 / next.0;
            (last, next) = (next, (last.0 - quotient * next.0, last.1 - quotient * next.1));
        }
        (next.0 != 0 || self.0 == 0).then(|| Number::ratio(next.0, next.1))
    }
}

impl Field for Residue {
    fn vanishes(&self) -> bool {
        self.0 == 0
    }

    #[inline]
    fn times(&self, other: &Residue) -> Residue {
        let product = u128::from(self.0) * u128::from(other.0);
        Residue((product as u64 & PRIME as u64) + (product >> 61) as u64).minus(&Residue(PRIME as u64))
    }

    #[inline]
    fn minus(&self, other: &Residue) -> Residue {
        let difference = self.0.wrapping_sub(other.0);
        Residue(difference.min(difference.wrapping_add(PRIME as u64)))
    }

    fn inverse(&self) -> Residue {
        Residue((self.0 as i64).extended_gcd(&PRIME).x.rem_euclid(PRIME) as u64)
    }
}

impl Field for Number {
    fn vanishes(&self) -> bool {
        self.is_zero()
    }

    fn times(&self, other: &Number) -> Number {
        self * other
    }

    fn minus(&self, other: &Number) -> Number {
        self - other
    }

    fn inverse(&self) -> Number {
        Number::ONE / self
    }
}

/// For normal equations over columns of unit variance.
impl Field for f64 {
    fn vanishes(&self) -> bool {
        self.abs() < 1e-11
    }

    fn times(&self, other: &f64) -> f64 {
        self * other
    }

    fn minus(&self, other: &f64) -> f64 {
        self - other
    }

    fn inverse(&self) -> f64 {
        self.recip()
    }
}
