//! What the algorithms read and write, and how they come to see it as one row.

use std::path::Path;

use crate::{
    AcceleratorView, Array, ArrayView, ArrayViewMut, Element, Error, ErrorKind, Result, copy,
};

/// What an algorithm can read: an array or view of rank `N`, or a slice, `Vec` or fixed array.
pub trait Input<T: Element, const N: usize> {
    /// A view of all the elements.
    fn to_view(&self) -> Result<ArrayView<'_, T, N>>;
}

/// What an algorithm can write: any [`Input`] but a read-only view.
pub trait Output<T: Element, const N: usize>: Input<T, N> {
    /// Calls `change` with a view of all the elements. A slice has the changes when this returns.
    fn with_view_mut<R>(
        &mut self,
        change: impl FnOnce(ArrayViewMut<'_, T, N>) -> Result<R>,
    ) -> Result<R>;
}

impl<T: Element, const N: usize> Input<T, N> for ArrayView<'_, T, N> {
    fn to_view(&self) -> Result<ArrayView<'_, T, N>> {
        Ok(self.clone())
    }
}

macro_rules! containers {
    ($($Container:ty),*) => {$(
        impl<T: Element, const N: usize> Input<T, N> for $Container {
            fn to_view(&self) -> Result<ArrayView<'_, T, N>> {
                Ok(self.view())
            }
        }

        impl<T: Element, const N: usize> Output<T, N> for $Container {
            fn with_view_mut<R>(&mut self, change: impl FnOnce(ArrayViewMut<'_, T, N>) -> Result<R>) -> Result<R> {
                change(self.view_mut())
            }
        }
    )*};
}

containers!(Array<T, N>, ArrayViewMut<'_, T, N>);

macro_rules! slices {
    ($([$($parameter:tt)*] $Slice:ty),*) => {$(
        impl<T: Element, $($parameter)*> Input<T, 1> for $Slice {
            fn to_view(&self) -> Result<ArrayView<'_, T>> {
                ArrayView::new(self.len(), self)
            }
        }

        impl<T: Element, $($parameter)*> Output<T, 1> for $Slice {
            fn with_view_mut<R>(&mut self, change: impl FnOnce(ArrayViewMut<'_, T>) -> Result<R>) -> Result<R> {
                let mut view = ArrayViewMut::new(self.len(), self)?;
                let outcome = change(view.view_mut());
                let written = view.synchronize();
                outcome.and_then(|result| written.map(|()| result))
            }
        }
    )*};
}

slices!([] [T], [] Vec<T>, [] Box<[T]>, [const LEN: usize] [T; LEN]);

impl<T: Element, const N: usize, I: Input<T, N> + ?Sized> Input<T, N> for &I {
    fn to_view(&self) -> Result<ArrayView<'_, T, N>> {
        I::to_view(self)
    }
}

impl<T: Element, const N: usize, I: Input<T, N> + ?Sized> Input<T, N> for &mut I {
    fn to_view(&self) -> Result<ArrayView<'_, T, N>> {
        I::to_view(self)
    }
}

impl<T: Element, const N: usize, O: Output<T, N> + ?Sized> Output<T, N> for &mut O {
    fn with_view_mut<R>(
        &mut self,
        change: impl FnOnce(ArrayViewMut<'_, T, N>) -> Result<R>,
    ) -> Result<R> {
        O::with_view_mut(self, change)
    }
}

/// An input's elements in one row, which is a copy if it has gaps between its own.
pub(super) enum Row<'a, T> {
    Viewed(ArrayView<'a, T>),
    Copied(Array<T>),
}

impl<'a, T: Element> Row<'a, T> {
    pub(super) fn of<const N: usize>(input: &'a (impl Input<T, N> + ?Sized)) -> Result<Self> {
        let view = input.to_view()?;
        view.view_as(view.len())
            .map(Self::Viewed)
            .or_else(|_| in_one_row(&view).map(Self::Copied))
    }

    pub(super) fn view(&self) -> ArrayView<'_, T> {
        match self {
            Self::Viewed(view) => view.clone(),
            Self::Copied(array) => array.view(),
        }
    }
}

fn blank_row<T: Element, const N: usize>(view: &ArrayView<'_, T, N>) -> Result<Array<T>> {
    Array::zeros_on(&AcceleratorView::chosen_for(view)?, view.len())
}

fn in_one_row<T: Element, const N: usize>(view: &ArrayView<'_, T, N>) -> Result<Array<T>> {
    let mut row = blank_row(view)?;
    copy(view, &mut row.view_as_mut(view.extent())?)?;
    Ok(row)
}

/// Calls `work`. A fault in one of the algorithms' own kernels is placed at the user's call.
#[track_caller]
pub(super) fn for_caller<R>(work: impl FnOnce() -> Result<R>) -> Result<R> {
    match work() {
        Ok(result) => Ok(result),
        Err(error) => Err(error.leaving(&Path::new(file!()).with_file_name(""))),
    }
}

/// Calls `change` with a view of an output.
#[track_caller]
pub(super) fn with_view<T: Element, const N: usize, R>(
    output: &mut (impl Output<T, N> + ?Sized),
    change: impl FnOnce(ArrayViewMut<'_, T, N>) -> Result<R>,
) -> Result<R> {
    for_caller(|| output.with_view_mut(change))
}

/// Calls `change` with an output's elements in one row.
#[track_caller]
pub(super) fn with_row<T: Element, const N: usize, R>(
    output: &mut (impl Output<T, N> + ?Sized),
    change: impl FnOnce(ArrayViewMut<'_, T>) -> Result<R>,
) -> Result<R> {
    through_row(output, in_one_row, change)
}

/// The same for a `write` that sets every element, so the old ones may be poisoned.
#[track_caller]
pub(super) fn overwrite_row<T: Element, const N: usize>(
    output: &mut (impl Output<T, N> + ?Sized),
    write: impl FnOnce(ArrayViewMut<'_, T>) -> Result<()>,
) -> Result<()> {
    through_row(output, blank_row, write)
}

/// `stand_in` makes the row for an output that has gaps.
#[track_caller]
fn through_row<T: Element, const N: usize, R>(
    output: &mut (impl Output<T, N> + ?Sized),
    stand_in: fn(&ArrayView<'_, T, N>) -> Result<Array<T>>,
    change: impl FnOnce(ArrayViewMut<'_, T>) -> Result<R>,
) -> Result<R> {
    with_view(output, |mut view| {
        let extent = view.extent();
        if let Ok(row) = view.view_as_mut(extent.size()) {
            return change(row);
        }
        let mut row = stand_in(&view.view())?;
        let result = change(row.view_mut())?;
        copy(&row.view_as(extent)?, &mut view).map(|()| result)
    })
}

/// The error for arguments whose sizes do not go together.
#[track_caller]
pub(super) fn mismatch<R>(message: String) -> Result<R> {
    Err(Error::at_caller(ErrorKind::InvalidExtent, message))
}

/// Refuses an argument, which is `what`, unless it has `wanted` elements.
#[track_caller]
pub(super) fn check_len<T: Element, const N: usize>(
    what: &str,
    argument: &(impl Input<T, N> + ?Sized),
    wanted: usize,
) -> Result<()> {
    match argument.to_view()?.len() {
        len if len == wanted => Ok(()),
        len => mismatch(format!(
            "{what} should have {wanted} elements, and not {len}"
        )),
    }
}
