//! How an algorithm comes to see its arguments as rows with no gaps.

use super::data::{Input, Output};
use super::errors::for_caller;
use crate::{AcceleratorView, Array, ArrayView, ArrayViewMut, Element, Result, copy};

/// An input's elements in one row, which is a copy if it has gaps between its own.
pub(super) enum Row<'a, T> {
    Viewed(ArrayView<'a, T>),
    Copied(Array<T>),
}

impl<'a, T: Element> Row<'a, T> {
    #[track_caller]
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

fn blank_row<T: Element, const N: usize>(
    beside: &ArrayView<'_, T, N>,
    len: usize,
) -> Result<Array<T>> {
    Array::zeros_on(&AcceleratorView::chosen_for(beside)?, len)
}

fn in_one_row<T: Element, const N: usize>(view: &ArrayView<'_, T, N>) -> Result<Array<T>> {
    let mut row = blank_row(view, view.len())?;
    copy(view, &mut row.view_as_mut(view.extent())?)?;
    Ok(row)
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
    with_view(output, |mut view| {
        if let Ok(row) = view.view_as_mut(view.len()) {
            return change(row);
        }
        through(in_one_row(&view.view())?, view, change)
    })
}

/// The same for a `write` that sets all of the first `len` elements, and sees no others. The old
/// values may be poisoned.
#[track_caller]
pub(super) fn overwrite_row<T: Element, const N: usize>(
    output: &mut (impl Output<T, N> + ?Sized),
    len: usize,
    write: impl FnOnce(ArrayViewMut<'_, T>) -> Result<()>,
) -> Result<()> {
    with_view(output, |mut view| {
        if let Ok(row) = view.view_as_mut(len) {
            return write(row);
        }
        through(blank_row(&view.view(), len)?, view, write)
    })
}

/// Calls `change` with a row that stands in for the first elements of a view with gaps.
fn through<T: Element, const N: usize, R>(
    mut row: Array<T>,
    view: ArrayViewMut<'_, T, N>,
    change: impl FnOnce(ArrayViewMut<'_, T>) -> Result<R>,
) -> Result<R> {
    let outcome = change(row.view_mut());
    // After a failure, the copy has nothing to pass on but poison.
    let has_news = outcome.is_ok() || row.view().synchronize().is_err();
    let copied = has_news.then(|| copy_to_start(&row, view));
    outcome.and_then(|result| copied.transpose().map(|_| result))
}

/// Overwrites the first elements of `view`, which are at most a rectangle for each dimension.
fn copy_to_start<T: Element, const N: usize>(
    row: &Array<T>,
    mut view: ArrayViewMut<'_, T, N>,
) -> Result<()> {
    let (mut extent, mut origin) = (view.extent().to_array(), [0; N]);
    let (mut rest, mut outcome) = (row.view(), Ok(()));
    for k in 0..N {
        let step: usize = extent[k + 1..].iter().product();
        extent[k] = rest.len().checked_div(step).unwrap_or(0);
        let (part, later) = rest.split_at(0, extent[k] * step)?;
        if !part.is_empty() {
            let mut target = view.section_mut(origin, extent)?;
            outcome = outcome.and(copy(&part.view_as(extent)?, &mut target));
        }
        (origin[k], extent[k], rest) = (extent[k], 1, later);
    }
    outcome
}
