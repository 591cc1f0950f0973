use std::ops::{Add, Mul, Neg, Sub};

use crate::ir::Scalar;

/// A bound beyond this is no bound at all, which keeps the arithmetic inside an `i128`.
const LIMIT: i128 = 1 << 100;
const INFINITE: i128 = 1 << 120;

/// The integers from `low` to `high` inclusive; there is at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub(crate) low: i128,
    pub(crate) high: i128,
}

impl Interval {
    pub(super) const ALL: Self = Self {
        low: -INFINITE,
        high: INFINITE,
    };

    /// At least the integers from `low` to `high`, which must be in order.
    pub(super) fn new(low: i128, high: i128) -> Self {
        Self {
            low: if low < -LIMIT {
                -INFINITE
            } else {
                low.min(LIMIT)
            },
            high: if high > LIMIT {
                INFINITE
            } else {
                high.max(-LIMIT)
            },
        }
    }

    /// As `new`, unless there are no such integers.
    pub(super) fn between(low: i128, high: i128) -> Option<Self> {
        (low <= high).then(|| Self::new(low, high))
    }

    pub(super) fn point(value: i128) -> Self {
        Self::new(value, value)
    }

    pub(super) fn at_least(low: i128) -> Self {
        Self::new(low, INFINITE)
    }

    pub(super) fn at_most(high: i128) -> Self {
        Self::new(-INFINITE, high)
    }

    /// The values of an integer type.
    pub(super) fn of(ty: Scalar) -> Self {
        Self::new(ty.least(), ty.greatest())
    }

    pub(crate) fn single(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub(super) fn is_bounded(self) -> bool {
        self.low >= -LIMIT && self.high <= LIMIT
    }

    pub(crate) fn width(self) -> i128 {
        self.high - self.low
    }

    pub(super) fn includes(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub(crate) fn intersect(self, other: Self) -> Option<Self> {
        Self::between(self.low.max(other.low), self.high.min(other.high))
    }

    /// Two bounds on one number, combined. They can disagree only in code that never runs.
    pub(super) fn narrowed(self, other: Self) -> Self {
        self.intersect(other).unwrap_or(other)
    }

    /// The integers that land inside when multiplied by `factor`, which is not zero.
    pub(super) fn multiples_of(self, factor: i128) -> Option<Self> {
        match factor {
            1 => Some(self),
            ..=-1 => (-self).multiples_of(-factor),
            _ => Self::between(
                -divide_high(-self.low, factor),
                divide_high(self.high, factor),
            ),
        }
    }

    /// The quotients by a positive `divisor`, rounded down.
    pub(super) fn floor_divide(self, divisor: i128) -> Self {
        let low = if self.low < -LIMIT {
            self.low
        } else {
            self.low.div_euclid(divisor)
        };
        Self::new(low, divide_high(self.high, divisor))
    }
}

fn divide_high(high: i128, divisor: i128) -> i128 {
    if high > LIMIT {
        high
    } else {
        high.div_euclid(divisor)
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.low + other.low, self.high + other.high)
    }
}

impl Neg for Interval {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(-self.high, -self.low)
    }
}

impl Sub for Interval {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.low - other.high, self.high - other.low)
    }
}

impl Mul<i128> for Interval {
    type Output = Self;

    fn mul(self, factor: i128) -> Self {
        if factor == 1 {
            return self;
        }
        let (a, b) = (
            self.low.saturating_mul(factor),
            self.high.saturating_mul(factor),
        );
        Self::new(a.min(b), a.max(b))
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        (self * other.low).hull(self * other.high)
    }
}
