//! Captures whose elements the `host` accelerator reaches through a pointer.
#![expect(unsafe_code, reason = "hands out pointers to elements")]

use std::ptr::NonNull;

use crate::capture::Capture;
use crate::index::for_dimensions;
use crate::{Element, Extent, Index, OutOfBounds, Subscript};

/// A slice, array or view.
///
/// # Safety
///
/// Every element that the shape from either method names must be valid, and distinct.
pub unsafe trait Container: Capture {
    /// What it holds.
    type Element: Element;
    /// `usize`, the length, for a slice; [`Strided`] for an array or view.
    type Shape: Copy;

    /// The first element in host memory, and the shape. Each thread of a launch on `host` calls
    /// this, so it must not block or change anything.
    ///
    /// # Safety
    ///
    /// `this` must be borrowed for a launch that has made its elements current on the host. They
    /// may be written only if it is borrowed mutably.
    unsafe fn host_elements(this: NonNull<Self>) -> (NonNull<Self::Element>, Self::Shape);

    /// The same, if it has been made in a kernel on `host`, whose other threads may have it too.
    #[inline]
    fn shared_elements(&self) -> Option<(NonNull<Self::Element>, Self::Shape)> {
        None
    }
}

/// An array or view: a container with an extent.
pub trait View: Container {
    /// `Extent<N>`.
    type Extent;
}

/// A capture that kernels can write through: `[T]`, `Array`, `ArrayViewMut` and the like.
pub trait Writable: Capture {}

/// The shape of an array or view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strided<const N: usize> {
    /// The length of each dimension.
    pub extent: Extent<N>,
    /// How many elements apart neighbours are in each dimension. The last is always 1.
    pub strides: [usize; N],
}

impl<const N: usize> Strided<N> {
    /// The row-major shape with no gaps.
    #[inline]
    pub fn dense(extent: Extent<N>) -> Self {
        let mut strides = [1_usize; N];
        for k in (1..N).rev() {
            strides[k - 1] = strides[k].wrapping_mul(extent[k]);
        }
        Self { extent, strides }
    }

    /// How many elements after the first one the element at `subscript` lies.
    ///
    /// # Panics
    ///
    /// If `subscript` is out of bounds.
    #[inline(always)]
    #[track_caller]
    pub fn position(&self, subscript: impl Subscript<N>) -> usize {
        let index = subscript.to_index();
        self.extent.check(index);
        self.position_unchecked(index)
    }

    /// The same for an index that is known to be in bounds.
    #[inline(always)]
    pub(crate) fn position_unchecked(&self, Index(index): Index<N>) -> usize {
        let mut position = index[N - 1];
        for_dimensions!(k in 0..N - 1 => position += index[k] * self.strides[k]);
        position
    }
}

impl<const N: usize> Extent<N> {
    /// Panics if `index` is out of bounds.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn check(self, Index(index): Index<N>) {
        for_dimensions!(k in 0..N => if index[k] >= self.0[k] {
            out_of_bounds(self.0, index)
        });
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn out_of_bounds<const N: usize>(extent: [usize; N], index: [usize; N]) -> ! {
    panic!(
        "{}",
        OutOfBounds {
            extent: &extent,
            index: &index
        }
    )
}

// SAFETY: the pointer and length are the slice's own.
unsafe impl<T: Element> Container for [T] {
    type Element = T;
    type Shape = usize;

    #[inline]
    unsafe fn host_elements(this: NonNull<Self>) -> (NonNull<T>, usize) {
        (this.cast(), this.len())
    }
}

impl<T: Element> Writable for [T] {}

// SAFETY: the array is its elements.
unsafe impl<T: Element, const N: usize> Container for [T; N] {
    type Element = T;
    type Shape = usize;

    #[inline]
    unsafe fn host_elements(this: NonNull<Self>) -> (NonNull<T>, usize) {
        (this.cast(), N)
    }
}

macro_rules! slice_owner {
    ($ty:ty) => {
        // SAFETY: these are the slice's own elements. They are only read: a mutable borrow of the
        // owner is narrowed to the slice before it is bound.
        unsafe impl<T: Element> Container for $ty {
            type Element = T;
            type Shape = usize;

            #[inline]
            unsafe fn host_elements(this: NonNull<Self>) -> (NonNull<T>, usize) {
                // SAFETY: the caller promises that it is borrowed.
                unsafe { <[T]>::host_elements(NonNull::from(&this.as_ref()[..])) }
            }
        }
    };
}

slice_owner!(Vec<T>);
slice_owner!(Box<[T]>);
