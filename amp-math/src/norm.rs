//! Floats that are held to a range.

use std::{fmt, ops};

use amp_macros::{Element, restrict};

use crate::direct3d::clamp;

macro_rules! normalised {
    ($(#[$doc:meta])* $Name:ident from $least:literal) => {
        $(#[$doc])*
        ///
        /// Making one clamps, and so does each operator. A NaN is taken as zero.
        #[restrict]
        #[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Element)]
        #[repr(transparent)]
        pub struct $Name(f32);

        impl $Name {
            /// Zero.
            pub const ZERO: Self = Self(0.0);
            /// The least value.
            pub const MIN: Self = Self($least);
            /// One.
            pub const MAX: Self = Self(1.0);
        }

        #[restrict]
        impl $Name {
            /// The nearest value to `x`.
            #[inline]
            pub fn new(x: f32) -> Self {
                Self(if x.is_nan() { 0.0 } else { clamp(x, $least, 1.0) })
            }

            /// Its value.
            #[inline]
            pub fn get(self) -> f32 {
                self.0
            }
        }

        #[restrict]
        impl From<$Name> for f32 {
            #[inline]
            fn from(x: $Name) -> Self {
                x.0
            }
        }

        impl fmt::Display for $Name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        normalised!(@ $Name Add::add, AddAssign::add_assign, +);
        normalised!(@ $Name Sub::sub, SubAssign::sub_assign, -);
        normalised!(@ $Name Mul::mul, MulAssign::mul_assign, *);
        normalised!(@ $Name Div::div, DivAssign::div_assign, /);
    };
    (@ $Name:ident $Op:ident::$op:ident, $Assign:ident::$assign:ident, $sign:tt) => {
        #[restrict]
        impl ops::$Op for $Name {
            type Output = Self;

            #[inline]
            fn $op(self, other: Self) -> Self {
                Self::new(self.0 $sign other.0)
            }
        }

        #[restrict]
        impl ops::$Assign for $Name {
            #[inline]
            fn $assign(&mut self, other: Self) {
                *self = *self $sign other;
            }
        }
    };
}

normalised! {
    /// An `f32` in `-1.0..=1.0`.
    #[doc(alias = "norm")]
    Norm from -1.0
}

normalised! {
    /// An `f32` in `0.0..=1.0`.
    #[doc(alias = "unorm")]
    Unorm from 0.0
}

#[restrict]
impl ops::Neg for Norm {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

#[restrict]
impl From<Unorm> for Norm {
    #[inline]
    fn from(x: Unorm) -> Self {
        Self(x.0)
    }
}
