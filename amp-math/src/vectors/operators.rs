//! The operators of short vectors. There are too many to mark each, so lowering knows them all as
//! the operator of the components.

use std::ops;

use amp_core::description::Meaning;
use amp_core::support::operators::{Operator, op};

use super::{Vec2, Vec3, Vec4};
use crate::{Norm, Unorm};

/// A type whose vectors have operators in kernels: a number, [`Norm`] or [`Unorm`].
pub trait Component: amp_core::Element + sealed::Sealed {}

mod sealed {
    pub trait Sealed {}

    impl<T: amp_core::Number> Sealed for T {}
    impl Sealed for crate::Norm {}
    impl Sealed for crate::Unorm {}
}

impl<T: amp_core::Element + sealed::Sealed> Component for T {}

fn componentwise<Op, T: Operator<Op>>() -> Meaning {
    Meaning::Componentwise(Box::new(T::meaning()))
}

/// Says that `Left op Right` is `Op` on components of type `T`.
macro_rules! means {
    ([$($generics:tt)*] $Left:ty, $Written:ident, $Right:ty = $Op:ident on $T:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Operator<op::$Written, $Right> for $Left {
            #[inline]
            fn meaning() -> Meaning {
                componentwise::<op::$Op, $T>()
            }
        }
    };
}

macro_rules! unary {
    ($Vector:ident [$($field:ident)*] $Op:ident::$op:ident) => {
        impl<T: ops::$Op<Output = T>> ops::$Op for $Vector<T> {
            type Output = Self;

            #[inline]
            fn $op(self) -> Self {
                Self { $($field: ops::$Op::$op(self.$field)),* }
            }
        }

        means!([T: Component + Operator<op::$Op>] $Vector<T>, $Op, Self = $Op on T);
    };
}

macro_rules! binary {
    ($Vector:ident $fields:tt $Op:ident::$op:ident for $($Scalar:ty)*) => {
        pastey::paste!(binary!(@generic $Vector $fields $Op::$op, [<$Op Assign>]::[<$op _assign>]););
        $(binary!(@scalar $Vector $fields $Op::$op $Scalar);)*
    };
    (@generic $Vector:ident [$($field:ident)*] $Op:ident::$op:ident, $Assign:ident::$assign:ident) => {
        impl<T: ops::$Op<Output = T>> ops::$Op for $Vector<T> {
            type Output = Self;

            #[inline]
            fn $op(self, other: Self) -> Self {
                Self { $($field: ops::$Op::$op(self.$field, other.$field)),* }
            }
        }

        impl<T: Copy + ops::$Op<Output = T>> ops::$Op<T> for $Vector<T> {
            type Output = Self;

            #[inline]
            fn $op(self, other: T) -> Self {
                Self { $($field: ops::$Op::$op(self.$field, other)),* }
            }
        }

        binary!(@assign $Vector $Op::$op, $Assign::$assign, $Vector<T>);
        binary!(@assign $Vector $Op::$op, $Assign::$assign, T);
    };
    (@assign $Vector:ident $Op:ident::$op:ident, $Assign:ident::$assign:ident, $Right:ty) => {
        impl<T: Copy + ops::$Op<Output = T>> ops::$Assign<$Right> for $Vector<T> {
            #[inline]
            fn $assign(&mut self, other: $Right) {
                *self = ops::$Op::$op(*self, other);
            }
        }

        means!([T: Component + Operator<op::$Op>] $Vector<T>, $Op, $Right = $Op on T);
        means!([T: Component + Operator<op::$Op>] $Vector<T>, $Assign, $Right = $Op on T);
    };
    (@scalar $Vector:ident [$($field:ident)*] $Op:ident::$op:ident $Scalar:ty) => {
        impl ops::$Op<$Vector<Self>> for $Scalar {
            type Output = $Vector<Self>;

            #[inline]
            fn $op(self, other: $Vector<Self>) -> $Vector<Self> {
                $Vector { $($field: ops::$Op::$op(self, other.$field)),* }
            }
        }

        means!([] $Scalar, $Op, $Vector<Self> = $Op on Self);
    };
}

macro_rules! operators {
    ($($Vector:ident $fields:tt)*) => {$(
        unary!($Vector $fields Neg::neg);
        unary!($Vector $fields Not::not);
        operators!(@ $Vector $fields [Norm Unorm f32 f64] Add::add Sub::sub Mul::mul Div::div);
        operators!(@ $Vector $fields [f32 f64] Rem::rem);
        operators!(@ $Vector $fields [] BitAnd::bitand BitOr::bitor BitXor::bitxor Shl::shl Shr::shr);
    )*};
    (@ $Vector:ident $fields:tt $others:tt $($Op:ident::$op:ident)*) => {$(
        operators!(@one $Vector $fields $others $Op::$op);
    )*};
    (@one $Vector:ident $fields:tt [$($Other:ty)*] $Op:ident::$op:ident) => {
        binary!($Vector $fields $Op::$op for i8 i16 i32 i64 u8 u16 u32 u64 $($Other)*);
    };
}

operators!(Vec2[x y] Vec3[x y z] Vec4[x y z w]);
