//! Changes that many items can make to one element at once.
#![expect(unsafe_code, reason = "treats ordinary numbers as atomics")]

use std::marker::PhantomData;
use std::ops::IndexMut;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicIsize, AtomicU32, AtomicU64, AtomicUsize};

use crate::container::{Strided, View, Writable};
use crate::element::zero;
use crate::{Element, Index, Subscript};

/// A slice, array, view or tile memory, whose ordinary elements can be changed atomically.
pub trait Atomics<const N: usize> {
    /// What it holds.
    type Element: Element;

    /// The element at `subscript`, which may be of any integer type.
    ///
    /// # Panics
    ///
    /// If that is out of bounds.
    #[track_caller]
    fn atomic(&mut self, subscript: impl Subscript<N>) -> Atomic<'_, Self::Element>;
}

impl<T: Element> Atomics<1> for [T] {
    type Element = T;

    #[inline]
    fn atomic(&mut self, subscript: impl Subscript<1>) -> Atomic<'_, T> {
        Atomic::of(&mut self[subscript.to_index()[0]])
    }
}

impl<C, const N: usize> Atomics<N> for C
where
    C: View<Shape = Strided<N>> + Writable + IndexMut<Index<N>, Output = C::Element>,
{
    type Element = C::Element;

    #[inline]
    fn atomic(&mut self, subscript: impl Subscript<N>) -> Atomic<'_, C::Element> {
        match self.shared_elements() {
            // SAFETY: the position is checked. The kernel has been lowered, and runs on several
            // threads only if they share the element as an atomic.
            Some((first, shape)) => unsafe {
                Atomic::in_kernel(first.add(shape.position(subscript)))
            },
            None => Atomic::of(&mut self[subscript.to_index()]),
        }
    }
}

/// An element, or a field of one, that other items may be changing too.
///
/// Each operation is one step and gives the value from before it. None orders other accesses.
/// Integers wrap, and floats are added in no particular order.
#[derive(Clone, Copy, Debug)]
pub struct Atomic<'a, T> {
    place: NonNull<T>,
    /// Whether no other thread has it, as when it came from a `&mut`, perhaps in code that no
    /// compiler of kernels has seen.
    is_exclusive: bool,
    borrow: PhantomData<&'a mut T>,
}

impl<'a, T: Element> Atomic<'a, T> {
    #[inline]
    pub(crate) fn of(element: &'a mut T) -> Self {
        Self {
            place: element.into(),
            is_exclusive: true,
            borrow: PhantomData,
        }
    }

    /// # Safety
    ///
    /// The element must be valid for `'a`, and other threads may use it only through atomics. The
    /// calling code must have been lowered, which refuses a `field` inside an enum.
    #[inline]
    pub(crate) unsafe fn in_kernel(place: NonNull<T>) -> Self {
        Self {
            place,
            is_exclusive: false,
            borrow: PhantomData,
        }
    }

    /// Notes that no other thread has the element, if `is_owned`.
    #[inline]
    pub(crate) unsafe fn owned_if(self, is_owned: bool) -> Self {
        Self {
            is_exclusive: is_owned,
            ..self
        }
    }

    /// The part of the element that `select` refers to, such as `|cell| &cell.count`.
    ///
    /// The closure is shown a zeroed element, and only says where the part is.
    ///
    /// # Panics
    ///
    /// If it refers to anything else, such as the payload of a variant that the element lacks.
    #[inline]
    #[track_caller]
    pub fn field<F: Element>(self, select: impl Fn(&T) -> &F) -> Atomic<'a, F> {
        let offset_in = |whole: &T| {
            ptr::from_ref(select(whole))
                .addr()
                .wrapping_sub(ptr::from_ref(whole).addr())
        };
        let offset = offset_in(&zero());
        let is_inside = size_of::<T>().checked_sub(offset) >= Some(size_of::<F>());
        // SAFETY: no other thread has an element that came from a `&mut`.
        let is_there = !self.is_exclusive || offset == offset_in(unsafe { self.place.as_ref() });
        assert!(
            is_inside && is_there,
            "the closure must refer to a field of the element"
        );
        // SAFETY: it is inside the element.
        let place = unsafe { self.place.byte_add(offset) }.cast();
        Atomic {
            place,
            is_exclusive: self.is_exclusive,
            borrow: PhantomData,
        }
    }
}

mod sealed {
    /// Bits that the host can load and swap atomically.
    pub trait Word: Copy {
        /// # Safety
        /// As for `AtomicU32::from_ptr`, except that alignment is checked.
        unsafe fn load(place: *mut Self) -> Self;
        /// # Safety
        /// As for `load`.
        unsafe fn store(place: *mut Self, value: Self);
        /// # Safety
        /// As for `load`.
        unsafe fn compare_exchange(
            place: *mut Self,
            expected: Self,
            new: Self,
        ) -> Result<Self, Self>;
        /// # Safety
        /// As for `load`.
        unsafe fn fetch_add(place: *mut Self, operand: Self) -> Self;
        fn plus(self, other: Self) -> Self;
        fn negated(self) -> Self;
        fn least(self, other: Self) -> Self;
        fn greatest(self, other: Self) -> Self;
    }
}
use sealed::Word;

/// A number of 32 or 64 bits, which is what atomics work on.
#[diagnostic::on_unimplemented(
    message = "there are no atomics on `{Self}`",
    note = "use an integer or a float of 32 or 64 bits; `field(|element| &element.name)` reaches one inside an element"
)]
pub trait AtomicNumber: Element + Word {}

/// An integer of 32 or 64 bits.
pub trait AtomicInt: AtomicNumber + crate::Int {}

macro_rules! integers {
    ($($int:ty: $Cell:ty),*) => {$(
        impl Word for $int {
            #[inline]
            unsafe fn load(place: *mut Self) -> Self {
                // SAFETY: passed on from the caller.
                unsafe { cell::<$Cell, _>(place) }.load(Relaxed)
            }

            #[inline]
            unsafe fn store(place: *mut Self, value: Self) {
                // SAFETY: passed on from the caller.
                unsafe { cell::<$Cell, _>(place) }.store(value, Relaxed)
            }

            #[inline]
            unsafe fn compare_exchange(place: *mut Self, expected: Self, new: Self) -> Result<Self, Self> {
                // SAFETY: passed on from the caller.
                unsafe { cell::<$Cell, _>(place) }.compare_exchange(expected, new, Relaxed, Relaxed)
            }

            #[inline]
            unsafe fn fetch_add(place: *mut Self, operand: Self) -> Self {
                // SAFETY: passed on from the caller.
                unsafe { cell::<$Cell, _>(place) }.fetch_add(operand, Relaxed)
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
            #[inline]
            unsafe fn load(place: *mut Self) -> Self {
                // SAFETY: passed on from the caller.
                Self::from_bits(unsafe { <$bits>::load(place.cast()) })
            }

            #[inline]
            unsafe fn store(place: *mut Self, value: Self) {
                // SAFETY: passed on from the caller.
                unsafe { <$bits>::store(place.cast(), value.to_bits()) }
            }

            #[inline]
            unsafe fn compare_exchange(place: *mut Self, expected: Self, new: Self) -> Result<Self, Self> {
                // SAFETY: passed on from the caller.
                let outcome = unsafe { <$bits>::compare_exchange(place.cast(), expected.to_bits(), new.to_bits()) };
                outcome.map(Self::from_bits).map_err(Self::from_bits)
            }

            #[inline]
            unsafe fn fetch_add(place: *mut Self, operand: Self) -> Self {
                // SAFETY: passed on from the caller.
                unsafe { update(place, |old| old + operand) }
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

integers!(i32: AtomicI32, u32: AtomicU32, i64: AtomicI64, u64: AtomicU64, isize: AtomicIsize, usize: AtomicUsize);
floats!(f32: u32, f64: u64);

/// # Safety
///
/// As for [`Word::load`], and `C` must be the atomic type of `T`.
#[inline]
unsafe fn cell<'a, C, T>(place: *mut T) -> &'a C {
    // Some 32-bit hosts align a `u64` less strictly than its atomic.
    assert!(align_of::<C>() == align_of::<T>() || place.cast::<C>().is_aligned());
    // SAFETY: it is aligned, and the caller promises the rest.
    unsafe { &*place.cast() }
}

/// # Safety
///
/// As for [`Word::load`].
#[inline]
unsafe fn update<T: Word>(place: *mut T, change: impl Fn(T) -> T) -> T {
    // SAFETY: passed on from the caller.
    let mut old = unsafe { T::load(place) };
    // SAFETY: as above.
    while let Err(seen) = unsafe { T::compare_exchange(place, old, change(old)) } {
        old = seen;
    }
    old
}

impl<T: AtomicNumber> Atomic<'_, T> {
    /// Its value.
    #[inline]
    pub fn load(self) -> T {
        // SAFETY: whoever made `self` promised that other threads use only atomics on it.
        unsafe { T::load(self.place.as_ptr()) }
    }

    /// Replaces it.
    #[inline]
    pub fn store(self, value: T) {
        // SAFETY: as in `load`.
        unsafe { T::store(self.place.as_ptr(), value) }
    }

    /// Replaces it.
    #[doc(alias("atomic_exchange", "swap"))]
    #[inline]
    pub fn exchange(self, value: T) -> T {
        self.fetch_update(|_| value)
    }

    /// Replaces it with `new` if it has the bits of `expected`, and says whether it did. If not,
    /// `expected` becomes what it has.
    #[doc(alias = "atomic_compare_exchange")]
    #[inline]
    pub fn compare_exchange(self, expected: &mut T, new: T) -> bool {
        // SAFETY: as in `load`.
        let outcome = unsafe { T::compare_exchange(self.place.as_ptr(), *expected, new) };
        outcome.map_err(|seen| *expected = seen).is_ok()
    }

    /// Replaces it with what `change` makes of it. That is called again whenever another item got
    /// there first.
    #[doc(alias("__atomic_wrapinc", "__atomic_wrapdec"))]
    #[inline]
    pub fn fetch_update(self, change: impl Fn(T) -> T) -> T {
        // SAFETY: as in `load`.
        unsafe {
            match self.is_exclusive {
                true => self.place.replace(change(self.place.read())),
                false => update(self.place.as_ptr(), change),
            }
        }
    }

    /// Adds to it.
    #[doc(alias = "atomic_fetch_add")]
    #[inline]
    pub fn fetch_add(self, operand: T) -> T {
        if self.is_exclusive {
            return self.fetch_update(|old| old.plus(operand));
        }
        // SAFETY: as in `load`.
        unsafe { T::fetch_add(self.place.as_ptr(), operand) }
    }

    /// Subtracts from it.
    #[doc(alias = "atomic_fetch_sub")]
    #[inline]
    pub fn fetch_sub(self, operand: T) -> T {
        self.fetch_add(operand.negated())
    }

    /// Keeps the lesser. A NaN loses to a number.
    #[doc(alias = "atomic_fetch_min")]
    #[inline]
    pub fn fetch_min(self, operand: T) -> T {
        self.fetch_update(|old| old.least(operand))
    }

    /// Keeps the greater. A NaN loses to a number.
    #[doc(alias = "atomic_fetch_max")]
    #[inline]
    pub fn fetch_max(self, operand: T) -> T {
        self.fetch_update(|old| old.greatest(operand))
    }
}

impl<T: AtomicInt> Atomic<'_, T> {
    /// Adds one.
    #[doc(alias = "atomic_fetch_inc")]
    #[inline]
    pub fn fetch_inc(self) -> T {
        self.fetch_add(T::one())
    }

    /// Subtracts one.
    #[doc(alias = "atomic_fetch_dec")]
    #[inline]
    pub fn fetch_dec(self) -> T {
        self.fetch_sub(T::one())
    }

    /// Clears the bits that `operand` lacks.
    #[doc(alias = "atomic_fetch_and")]
    #[inline]
    pub fn fetch_and(self, operand: T) -> T {
        self.fetch_update(|old| old & operand)
    }

    /// Sets the bits that `operand` has.
    #[doc(alias = "atomic_fetch_or")]
    #[inline]
    pub fn fetch_or(self, operand: T) -> T {
        self.fetch_update(|old| old | operand)
    }

    /// Flips the bits that `operand` has.
    #[doc(alias = "atomic_fetch_xor")]
    #[inline]
    pub fn fetch_xor(self, operand: T) -> T {
        self.fetch_update(|old| old ^ operand)
    }
}
