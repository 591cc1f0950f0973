//! A user's library. The macros' output must pass its lints, and work in kernels of other crates.
#![forbid(unsafe_code)]
#![deny(
    warnings,
    missing_docs,
    missing_debug_implementations,
    unused_results,
    unused_qualifications,
    rust_2018_idioms,
    clippy::pedantic
)]

#[cfg(test)]
mod hidden;
#[cfg(test)]
mod host;
#[cfg(test)]
mod unseen;
#[cfg(test)]
mod wrapping;

use amp::prelude::*;

/// A closed interval.
#[restrict]
#[derive(Clone, Copy, Debug, PartialEq, Element)]
pub struct Interval<T> {
    low: T,
    high: T,
}

/// Where a value lies.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
pub enum Side {
    /// Under the interval.
    Below,
    /// In it.
    Inside,
    /// Over it.
    Above,
}

#[restrict]
impl<T: amp::Number> Interval<T> {
    /// From `low` to `high`.
    pub fn new(low: T, high: T) -> Self {
        Self { low, high }
    }

    /// Where `value` lies.
    pub fn side(&self, value: T) -> Side {
        match (value < self.low, value > self.high) {
            (true, _) => Side::Below,
            (_, true) => Side::Above,
            _ => Side::Inside,
        }
    }
}

/// What has a size.
#[restrict]
pub trait Measured {
    /// The size.
    fn size(&self) -> f32;

    /// Twice the size.
    fn doubled(&self) -> f32 {
        private_double(self.size())
    }
}

#[restrict]
impl Measured for Interval<f32> {
    fn size(&self) -> f32 {
        self.high - self.low
    }
}

#[restrict]
fn private_double(x: f32) -> f32 {
    x + x
}

/// The values that are not negative.
#[restrict]
pub fn non_negative(values: &[f32]) -> impl Iterator<Item = f32> + '_ {
    values.iter().copied().filter(|value| *value >= 0.0)
}

/// Intervals to sort values by.
#[derive(Debug, Capture)]
pub struct Bins<'a> {
    /// In order.
    pub intervals: &'a [Interval<f32>],
}

/// Counts the intervals that lie below each value.
///
/// # Errors
/// If the launch fails.
pub fn rank(
    view: &AcceleratorView,
    bins: &Bins<'_>,
    values: &[f32],
    ranks: &mut [usize],
) -> amp::Result<()> {
    const SCALE: f32 = 1.0;
    let (count, scale) = (values.len(), kernel!(|value: f32| value * SCALE));
    parallel_for_each!(view, count, |i| {
        assert!(i < count, "item {i} of {count}");
        debug_assert_eq!(ranks.len(), values.len());
        if matches!(bins.intervals[0].side(values[i]), Side::Below) {
            return;
        }
        let value = (scale)(values[i]) + private_double(0.0);
        ranks[i] = bins
            .intervals
            .iter()
            .filter(|interval| interval.side(value) == Side::Above)
            .count();
    })
}
