//! What textures hold, and what kernels see of it.

use super::{Float4, Norm, Unorm, Vec2, Vec3, Vec4};
use crate::{Element, restrict};

/// An element of a [`Texture`](super::Texture): a [`Channel`], or a short vector of them.
#[restrict]
pub trait Texel: Element {
    /// What it is widened to when it is read.
    type Value: Element;

    /// Its value.
    fn value(self) -> Self::Value;

    /// The texel that is nearest to `value`.
    fn nearest(value: Self::Value) -> Self;

    /// Makes it the [`nearest`](Self::nearest) to `value`.
    #[inline]
    fn set(&mut self, value: Self::Value) {
        *self = Self::nearest(value);
    }
}

/// A texel of one component.
pub trait Channel: Texel {}

/// A texel that can be sampled: one of `f32`s, `f16`s or normalised channels.
#[restrict]
pub trait Filtered: Texel {
    /// The level that stands for one. Levels are blended, and divided by this only at the end.
    #[doc(hidden)]
    const FULL: f32;

    /// Channels that it lacks are zero, or full for alpha.
    #[doc(hidden)]
    fn levels(self) -> Float4;

    #[doc(hidden)]
    fn from_rgba(rgba: Float4) -> Self::Value;
}

macro_rules! channel {
    ($T:ty as $Value:ty, |$texel:ident| $widen:expr, |$value:ident| $narrow:expr) => {
        #[restrict]
        impl Texel for $T {
            type Value = $Value;

            #[inline]
            fn value(self) -> $Value {
                let $texel = self;
                $widen
            }

            #[inline]
            fn nearest($value: $Value) -> Self {
                $narrow
            }
        }

        impl Channel for $T {}
    };
}

macro_rules! filtered {
    ($T:ty, $full:expr, |$texel:ident| $level:expr, |$red:ident| $value:expr) => {
        #[restrict]
        impl Filtered for $T {
            const FULL: f32 = $full;

            #[inline]
            fn levels(self) -> Float4 {
                let $texel = self;
                Vec4::new($level, 0.0, 0.0, Self::FULL)
            }

            #[inline]
            fn from_rgba(rgba: Float4) -> Self::Value {
                let $red = rgba.x;
                $value
            }
        }
    };
}

channel!(u32 as u32, |texel| texel, |value| value);
channel!(i32 as i32, |texel| texel, |value| value);
channel!(f32 as f32, |texel| texel, |value| value);
channel!(f64 as f64, |texel| texel, |value| value);
channel!(u8 as u32, |texel| texel as u32, |value| value.min(0xFF)
    as u8);
channel!(u16 as u32, |texel| texel as u32, |value| value.min(0xFFFF)
    as u16);
channel!(
    i8 as i32,
    |texel| texel as i32,
    |value| value.clamp(-0x80, 0x7F) as i8
);
channel!(
    i16 as i32,
    |texel| texel as i32,
    |value| value.clamp(-0x8000, 0x7FFF) as i16
);
filtered!(f32, 1.0, |texel| texel, |red| red);

#[cfg(feature = "half")]
mod halves {
    use half::f16;

    use super::{Channel, Filtered, Float4, Texel, Vec4, restrict};

    channel!(f16 as f32, |texel| texel.to_f32(), |value| f16::from_f32(
        value
    ));
    filtered!(f16, 1.0, |texel| texel.to_f32(), |red| red);
}

macro_rules! normalised {
    ($($Name:ident($Bits:ident) as $Value:ident),*) => {$(
        #[doc = concat!("A [`", stringify!($Value), "`] that is stored as a `", stringify!($Bits), "`, whose greatest value stands for one.")]
        #[restrict]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Element)]
        #[repr(transparent)]
        pub struct $Name(pub $Bits);

        channel!(
            $Name as $Value,
            |texel| $Value::new(texel.0 as f32 / Self::FULL),
            |value| Self((value.get() * Self::FULL).round_ties_even() as $Bits)
        );
        // The least signed level stands for minus one, as the next does.
        filtered!($Name, $Bits::MAX as f32, |texel| (texel.0 as f32).max(-Self::FULL), |red| $Value::new(red));
    )*};
}

normalised!(
    Unorm8(u8) as Unorm,
    Unorm16(u16) as Unorm,
    Norm8(i8) as Norm,
    Norm16(i16) as Norm
);

/// The texel of most pictures.
pub type Rgba8 = Vec4<Unorm8>;

macro_rules! vectors {
    ($($Vec:ident: $($field:ident)*;)*) => {$(
        #[restrict]
        impl<C: Channel> Texel for $Vec<C> {
            type Value = $Vec<C::Value>;

            #[inline]
            fn value(self) -> Self::Value {
                $Vec { $($field: self.$field.value()),* }
            }

            #[inline]
            fn nearest(value: Self::Value) -> Self {
                Self { $($field: C::nearest(value.$field)),* }
            }
        }

        #[restrict]
        impl<C: Channel + Filtered> Filtered for $Vec<C> {
            const FULL: f32 = C::FULL;

            #[inline]
            fn levels(self) -> Float4 {
                let mut levels = Vec4::new(0.0, 0.0, 0.0, C::FULL);
                $(levels.$field = self.$field.levels().x;)*
                levels
            }

            #[inline]
            fn from_rgba(rgba: Float4) -> Self::Value {
                $Vec { $($field: C::from_rgba(Vec4::splat(rgba.$field))),* }
            }
        }
    )*};
}

vectors!(Vec2: x y; Vec3: x y z; Vec4: x y z w;);
