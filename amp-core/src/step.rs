//! The arithmetic of indices and extents.

use std::ops;

use crate::index::for_dimensions;
use crate::subscript::sealed::Sealed;
use crate::tile::TiledIndex;
use crate::{Component, Extent, Index, Subscript};

/// The panic message of arithmetic on an [`Extent`].
pub const BAD_LENGTH: &str = "attempt to give an extent a negative or overflowing length";

/// The other operand of arithmetic on an [`Index`] or [`Extent`] of rank `N`: one of those, an
/// array of `N` integers, or an integer that stands for each component.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be combined with an index or extent of rank {N}",
    note = "use an integer, an array of {N} integers, or an index or extent of the same rank"
)]
pub trait Step<const N: usize>: Copy + Sealed {
    /// Its components, with negative ones wrapped.
    #[doc(hidden)]
    fn components(self) -> [usize; N];
}

impl<const N: usize> Sealed for Extent<N> {}

macro_rules! steps {
    ($([$($C:ident)?] $ty:ty: $components:expr;)*) => {$(
        impl<$($C: Component,)? const N: usize> Step<N> for $ty {
            #[inline]
            fn components(self) -> [usize; N] {
                $components(self)
            }
        }
    )*};
}

steps! {
    [C] C: |each: C| [each.to_component(); N];
    [C] [C; N]: |all: Self| all.to_index().0;
    [] Index<N>: Index::to_array;
    [] Extent<N>: Extent::to_array;
    [] TiledIndex<N>: |tiled: Self| tiled.global.0;
}

/// An operator on signed components, and whether it wraps. A call through a `fn` pointer would keep
/// its caller from being inlined into the host's copies for wide instructions.
trait Overflowing: Fn(isize, isize) -> (isize, bool) {}

impl<F: Fn(isize, isize) -> (isize, bool)> Overflowing for F {}

impl<const N: usize> Index<N> {
    #[inline]
    fn combining(mut a: [usize; N], b: [usize; N], op: impl Overflowing) -> Self {
        for_dimensions!(k in 0..N => a[k] = op(a[k].cast_signed(), b[k].cast_signed()).0.cast_unsigned());
        Self(a)
    }
}

impl<const N: usize> Extent<N> {
    #[inline]
    #[track_caller]
    fn combining(a: [usize; N], b: [usize; N], op: impl Overflowing) -> Self {
        let mut lengths = [0; N];
        for (k, length) in lengths.iter_mut().enumerate() {
            let (result, wrapped) = op(a[k].cast_signed(), b[k].cast_signed());
            assert!(result >= 0 && !wrapped, "{BAD_LENGTH}");
            *length = result.cast_unsigned();
        }
        Self(lengths)
    }
}

macro_rules! operators {
    ($($Op:ident::$op:ident, $Assign:ident::$assign:ident, $overflowing:ident;)*) => {$(
        operators!(@ Index $Op::$op, $Assign::$assign, $overflowing);
        operators!(@ Extent $Op::$op, $Assign::$assign, $overflowing);
    )*};
    (@ $Type:ident $Op:ident::$op:ident, $Assign:ident::$assign:ident, $overflowing:ident) => {
        impl<const N: usize, S: Step<N>> ops::$Op<S> for $Type<N> {
            type Output = Self;

            #[inline]
            #[track_caller]
            fn $op(self, step: S) -> Self {
                Self::combining(self.0, step.components(), isize::$overflowing)
            }
        }

        impl<const N: usize, S: Step<N>> ops::$Assign<S> for $Type<N> {
            #[inline]
            #[track_caller]
            fn $assign(&mut self, step: S) {
                *self = ops::$Op::$op(*self, step);
            }
        }

        // With a second type on the left, rustc could not infer that of a literal in time.
        impl<const N: usize> ops::$Op<$Type<N>> for usize {
            type Output = $Type<N>;

            #[inline]
            #[track_caller]
            fn $op(self, other: $Type<N>) -> $Type<N> {
                $Type::combining([self; N], other.0, isize::$overflowing)
            }
        }
    };
}

operators! {
    Add::add, AddAssign::add_assign, overflowing_add;
    Sub::sub, SubAssign::sub_assign, overflowing_sub;
    Mul::mul, MulAssign::mul_assign, overflowing_mul;
    Div::div, DivAssign::div_assign, overflowing_div;
    Rem::rem, RemAssign::rem_assign, overflowing_rem;
}
