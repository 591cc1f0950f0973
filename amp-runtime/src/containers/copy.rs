//! Copies between arrays, views and slices.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use amp_core::Element;

use super::frame::Frame;
use super::{ArrayView, ArrayViewMut};
use crate::CompletionFuture;
use crate::error::{Error, ErrorKind, Result};
use crate::memory::Timing;
use crate::profile::for_caller;

/// Overwrites every element of `target` with that of `source`, wherever each is.
///
/// Between places on one device the copy is queued there, and nothing crosses the bus. A slice
/// counts as being in row-major order.
///
/// ```
/// # use amp_runtime::{Array, Result, copy};
/// let rows = Array::from_slice([2, 3], &[1, 2, 3, 4, 5, 6])?;
/// let mut grid = Array::<i32, 2>::zeros([2, 4])?;
/// copy(&rows.section([0, 1], [2, 2])?, &mut grid.section_mut([0, 2], [2, 2])?)?;
/// assert_eq!(grid.to_vec()?, [0, 0, 2, 3, 0, 0, 5, 6]);
/// # Result::<()>::Ok(())
/// ```
///
/// # Errors
/// If the extents differ, and then nothing has changed. If a transfer fails, or a launch that
/// should have written `source` did; reading `target` then gives the same error.
#[doc(alias = "copy_to")]
#[track_caller]
pub fn copy<T: Element, const N: usize>(
    source: &(impl CopySource<T, N> + ?Sized),
    target: &mut (impl CopyTarget<T, N> + ?Sized),
) -> Result<()> {
    for_caller("copy", || target.receive(source.frame()))
}

/// Starts a [`copy`]. `source` may be changed or dropped at once, and whatever next uses `target`
/// waits by itself.
///
/// For an array or view it returns a [`CompletionFuture`], and for a slice a [`PendingCopy`].
/// Only a [staging array](crate::Array::staging) is read and written in place; other host memory
/// is copied once more, or before the call returns if that is quicker. Between two devices, the call waits until the data has left the first.
///
/// # Errors
/// As `copy`, for what fails before the call returns.
#[track_caller]
pub fn copy_async<'t, T: Element, Target: CopyTarget<T, N> + ?Sized, const N: usize>(
    source: &(impl CopySource<T, N> + ?Sized),
    target: &'t mut Target,
) -> Result<Target::Pending<'t>> {
    for_caller("copy_async", move || {
        target.begin_to_receive(source.frame())
    })
}

/// The source of a copy.
pub enum End<'a, T, const N: usize> {
    Frame(&'a Frame<T, N>),
    Slice(&'a [T]),
}

/// Seals the public traits.
pub trait Framed<T, const N: usize> {
    fn frame(&self) -> End<'_, T, N>;
}

/// What [`copy`] can read: an array or view of rank `N`, or a slice, `Vec` or fixed array.
pub trait CopySource<T: Element, const N: usize>: Framed<T, N> {}

/// What [`copy`] can write: any [`CopySource`] but a read-only view.
pub trait CopyTarget<T: Element, const N: usize>: CopySource<T, N> {
    /// What [`copy_async`] returns.
    type Pending<'t>
    where
        Self: 't;

    #[doc(hidden)]
    fn receive(&mut self, source: End<'_, T, N>) -> Result<()>;

    #[doc(hidden)]
    fn begin_to_receive(&mut self, source: End<'_, T, N>) -> Result<Self::Pending<'_>>;
}

impl<T: Element, const N: usize> End<'_, T, N> {
    pub(super) fn copy_to(
        self,
        target: &mut Frame<T, N>,
        timing: Timing,
    ) -> Result<Option<CompletionFuture>> {
        match self {
            Self::Frame(source) => target.copy_from(source, timing),
            Self::Slice(source) => {
                let source = ArrayView::for_copy(target.shape.extent, source)?;
                target.copy_from(&source.frame, timing)
            }
        }
    }

    /// A view of `target` in the source's shape.
    fn shape<'t>(&self, target: &'t mut [T]) -> Result<ArrayViewMut<'t, T, N>> {
        let extent = match self {
            Self::Frame(source) => source.shape.extent,
            Self::Slice(source) if source.len() == target.len() => {
                std::array::from_fn(|k| if k == 0 { source.len() } else { 1 }).into()
            }
            Self::Slice(source) => {
                let message = format!(
                    "cannot copy {} elements to a slice of {}",
                    source.len(),
                    target.len()
                );
                return Err(Error::new(ErrorKind::InvalidExtent, message));
            }
        };
        ArrayViewMut::for_copy(extent, target)
    }
}

macro_rules! slices {
    ($([$($parameter:tt)*] $Slice:ty),*) => {$(
        impl<T: Element, const N: usize, $($parameter)*> Framed<T, N> for $Slice {
            fn frame(&self) -> End<'_, T, N> {
                End::Slice(self)
            }
        }

        impl<T: Element, const N: usize, $($parameter)*> CopySource<T, N> for $Slice {}

        impl<T: Element, const N: usize, $($parameter)*> CopyTarget<T, N> for $Slice {
            type Pending<'t> = PendingCopy<'t, T, N>;

            fn receive(&mut self, source: End<'_, T, N>) -> Result<()> {
                source.shape(self)?.receive(source).map_err(Error::reported)
            }

            fn begin_to_receive(&mut self, source: End<'_, T, N>) -> Result<Self::Pending<'_>> {
                let mut target = source.shape(self)?;
                let end = target.begin_to_receive(source).map_err(Error::reported)?;
                Ok(PendingCopy { target, end })
            }
        }
    )*};
}

slices!([] [T], [] Vec<T>, [const LEN: usize] [T; LEN]);

/// A copy to a slice, which stays borrowed until it has the data.
///
/// Waiting, awaiting or dropping completes the copy. After `mem::forget` the slice may lack it.
///
/// # Panics
/// Dropping it panics if the copy fails with an error that no call has returned yet.
#[must_use = "dropping it waits for the copy"]
pub struct PendingCopy<'a, T, const N: usize = 1> {
    target: ArrayViewMut<'a, T, N>,
    end: CompletionFuture,
}

impl<T: Element, const N: usize> PendingCopy<'_, T, N> {
    /// The end of the device's part, for a timeout, a callback or a blocking marker.
    pub fn completion(&self) -> &CompletionFuture {
        &self.end
    }

    /// Waits until the slice has the data.
    ///
    /// # Errors
    /// If the copy failed.
    #[doc(alias = "get")]
    #[track_caller]
    pub fn wait(self) -> Result<()> {
        self.target.synchronize()
    }
}

impl<T, const N: usize> Unpin for PendingCopy<'_, T, N> {}

impl<T: Element, const N: usize> Future for PendingCopy<'_, T, N> {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        let outcome = ready!(Pin::new(&mut self.end).poll(context));
        Poll::Ready(outcome.and(self.target.synchronize()))
    }
}

impl<T, const N: usize> fmt::Debug for PendingCopy<'_, T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PendingCopy").field(&self.end).finish()
    }
}
