//! Borrowed elements that stay cached on accelerators between launches.

#![expect(unsafe_code, reason = "ties frames to the borrows of their elements")]

use std::marker::PhantomData;
use std::thread;

use amp_core::tile::TileStatic;
use amp_core::{Element, Extent};

use super::backing::Backing;
use super::common::{readable, writable};
use super::frame::Frame;
use super::parts::parts;
use crate::error::{Label, Result, to_caller};
use crate::memory::{Origin, Role, Timing, Window};
use crate::profile::for_caller;
use crate::{Accelerator, AcceleratorView, CompletionFuture};

/// A read-only, `N`-dimensional view of a slice or an [`Array`](crate::Array).
///
/// Elements go to an accelerator when a kernel first needs them there, and stay for later ones.
///
/// ```
/// use amp::prelude::*;
///
/// let (rows, mut lasts) = (ArrayView::new([2, 3], &[1, 2, 3, 4, 5, 6])?, [0; 2]);
/// parallel_for_each!(2, |r| lasts[r] = rows[[r, 2]])?;
/// assert_eq!(lasts, [3, 6]);
/// assert_eq!(rows.section([0, 1], [2, 2])?.to_vec()?, [2, 3, 5, 6]);
/// # Ok::<(), amp::Error>(())
/// ```
#[doc(alias = "array_view")]
pub struct ArrayView<'a, T, const N: usize = 1> {
    pub(super) frame: Frame<T, N>,
    borrow: PhantomData<&'a [T]>,
}

/// A writable, `N`-dimensional view of a slice or an [`Array`](crate::Array).
///
/// What kernels write stays on the accelerator until the view is
/// [synchronized](Self::synchronize), indexed on the host or dropped.
///
/// ```
/// use amp::prelude::*;
///
/// let mut data = vec![1; 4];
/// let mut view = ArrayViewMut::new(4, &mut data)?;
/// for _ in 0..10 {
///     parallel_for_each!(view.extent(), |i| view[i] *= 2)?;
/// }
/// view.synchronize()?;
/// drop(view);
/// assert_eq!(data, [1024; 4]);
/// # Ok::<(), amp::Error>(())
/// ```
///
/// # Panics
/// Dropping it panics if writing back fails with an error that no call has returned yet.
#[doc(alias = "array_view")]
pub struct ArrayViewMut<'a, T, const N: usize = 1> {
    pub(super) frame: Frame<T, N>,
    borrow: PhantomData<&'a mut [T]>,
}

impl<'a, T: Element, const N: usize> ArrayView<'a, T, N> {
    /// A view of `data`, which is in row-major order. Nothing is copied yet.
    ///
    /// # Errors
    /// If `data` does not have exactly the extent's size.
    #[inline]
    #[track_caller]
    pub fn new(extent: impl Into<Extent<N>>, data: &'a [T]) -> Result<Self> {
        // SAFETY: the view borrows `data`, and never writes.
        to_caller(unsafe { Frame::viewing(extent.into(), data.into()) }).map(Self::of)
    }

    /// A view of one end of a copy.
    pub(super) fn for_copy(extent: Extent<N>, data: &'a [T]) -> Result<Self> {
        // SAFETY: as in `new`.
        unsafe { Frame::over(extent, data.into(), Origin::Lent) }.map(Self::of)
    }

    /// The caller ties `'a` to a borrow of the frame's source.
    #[inline]
    pub(super) fn of(frame: Frame<T, N>) -> Self {
        Self {
            frame,
            borrow: PhantomData,
        }
    }

    #[inline]
    pub(super) fn lend(frame: &Frame<T, N>) -> &Frame<T, N> {
        frame
    }

    parts!([&] "read-only" ArrayView<'a>: section, split_at, chunks, project, view_as, reinterpret_as);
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
    #[inline]
    #[track_caller]
    pub fn new(extent: impl Into<Extent<N>>, data: &'a mut [T]) -> Result<Self> {
        // SAFETY: the view borrows `data` exclusively. No device uses it between calls, so
        // forgetting the view only loses what was not written back.
        to_caller(unsafe { Frame::viewing(extent.into(), data.into()) }).map(Self::of)
    }

    /// A view of one end of a copy.
    pub(super) fn for_copy(extent: Extent<N>, data: &'a mut [T]) -> Result<Self> {
        // SAFETY: as in `new`.
        unsafe { Frame::over(extent, data.into(), Origin::Lent) }.map(Self::of)
    }

    /// The caller ties `'a` to an exclusive borrow of the frame's source.
    #[inline]
    pub(super) fn of(frame: Frame<T, N>) -> Self {
        Self {
            frame,
            borrow: PhantomData,
        }
    }

    /// Notes that views of `frame` are about to be made that can write.
    #[inline]
    pub(super) fn lend(frame: &mut Frame<T, N>) -> &Frame<T, N> {
        frame.window.expect_changes();
        frame
    }
}

impl<T: Element, const N: usize> ArrayViewMut<'static, T, N> {
    /// A view of zeros with nothing behind it, for intermediate results. It takes memory only
    /// where it is used, and is written back nowhere.
    ///
    /// # Errors
    /// If the extent is too large to address.
    #[track_caller]
    pub fn without_source(extent: impl Into<Extent<N>>) -> Result<Self> {
        to_caller(Frame::owning(extent.into(), Origin::Nowhere)).map(Self::of)
    }
}

macro_rules! of_tile_memory {
    ($View:ident $($mutable:ident)?) => {
        /// A view of a tile's memory, for a kernel to pass on or take parts of.
        impl<'a, T: Element, const N: usize> From<&'a $($mutable)? TileStatic<T, N>> for $View<'a, T, N> {
            #[inline]
            fn from(memory: &'a $($mutable)? TileStatic<T, N>) -> Self {
                let (first, shape) = memory.elements();
                // SAFETY: the view borrows the handle, and makes references as that does.
                Self::of(unsafe { Frame::bare(first, shape) })
            }
        }
    };
}

of_tile_memory!(ArrayView);
of_tile_memory!(ArrayViewMut mut);

/// What both kinds of view have.
macro_rules! synchronized {
    ($($Type:ident),*) => {$(
        impl<T: Element, const N: usize> $Type<'_, T, N> {
            /// Where the array or slice behind it lives, if there is one.
            #[doc(alias = "get_source_accelerator_view")]
            pub fn source_accelerator_view(&self) -> Option<AcceleratorView> {
                let storage = &self.frame.window.storage;
                let host = || Accelerator::host().default_view();
                let has_source = !matches!(storage.origin, Origin::Nowhere);
                has_source.then(|| storage.home().map_or_else(host, Clone::clone))
            }

            /// Waits for queued launches, and brings the slice or array behind the view up to
            /// date. Copies on devices stay valid.
            ///
            /// # Errors
            /// If the transfer fails, or a launch that should have written the elements did.
            #[track_caller]
            pub fn synchronize(&self) -> Result<()> {
                for_caller("synchronize", || self.frame.window.synchronize(Timing::Blocking)).map(drop)
            }

            /// Starts to [`synchronize`](Self::synchronize). A slice gets the data, from memory on
            /// the host, when the view is next used or dropped.
            ///
            /// # Errors
            /// As `synchronize`, for what fails before the call returns.
            #[track_caller]
            pub fn synchronize_async(&self) -> Result<CompletionFuture> {
                for_caller("synchronize_async", || self.frame.window.synchronize(Timing::Queued))
                    .map(CompletionFuture::or_ended)
            }

            /// Brings the elements to the accelerator of `view`, ahead of the kernels that will
            /// need them there. Other copies stay valid.
            ///
            /// # Errors
            /// As [`synchronize`](Self::synchronize), and if the accelerator has too little memory.
            #[track_caller]
            pub fn synchronize_to(&self, view: &AcceleratorView) -> Result<()> {
                for_caller("synchronize_to", || self.frame.window.synchronize_to(view, Timing::Blocking)).map(drop)
            }

            /// Starts to [`synchronize_to`](Self::synchronize_to).
            ///
            /// # Errors
            /// As `synchronize_to`, for what fails before the call returns.
            #[track_caller]
            pub fn synchronize_to_async(&self, view: &AcceleratorView) -> Result<CompletionFuture> {
                for_caller("synchronize_to_async", || self.frame.window.synchronize_to(view, Timing::Queued))
                    .map(CompletionFuture::or_ended)
            }
        }
    )*};
}

synchronized!(ArrayView, ArrayViewMut);

impl<T, const N: usize> Drop for ArrayViewMut<'_, T, N> {
    #[inline]
    fn drop(&mut self) {
        if let Backing::Window(window) = &mut self.frame.window
            && window.role == Role::Root
        {
            write_back(window);
        }
    }
}

fn write_back(window: &mut Window) {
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

readable!(ArrayView<'a>);
writable!(ArrayViewMut<'a>);
