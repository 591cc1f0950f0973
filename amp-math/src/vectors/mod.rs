//! Short vectors.

mod operators;
mod swizzles;

use std::ops::{Add, Index, IndexMut, Mul, Sub};

use amp_macros::{Element, restrict};

use crate::{Norm, Unorm};
pub use operators::Component;

macro_rules! vector {
    ($Name:ident $len:literal: $first:ident $($field:ident)*) => {
        #[doc = concat!("A vector of ", $len, " components; zero by default.")]
        #[doc(alias = "short_vector")]
        #[restrict]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Element)]
        #[repr(C)]
        #[expect(missing_docs, reason = "the fields are the components")]
        pub struct $Name<T> {
            pub $first: T,
            $(pub $field: T),*
        }

        impl<T> $Name<T> {
            /// The number of components.
            #[doc(alias = "size")]
            pub const LEN: usize = $len;
        }

        #[restrict]
        impl<T: amp_core::Element> $Name<T> {
            /// The vector of these components.
            #[inline]
            pub const fn new($first: T, $($field: T),*) -> Self {
                Self { $first, $($field),* }
            }

            /// The vector with `value` for each component.
            #[inline]
            pub const fn splat(value: T) -> Self {
                Self { $first: value, $($field: value),* }
            }

            /// The vector of these components.
            #[inline]
            pub const fn from_array([$first, $($field),*]: [T; $len]) -> Self {
                Self { $first, $($field),* }
            }

            /// Its components.
            #[inline]
            pub const fn to_array(self) -> [T; $len] {
                [self.$first, $(self.$field),*]
            }

            /// The vector of `convert` of each component, as in `v.map(|c| c as f32)`.
            #[inline]
            pub fn map<U: amp_core::Element>(self, mut convert: impl FnMut(T) -> U) -> $Name<U> {
                $Name { $first: convert(self.$first), $($field: convert(self.$field)),* }
            }

            /// The sum of the products of the components, added in order.
            #[inline]
            pub fn dot(self, other: Self) -> T
            where
                T: Add<Output = T> + Mul<Output = T>,
            {
                self.$first * other.$first $(+ self.$field * other.$field)*
            }
        }

        #[restrict]
        impl<T: amp_core::Float> $Name<T> {
            /// The square root of its [`dot`](Self::dot) product with itself.
            #[doc(alias("norm", "magnitude"))]
            #[inline]
            pub fn length(self) -> T {
                self.dot(self).sqrt()
            }

            /// Itself divided by its [`length`](Self::length), which for zeros gives NaNs.
            #[inline]
            #[must_use]
            pub fn normalize(self) -> Self {
                let length = self.length();
                self.map(|component| component / length)
            }
        }

        #[restrict]
        impl<T: amp_core::Element> Index<usize> for $Name<T> {
            type Output = T;

            #[inline]
            #[track_caller]
            fn index(&self, position: usize) -> &T {
                [&self.$first, $(&self.$field),*][position]
            }
        }

        #[restrict]
        impl<T: amp_core::Element> IndexMut<usize> for $Name<T> {
            #[inline]
            #[track_caller]
            fn index_mut(&mut self, position: usize) -> &mut T {
                [&mut self.$first, $(&mut self.$field),*][position]
            }
        }

        #[restrict]
        impl<T: amp_core::Element> From<$Name<T>> for [T; $len] {
            #[inline]
            fn from(vector: $Name<T>) -> Self {
                vector.to_array()
            }
        }

        #[restrict]
        impl<T: amp_core::Element> From<[T; $len]> for $Name<T> {
            #[inline]
            fn from(components: [T; $len]) -> Self {
                Self::from_array(components)
            }
        }
    };
}

vector!(Vec2 2: x y);
vector!(Vec3 3: x y z);
vector!(Vec4 4: x y z w);

#[restrict]
impl<T: Component + Mul<Output = T> + Sub<Output = T>> Vec3<T> {
    /// The cross product.
    #[inline]
    pub fn cross(self, other: Self) -> Self {
        self.yzx() * other.zxy() - self.zxy() * other.yzx()
    }
}

macro_rules! aliases {
    ($($Name:ident: $T:ty),*) => {$(
        aliases!(@ $Name $T: 2 3 4);
    )*};
    (@ $Name:ident $T:ty: $($len:literal)*) => {pastey::paste! {$(
        #[doc = concat!("C++ AMP's `", stringify!([<$Name:lower _ $len>]), "`.")]
        #[doc(alias = $Name:lower "_" $len)]
        pub type [<$Name $len>] = [<Vec $len>]<$T>;
    )*}};
}

aliases!(Int: i32, Uint: u32, Float: f32, Double: f64, Norm: Norm, Unorm: Unorm);
