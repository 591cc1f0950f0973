//! Conversions to and from `ndarray`'s arrays.

use amp_core::{Element, Extent};
use ndarray::{ArrayRef, Dim, Dimension};

use crate::error::{Error, ErrorKind, Result, to_caller};
use crate::profile::for_caller;
use crate::{Accelerator, AcceleratorView, Array, ArrayView, ArrayViewMut};

type Ix<const N: usize> = Dim<[usize; N]>;

fn extent_of<T, const N: usize>(array: &ArrayRef<T, Ix<N>>) -> Extent<N>
where
    Ix<N>: Dimension,
{
    Extent::new(std::array::from_fn(|k| array.shape()[k]))
}

#[track_caller]
fn row_major<S>(elements: Option<S>) -> Result<S> {
    let message = "a view needs elements in row-major order with no gaps; capture the array as it is, or copy it with `Array::from_ndarray`";
    to_caller(elements.ok_or_else(|| Error::new(ErrorKind::InvalidExtent, message)))
}

impl<T: Element, const N: usize> Array<T, N>
where
    Ix<N>: Dimension,
{
    /// A copy of `source`, whatever its strides, on the default accelerator.
    ///
    /// # Errors
    /// As [`from_slice`](Self::from_slice).
    #[track_caller]
    pub fn from_ndarray(source: &ArrayRef<T, Ix<N>>) -> Result<Self> {
        Self::from_ndarray_on(&Accelerator::default()?.default_view(), source)
    }

    /// The same on the accelerator of `view`.
    ///
    /// # Errors
    /// As [`from_slice_on`](Self::from_slice_on).
    #[track_caller]
    pub fn from_ndarray_on(view: &AcceleratorView, source: &ArrayRef<T, Ix<N>>) -> Result<Self> {
        let mut array = Self::zeros_on(view, extent_of(source))?;
        for_caller("from_ndarray", || array.frame.copy_from_ndarray(source)).map(|()| array)
    }
}

macro_rules! views {
    ($($View:ident: $as_slice:ident $($mutable:ident)?;)*) => {$(
        impl<'a, T: Element, const N: usize> $View<'a, T, N> where Ix<N>: Dimension {
            /// A view of `source`, which stays cached on devices between launches.
            ///
            /// # Errors
            /// If its elements are not in row-major order, or have gaps.
            #[track_caller]
            pub fn from_ndarray(source: &'a $($mutable)? ArrayRef<T, Ix<N>>) -> Result<Self> {
                Self::new(extent_of(source), row_major(source.$as_slice())?)
            }
        }
    )*};
}

views! {
    ArrayView: as_slice;
    ArrayViewMut: as_slice_mut mut;
}

macro_rules! copies {
    ($($ty:ty),*) => {$(
        impl<T: Element, const N: usize> $ty where Ix<N>: Dimension {
            /// Waits for queued launches, and copies the elements out.
            ///
            /// # Errors
            /// As [`to_vec`](Self::to_vec), and if the extent is too large for `ndarray`.
            #[track_caller]
            pub fn to_ndarray(&self) -> Result<ndarray::Array<T, Ix<N>>> {
                let mut dim = Ix::<N>::zeros(N);
                dim.slice_mut().copy_from_slice(&self.extent().to_array());
                let array = ndarray::Array::from_shape_vec(dim, self.to_vec()?);
                to_caller(array.map_err(|error| Error::new(ErrorKind::InvalidExtent, error.to_string())))
            }
        }
    )*};
}

copies!(Array<T, N>, ArrayView<'_, T, N>, ArrayViewMut<'_, T, N>);
