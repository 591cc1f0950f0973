//! A method for each way to pick distinct components, by position and by colour.

use amp_core::Element;
use amp_macros::restrict;

use super::{Vec2, Vec3, Vec4};

macro_rules! swizzle {
    // One component by position is a field.
    ($Vector:ident [$field:ident $colour:ident]) => {pastey::paste! {
        #[restrict]
        impl<T: Element> $Vector<T> {
            #[doc = concat!("The component `", stringify!($field), "`.")]
            #[inline]
            pub fn $colour(self) -> T {
                self.$field
            }

            #[doc = concat!("Assigns to the component `", stringify!($field), "`.")]
            #[inline]
            pub fn [<set_ $colour>](&mut self, value: T) {
                self.$field = value;
            }
        }
    }};
    ($Vector:ident $a:tt $b:tt) => { swizzle!(@ $Vector Vec2 x $a y $b); };
    ($Vector:ident $a:tt $b:tt $c:tt) => { swizzle!(@ $Vector Vec3 x $a y $b z $c); };
    ($Vector:ident $a:tt $b:tt $c:tt $d:tt) => { swizzle!(@ $Vector Vec4 x $a y $b z $c w $d); };
    (@ $Vector:ident $Part:ident $($to:ident [$field:ident $colour:ident])*) => {pastey::paste! {
        swizzle!(@named $Vector $Part [<$($field)*>] [<set_ $($field)*>] $($to $field)*);
        swizzle!(@named $Vector $Part [<$($colour)*>] [<set_ $($colour)*>] $($to $field)*);
    }};
    (@named $Vector:ident $Part:ident $get:ident $set:ident $($to:ident $field:ident)*) => {
        #[restrict]
        impl<T: Element> $Vector<T> {
            #[doc = concat!("The components `", stringify!($($field),*), "`.")]
            #[inline]
            pub fn $get(self) -> $Part<T> {
                $Part::<T> { $($to: self.$field),* }
            }

            #[doc = concat!("Assigns to the components `", stringify!($($field),*), "`.")]
            #[inline]
            pub fn $set(&mut self, value: $Part<T>) {
                $(self.$field = value.$to;)*
            }
        }
    };
}

/// Extends the components picked so far by each of those left, and so on.
macro_rules! swizzles {
    ($Vector:ident [$($picked:tt)*] [$($passed:tt)*] []) => {};
    ($Vector:ident [$($picked:tt)*] [$($passed:tt)*] [$next:tt $($rest:tt)*]) => {
        swizzle!($Vector $($picked)* $next);
        swizzles!($Vector [$($picked)* $next] [] [$($passed)* $($rest)*]);
        swizzles!($Vector [$($picked)*] [$($passed)* $next] [$($rest)*]);
    };
}

swizzles!(Vec2 [] [] [[x r] [y g]]);
swizzles!(Vec3 [] [] [[x r] [y g] [z b]]);
swizzles!(Vec4 [] [] [[x r] [y g] [z b] [w a]]);
