//! Work, which is counted rather than timed so that a run can be repeated.

use std::ops::{Add, AddAssign, Div, Mul, Sub};

/// What one of Z3's units of work is taken for.
const NANOSECONDS_A_Z3_UNIT: u64 = 100;

/// An amount of work, as the time that it would take on a usual machine. [`price`](super::price) has the rates.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Work(u64);

impl Work {
    pub const ZERO: Work = Work(0);
    pub const UNLIMITED: Work = Work(u64::MAX);

    pub const fn nanos(count: u64) -> Work {
        Work(count)
    }

    pub const fn micros(count: u64) -> Work {
        Work(count * 1_000)
    }

    pub const fn millis(count: u64) -> Work {
        Work(count * 1_000_000)
    }

    pub fn of_time(time: std::time::Duration) -> Work {
        Work(time.as_nanos().try_into().unwrap_or(u64::MAX))
    }

    pub fn of_z3(units: u64) -> Work {
        Work(units.saturating_mul(NANOSECONDS_A_Z3_UNIT))
    }

    /// The same in Z3's units, as a limit for it.
    pub fn z3(self) -> u64 {
        self.0 / NANOSECONDS_A_Z3_UNIT
    }

    /// How many times `price` it pays for.
    pub fn buys(self, price: Work) -> usize {
        (self.0 / price.0) as usize
    }
}

impl Add for Work {
    type Output = Work;

    fn add(self, other: Work) -> Work {
        Work(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Work) {
        *self = *self + other;
    }
}

impl Sub for Work {
    type Output = Work;

    fn sub(self, other: Work) -> Work {
        Work(self.0.saturating_sub(other.0))
    }
}

impl Mul<usize> for Work {
    type Output = Work;

    fn mul(self, times: usize) -> Work {
        Work(self.0.saturating_mul(times as u64))
    }
}

impl Div<usize> for Work {
    type Output = Work;

    fn div(self, parts: usize) -> Work {
        Work(self.0 / parts as u64)
    }
}
