//! Borrows a capture as its uses need, leaving to method lookup what tokens cannot tell.
#![expect(unsafe_code, reason = "casts references to transparent wrappers")]

use std::ptr;

use crate::bindings::Read;
use crate::capture::Capture;
use crate::container::{View, Writable};
use crate::{Element, Extent, Index};

/// What can be subscripted. No pointer is, so calling the method strips them.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot subscript `{Self}`",
    note = "kernels subscript `Vec`s, slices, arrays and views whose items are `Element`s; put `#[derive(Clone, Copy, Element)]` on your own types"
)]
pub trait Subscripted {
    /// Itself.
    #[inline]
    fn __glue_subscripted(&self) -> &Self {
        self
    }
}

impl<T> Subscripted for [T] {}
impl<T, const N: usize> Subscripted for [T; N] {}
impl<const N: usize> Subscripted for Index<N> {}
impl<const N: usize> Subscripted for Extent<N> {}
#[diagnostic::do_not_recommend]
impl<C: View + ?Sized> Subscripted for C {}

/// A capture that a kernel can write, or the owner of one.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot change a captured `{Self}`",
    note = "items run at the same time, so they write only to elements of a `Vec`, slice, `Array` or `ArrayViewMut`; to combine their values, use atomics or `reduce`"
)]
pub trait Written: Capture {
    /// What holds the elements.
    type Elements: Capture + ?Sized;

    /// Its elements.
    fn __glue_elements(&mut self) -> &mut Self::Elements;

    /// Itself.
    #[inline]
    fn __glue_written(&mut self) -> &mut Self {
        self
    }

    /// Itself, as the receiver of a method such as `swap`.
    #[inline]
    fn __glue_receiver(&mut self) -> &mut Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<C: Writable + ?Sized> Written for C {
    type Elements = Self;

    #[inline]
    fn __glue_elements(&mut self) -> &mut Self {
        self
    }
}

/// The counterpart of [`Written`] for elements. Writing one gets as far as being bound, where the
/// message says what is wrong.
pub trait NotWritten {
    /// Itself.
    fn __glue_written(&mut self) -> &mut Self {
        self
    }

    /// Itself. The method is the type's own, whatever its name suggests.
    #[inline]
    fn __glue_receiver(&self) -> &Self {
        self
    }
}

impl<T: super::operators::Primitive> NotWritten for T {}

macro_rules! slice_owner {
    ([$($generics:tt)*] $ty:ty) => {
        impl<T: Element, $($generics)*> Written for $ty {
            type Elements = [T];

            #[inline]
            fn __glue_elements(&mut self) -> &mut [T] {
                &mut self[..]
            }
        }
    };
}

slice_owner!([] Vec<T>);
slice_owner!([] Box<[T]>);
slice_owner!([const N: usize] [T; N]);

/// With [`PassedMut`], borrows an argument or receiver mutably exactly when it is a `&mut` to
/// something writable, or a struct that holds one.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot capture `{Self}`",
    note = "kernels capture `Element`s, and `Vec`s, slices, arrays and views of them"
)]
pub trait Passed {
    /// Itself.
    #[inline]
    fn __glue_passed(&self) -> &Self {
        self
    }
}

impl<C: Capture<Passed = Read> + ?Sized> Passed for C {}

/// See [`Passed`].
pub trait PassedMut {
    /// Itself.
    #[inline]
    fn __glue_passed(&mut self) -> &mut Self {
        self
    }
}

impl<C: Written + ?Sized> PassedMut for C {}

/// A capture whose methods borrow it as the mode `M` says.
///
/// `capture[mode]` gives one of these. rustc then takes `Index` or `IndexMut` as the method needs,
/// so a capture that turns out to be only read need not be `mut`.
#[repr(transparent)]
pub struct InMode<M, C: ?Sized>(std::marker::PhantomData<M>, C);

impl<M, C: ?Sized> InMode<M, C> {
    /// Wraps a shared borrow.
    #[inline]
    pub fn new(capture: &C) -> &Self {
        // SAFETY: the wrapper is transparent.
        unsafe { &*(ptr::from_ref(capture) as *const Self) }
    }

    /// Wraps a mutable borrow.
    #[inline]
    pub fn new_mut(capture: &mut C) -> &mut Self {
        // SAFETY: the wrapper is transparent.
        unsafe { &mut *(ptr::from_mut(capture) as *mut Self) }
    }
}

impl<C: ?Sized> InMode<Read, C> {
    /// The capture.
    #[inline]
    pub fn __glue_borrow(&self) -> &C {
        &self.1
    }
}

impl<C: ?Sized> InMode<crate::bindings::Write, C> {
    /// The capture.
    #[inline]
    pub fn __glue_borrow(&mut self) -> &mut C {
        &mut self.1
    }
}
