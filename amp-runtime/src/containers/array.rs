//! Elements that live on an accelerator.

use amp_core::{Element, Extent};

use super::common::writable;
use super::frame::{Frame, expect_size};
use super::{ArrayView, ArrayViewMut};
use crate::error::{Result, to_caller};
use crate::memory::Origin;
use crate::profile::{Cause, blame_caller};
use crate::{Accelerator, AcceleratorView};

/// An `N`-dimensional, row-major array that lives on one accelerator.
///
/// A kernel that captures it runs there. To use its elements on another accelerator, capture a
/// [`view`](Self::view) of it.
///
/// ```
/// use amp::prelude::*;
///
/// let mut grid = Array::<usize, 2>::zeros([2, 3])?;
/// parallel_for_each!(grid.extent(), |at| grid[at] = 10 * at[0] + at[1])?;
/// grid[[0, 0]] = 7;
/// assert_eq!(grid.to_vec()?, [7, 1, 2, 10, 11, 12]);
/// # Ok::<(), amp::Error>(())
/// ```
#[doc(alias = "array")]
pub struct Array<T, const N: usize = 1> {
    pub(super) frame: Frame<T, N>,
}

impl<T: Element, const N: usize> Array<T, N> {
    pub(super) fn of(frame: Frame<T, N>) -> Self {
        Self { frame }
    }

    /// An array of zeros on the default accelerator. A `bool` starts as `false`, and an enum as
    /// its first variant.
    ///
    /// # Errors
    /// If there is no such accelerator, or it has too little memory.
    #[track_caller]
    pub fn zeros(extent: impl Into<Extent<N>>) -> Result<Self> {
        Self::zeros_on(&Accelerator::default()?.default_view(), extent)
    }

    /// An array of zeros on `view`.
    ///
    /// # Errors
    /// If the accelerator cannot be opened, or has too little memory.
    #[track_caller]
    pub fn zeros_on(view: &AcceleratorView, extent: impl Into<Extent<N>>) -> Result<Self> {
        to_caller(Frame::zeros(view, extent.into())).map(Self::of)
    }

    /// A copy of `data`, which is in row-major order, on the default accelerator.
    ///
    /// # Errors
    /// As [`zeros`](Self::zeros), and if `data` does not have exactly the extent's size.
    #[track_caller]
    pub fn from_slice(extent: impl Into<Extent<N>>, data: &[T]) -> Result<Self> {
        Self::from_slice_on(&Accelerator::default()?.default_view(), extent, data)
    }

    /// A copy of `data`, which is in row-major order, on `view`.
    ///
    /// # Errors
    /// As [`zeros_on`](Self::zeros_on), and if `data` does not have exactly the extent's size.
    #[track_caller]
    pub fn from_slice_on(
        view: &AcceleratorView,
        extent: impl Into<Extent<N>>,
        data: &[T],
    ) -> Result<Self> {
        let extent = extent.into();
        to_caller(expect_size(extent, data.len()))?;
        let mut array = Self::zeros_on(view, extent)?;
        let _blame = blame_caller(Cause::Call("from_slice"));
        array.copy_from_slice(data)?;
        Ok(array)
    }

    /// A copy of an array or view, on `view`.
    ///
    /// # Errors
    /// As [`zeros_on`](Self::zeros_on) and [`copy`](crate::copy).
    #[track_caller]
    pub fn from_view_on(view: &AcceleratorView, source: &ArrayView<'_, T, N>) -> Result<Self> {
        let mut array = Self::zeros_on(view, source.extent())?;
        crate::copy(source, &mut array).map(|()| array)
    }

    /// A copy of an array or view, on the default accelerator.
    ///
    /// # Errors
    /// As [`zeros`](Self::zeros) and [`copy`](crate::copy).
    #[track_caller]
    pub fn from_view(source: &ArrayView<'_, T, N>) -> Result<Self> {
        Self::from_view_on(&Accelerator::default()?.default_view(), source)
    }

    /// An array of zeros on `host`, in memory that is pinned for the device of `associate`.
    ///
    /// Copies to and from that device run at the speed of the bus, and
    /// [`copy_async`](crate::copy_async) needs no memory in between. A kernel that captures a view
    /// of it runs on `associate`.
    ///
    /// # Errors
    /// If the host has too little memory.
    #[track_caller]
    pub fn staging(associate: &AcceleratorView, extent: impl Into<Extent<N>>) -> Result<Self> {
        let origin = Origin::Staging {
            associate: associate.clone(),
        };
        to_caller(Frame::owning(extent.into(), origin)).map(Self::of)
    }

    /// Another array with the same elements, in the same place.
    ///
    /// # Errors
    /// As [`from_view_on`](Self::from_view_on).
    #[track_caller]
    pub fn try_clone(&self) -> Result<Self> {
        let mut array = match &self.frame.window.storage.origin {
            Origin::Staging { associate } => Self::staging(associate, self.extent())?,
            _ => Self::zeros_on(self.accelerator_view(), self.extent())?,
        };
        crate::copy(self, &mut array).map(|()| array)
    }

    /// Where it lives.
    #[doc(alias = "get_accelerator_view")]
    pub fn accelerator_view(&self) -> &AcceleratorView {
        self.frame
            .window
            .storage
            .home()
            .expect("an array has a home")
    }

    /// What a [staging](Self::staging) array was made for; for any other, where it lives.
    #[doc(alias = "get_associated_accelerator_view")]
    pub fn associated_accelerator_view(&self) -> &AcceleratorView {
        self.frame
            .window
            .storage
            .associate()
            .expect("an array has a home")
    }
}

writable!(Array);
