//! Borrowed elements that stay cached on accelerators between launches.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::thread;

use amp_core::bindings::Access;
use amp_core::{Element, Extent, Subscript};

use super::common::{readable, writable};
use super::frame::Frame;
use crate::error::{Label, Result, to_caller};
use crate::memory::Role;

/// A read-only, `N`-dimensional view of a slice or an [`Array`](crate::Array).
///
/// Elements go to an accelerator when a kernel first needs them there, and stay for later ones.
///
/// ```
/// # use amp_runtime::{ArrayView, Result};
/// let data = [1, 2, 3, 4, 5, 6];
/// let rows = ArrayView::new([2, 3], &data)?;
/// assert_eq!(rows.section([0, 1], [2, 2])?.to_vec()?, [2, 3, 5, 6]);
/// # Result::<()>::Ok(())
/// ```
#[doc(alias = "array_view")]
pub struct ArrayView<'a, T, const N: usize = 1> {
    frame: Frame<T, N>,
    borrow: PhantomData<&'a [T]>,
}

/// A writable, `N`-dimensional view of a slice or an [`Array`](crate::Array).
///
/// What kernels write stays on the accelerator until the view is
/// [synchronized](Self::synchronize), indexed on the host or dropped.
///
/// # Panics
/// Dropping it panics if writing back fails with an error that no call has returned yet.
#[doc(alias = "array_view")]
pub struct ArrayViewMut<'a, T, const N: usize = 1> {
    frame: Frame<T, N>,
    borrow: PhantomData<&'a mut [T]>,
}

impl<'a, T: Element, const N: usize> ArrayView<'a, T, N> {
    /// A view of `data`, which is in row-major order. Nothing is copied yet.
    ///
    /// # Errors
    /// If `data` does not have exactly the extent's size.
    #[track_caller]
    pub fn new(extent: impl Into<Extent<N>>, data: &'a [T]) -> Result<Self> {
        // SAFETY: the view borrows `data`, and never writes.
        to_caller(unsafe { Frame::over(extent.into(), data.into()) }).map(Self::of)
    }

    /// The caller ties `'a` to a borrow of the frame's source.
    pub(super) fn of(frame: Frame<T, N>) -> Self {
        Self {
            frame,
            borrow: PhantomData,
        }
    }

    /// A view of the rectangle of this `extent` that starts at `origin`.
    ///
    /// # Errors
    /// If the rectangle reaches outside.
    #[track_caller]
    pub fn section(&self, origin: impl Subscript<N>, extent: impl Into<Extent<N>>) -> Result<Self> {
        to_caller(self.frame.section(origin.to_index(), extent.into())).map(Self::of)
    }

    /// Waits for queued launches, and brings the slice or array behind the view up to date.
    ///
    /// # Errors
    /// If the transfer fails, or a launch that should have written the elements did.
    #[track_caller]
    pub fn synchronize(&self) -> Result<()> {
        to_caller(self.frame.window.synchronize())
    }
}

/// The clone shares the cached copies.
impl<T: Element, const N: usize> Clone for ArrayView<'_, T, N> {
    fn clone(&self) -> Self {
        Self::of(self.frame.whole())
    }
}

impl<'a, T: Element, const N: usize> ArrayViewMut<'a, T, N> {
    /// A view of `data`, which is in row-major order. Nothing is copied yet.
    ///
    /// # Errors
    /// If `data` does not have exactly the extent's size.
    #[track_caller]
    pub fn new(extent: impl Into<Extent<N>>, data: &'a mut [T]) -> Result<Self> {
        // SAFETY: the view borrows `data` exclusively. No device uses it between calls, so
        // forgetting the view only loses what was not written back.
        to_caller(unsafe { Frame::over(extent.into(), data.into()) }).map(Self::of)
    }

    /// The caller ties `'a` to an exclusive borrow of the frame's source.
    pub(super) fn of(frame: Frame<T, N>) -> Self {
        Self {
            frame,
            borrow: PhantomData,
        }
    }

    /// Waits for queued launches, and brings the slice or array behind the view up to date.
    /// Copies on devices stay valid.
    ///
    /// # Errors
    /// If the transfer fails, or a launch that should have written the elements did.
    #[track_caller]
    pub fn synchronize(&self) -> Result<()> {
        to_caller(self.frame.window.synchronize())
    }
}

impl<T, const N: usize> Drop for ArrayViewMut<'_, T, N> {
    fn drop(&mut self) {
        let window = &mut self.frame.window;
        if window.role != Role::Root {
            return;
        }
        let Some(error) = window.write_back() else {
            return;
        };
        let error = error.reported().note(
            Label::Help,
            "call `synchronize` before dropping a view to get this as a `Result`",
        );
        if thread::panicking() {
            // A second panic would abort.
            eprintln!("a dropped view could not be written back: {error}");
        } else {
            panic!("a dropped view could not be written back: {error}");
        }
    }
}

readable!(ArrayView<'a>, Access::Read);
writable!(ArrayViewMut<'a>);
