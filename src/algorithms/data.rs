//! What the algorithms read and write.

use crate::{Array, ArrayView, ArrayViewMut, Element, Result};

/// What an algorithm can read: an array or view of rank `N`, a slice, `Vec` or fixed array, or with
/// the feature `ndarray` one of that crate's arrays.
#[diagnostic::on_unimplemented(
    message = "an algorithm cannot read `{Self}`",
    note = "pass an array, a view, or a slice of `Element`s, as in `&data[..]`"
)]
pub trait Input<T: Element, const N: usize> {
    /// A view of all the elements.
    ///
    /// # Errors
    /// If it is an `ndarray` array whose elements are not in row-major order, or have gaps.
    #[track_caller]
    fn to_view(&self) -> Result<ArrayView<'_, T, N>>;
}

/// What an algorithm can write: any [`Input`] but a read-only view.
pub trait Output<T: Element, const N: usize>: Input<T, N> {
    /// Calls `change` with a view of all the elements. A slice has the changes when this returns.
    ///
    /// # Errors
    /// If `change` or the transfer fails, or as [`to_view`](Input::to_view).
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

fn synchronized_after<T: Element, const N: usize, R>(
    mut view: ArrayViewMut<'_, T, N>,
    change: impl FnOnce(ArrayViewMut<'_, T, N>) -> Result<R>,
) -> Result<R> {
    let outcome = change(view.view_mut());
    let written = view.synchronize();
    outcome.and_then(|result| written.map(|()| result))
}

macro_rules! slices {
    ($([$($parameter:tt)*] $Slice:ty),*) => {$(
        impl<T: Element, $($parameter)*> Input<T, 1> for $Slice {
            fn to_view(&self) -> Result<ArrayView<'_, T>> {
                ArrayView::new(self.len(), self)
            }
        }

        impl<T: Element, $($parameter)*> Output<T, 1> for $Slice {
            fn with_view_mut<R>(&mut self, change: impl FnOnce(ArrayViewMut<'_, T>) -> Result<R>) -> Result<R> {
                synchronized_after(ArrayViewMut::new(self.len(), self)?, change)
            }
        }
    )*};
}

slices!([] [T], [] Vec<T>, [] Box<[T]>, [const LEN: usize] [T; LEN]);

#[cfg(feature = "ndarray")]
mod foreign {
    use ndarray::{ArrayBase, ArrayRef, Data, DataMut, Dim, Dimension};

    use super::{ArrayView, ArrayViewMut, Element, Input, Output, Result, synchronized_after};

    macro_rules! arrays {
        ($($Array:ty $(where $S:ident)?),*) => {$(
            impl<T: Element, $($S: Data<Elem = T>,)? const N: usize> Input<T, N> for $Array
            where
                Dim<[usize; N]>: Dimension,
            {
                fn to_view(&self) -> Result<ArrayView<'_, T, N>> {
                    ArrayView::from_ndarray(self)
                }
            }

            impl<T: Element, $($S: DataMut<Elem = T>,)? const N: usize> Output<T, N> for $Array
            where
                Dim<[usize; N]>: Dimension,
            {
                fn with_view_mut<R>(&mut self, change: impl FnOnce(ArrayViewMut<'_, T, N>) -> Result<R>) -> Result<R> {
                    synchronized_after(ArrayViewMut::from_ndarray(self)?, change)
                }
            }
        )*};
    }

    arrays!(ArrayRef<T, Dim<[usize; N]>>, ArrayBase<S, Dim<[usize; N]>> where S);
}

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
