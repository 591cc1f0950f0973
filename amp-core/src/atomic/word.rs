//! The numbers that have atomics, and the host's operations on them.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicIsize, AtomicU32, AtomicU64, AtomicUsize};

use crate::{Element, Int};

/// A number of 32 or 64 bits, which is what atomics work on.
#[diagnostic::on_unimplemented(
    message = "there are no atomics on `{Self}`",
    note = "use an integer or a float of 32 or 64 bits; `field(|element| &element.name)` reaches one inside an element"
)]
pub trait AtomicNumber: Element + Word {}

/// An integer of 32 or 64 bits.
pub trait AtomicInt: AtomicNumber + Int {}

/// Bits that the host can load and swap atomically. No other crate can name it.
pub trait Word: Copy {
    /// The atomic integer of the same size.
    type Cell: 'static;

    fn load(cell: &Self::Cell) -> Self;
    fn store(cell: &Self::Cell, value: Self);
    fn compare_exchange(cell: &Self::Cell, expected: Self, new: Self) -> Result<Self, Self>;
    fn fetch_add(cell: &Self::Cell, operand: Self) -> Self;
    fn plus(self, other: Self) -> Self;
    fn negated(self) -> Self;
    fn least(self, other: Self) -> Self;
    fn greatest(self, other: Self) -> Self;
}

/// Replaces the value with what `change` makes of it, and gives the old one.
#[inline]
pub(super) fn update<T: Word>(cell: &T::Cell, change: impl Fn(T) -> T) -> T {
    let mut old = T::load(cell);
    while let Err(seen) = T::compare_exchange(cell, old, change(old)) {
        old = seen;
    }
    old
}

macro_rules! extremes {
    () => {
        #[inline]
        fn least(self, other: Self) -> Self {
            self.min(other)
        }

        #[inline]
        fn greatest(self, other: Self) -> Self {
            self.max(other)
        }
    };
}

macro_rules! integers {
    ($($int:ty: $Cell:ty),*) => {$(
        impl Word for $int {
            type Cell = $Cell;

            #[inline]
            fn load(cell: &$Cell) -> Self {
                cell.load(Relaxed)
            }

            #[inline]
            fn store(cell: &$Cell, value: Self) {
                cell.store(value, Relaxed);
            }

            #[inline]
            fn compare_exchange(cell: &$Cell, expected: Self, new: Self) -> Result<Self, Self> {
                cell.compare_exchange(expected, new, Relaxed, Relaxed)
            }

            #[inline]
            fn fetch_add(cell: &$Cell, operand: Self) -> Self {
                cell.fetch_add(operand, Relaxed)
            }

            #[inline]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline]
            fn negated(self) -> Self {
                self.wrapping_neg()
            }

            extremes!();
        }

        impl AtomicNumber for $int {}
        impl AtomicInt for $int {}
    )*};
}

macro_rules! floats {
    ($($float:ty: $bits:ty),*) => {$(
        impl Word for $float {
            type Cell = <$bits as Word>::Cell;

            #[inline]
            fn load(cell: &Self::Cell) -> Self {
                Self::from_bits(<$bits>::load(cell))
            }

            #[inline]
            fn store(cell: &Self::Cell, value: Self) {
                <$bits>::store(cell, value.to_bits());
            }

            #[inline]
            fn compare_exchange(cell: &Self::Cell, expected: Self, new: Self) -> Result<Self, Self> {
                let outcome = <$bits>::compare_exchange(cell, expected.to_bits(), new.to_bits());
                outcome.map(Self::from_bits).map_err(Self::from_bits)
            }

            #[inline]
            fn fetch_add(cell: &Self::Cell, operand: Self) -> Self {
                update(cell, |old: Self| old + operand)
            }

            #[inline]
            fn plus(self, other: Self) -> Self {
                self + other
            }

            #[inline]
            fn negated(self) -> Self {
                -self
            }

            extremes!();
        }

        impl AtomicNumber for $float {}
    )*};
}

integers!(i32: AtomicI32, u32: AtomicU32, i64: AtomicI64, u64: AtomicU64, isize: AtomicIsize, usize: AtomicUsize);
floats!(f32: u32, f64: u64);
