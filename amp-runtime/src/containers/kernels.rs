//! The twins that let kernels make views.

use amp_core::Element;
use amp_core::description::Meaning;
use amp_core::support::names::{ClonedInPlace, Operator, op};
use amp_core::support::twins::results::Failure;
use amp_core::support::twins::shapes::{Shaped, Viewing};
use amp_core::support::twins::{Method, ShapeMethod};
use amp_core::tile::TileStatic;

use crate::{Array, ArrayView, ArrayViewMut, Error};

impl Failure for Error {}

impl<T: Element, const N: usize> ClonedInPlace for ArrayView<'_, T, N> {}

macro_rules! shaped {
    ($($ty:ty),*) => {$(
        // Twins are called only in dead code, where lifetimes are not checked.
        impl<T: Element, const N: usize> Shaped<N> for $ty {
            type Error = Error;
            type Shared<U: Element, const M: usize> = ArrayView<'static, U, M>;
            type Exclusive<U: Element, const M: usize> = ArrayViewMut<'static, U, M>;
        }
    )*};
}

shaped!(Array<T, N>, ArrayView<'_, T, N>, ArrayViewMut<'_, T, N>);

macro_rules! views {
    ($($View:ident: $($mutable:ident)?;)*) => {$(
        impl<'a, T: Element, const N: usize> Viewing<N> for $View<'a, T, N> {
            type Data = &'a $($mutable)? [T];
        }

        #[diagnostic::do_not_recommend]
        impl<T, const N: usize> Operator<op::From, &$($mutable)? TileStatic<T, N>> for $View<'_, T, N> {
            fn meaning() -> Meaning {
                Meaning::Method(Method::Shape(ShapeMethod::View), None)
            }
        }
    )*};
}

views! {
    ArrayView: ;
    ArrayViewMut: mut;
}
