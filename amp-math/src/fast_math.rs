//! C++ AMP's `fast_math`: functions of `f32` that use a GPU's own approximations where it has them.
//!
//! OpenCL leaves their accuracy to the device. The bounds here are what the tests require, on
//! arguments and results that are normal numbers. The host gives the results of `std`.

use amp_macros::restrict;

use crate::precise_math;

mod native {
    use crate::library::library;

    library! {
        pub fn native_cos(x: f32) -> f32 { x.cos() }
        pub fn native_exp(x: f32) -> f32 { x.exp() }
        pub fn native_exp2(x: f32) -> f32 { x.exp2() }
        pub fn native_ln(x: f32) -> f32 { x.ln() }
        pub fn native_log10(x: f32) -> f32 { x.log10() }
        pub fn native_log2(x: f32) -> f32 { x.log2() }
        pub fn native_recip(x: f32) -> f32 { x.recip() }
        pub fn native_rsqrt(x: f32) -> f32 { x.sqrt().recip() }
        pub fn native_sin(x: f32) -> f32 { x.sin() }
        pub fn native_sqrt(x: f32) -> f32 { x.sqrt() }
    }
}
pub(crate) use native::native_recip;
use native::{
    native_cos, native_exp, native_exp2, native_ln, native_log2, native_log10, native_rsqrt,
    native_sin, native_sqrt,
};

/// Marked functions of one expression.
macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident($($parameter:ident: $ty:ty),*) -> $Result:ty = $body:expr;)*) => {$(
        $(#[$doc])*
        #[restrict]
        #[inline]
        pub fn $name($($parameter: $ty),*) -> $Result {
            $body
        }
    )*};
}

functions! {
    /// The cosine, within `1e-6 * (1 + |x|)`.
    cos(x: f32) -> f32 = native_cos(x);
    /// `e` to the power `x`, within `4 + 2 * |x|` ulp.
    exp(x: f32) -> f32 = native_exp(x);
    /// 2 to the power `x`, within 4 ulp.
    exp2(x: f32) -> f32 = native_exp2(x);
    /// The natural logarithm, within 4 ulp of the result, or of 1 if that is greater.
    log(x: f32) -> f32 = native_ln(x);
    /// The logarithm to base 10, within 4 ulp of the result, or of 1 if that is greater.
    log10(x: f32) -> f32 = native_log10(x);
    /// The logarithm to base 2, within 4 ulp of the result, or of 1 if that is greater.
    log2(x: f32) -> f32 = native_log2(x);
    /// One over the square root, within 4 ulp.
    rsqrt(x: f32) -> f32 = native_rsqrt(x);
    /// The sine, within `1e-6 * (1 + |x|)`.
    sin(x: f32) -> f32 = native_sin(x);
    /// [`sin`](fn@sin) and [`cos`](fn@cos).
    sincos(x: f32) -> (f32, f32) = (native_sin(x), native_cos(x));
    /// The square root, within 4 ulp.
    sqrt(x: f32) -> f32 = native_sqrt(x);
    /// [`sin`](fn@sin) over [`cos`](fn@cos), within `2e-6 * (1 + |x|) * (1 + tan(x)²)`.
    tan(x: f32) -> f32 = native_sin(x) * native_recip(native_cos(x));
    /// The hyperbolic cosine, within `8 + 2 * |x|` ulp.
    cosh(x: f32) -> f32 = {
        let root = native_exp(0.5 * x.abs());
        0.5 * root * root + 0.5 * native_recip(root * root)
    };
    /// The hyperbolic sine, within `8 + 2 * |x|` ulp of the result, or of 1 if that is greater.
    sinh(x: f32) -> f32 = {
        let root = native_exp(0.5 * x.abs());
        (0.5 * root * root - 0.5 * native_recip(root * root)).copysign(x)
    };
    /// The hyperbolic tangent, within `1e-6`.
    tanh(x: f32) -> f32 = (1.0 - 2.0 * native_recip(native_exp(2.0 * x.abs()) + 1.0)).copysign(x);
    /// `x` to the power `y`, within `8 + 8 * |y| * max(1, |log2(x)|)` ulp.
    pow(x: f32, y: f32) -> f32 = {
        let size = if y == 0.0 || x.abs() == 1.0 { 1.0 } else { native_exp2(y * native_log2(x.abs())) };
        match (0.5 * y).fract().abs() {
            0.5 => size.copysign(x),
            part if part > 0.0 && x < 0.0 && x.is_finite() => f32::NAN,
            _ => size,
        }
    };
}

// No device has a faster way to these.
#[doc(no_inline)]
pub use precise_math::{
    acos, asin, atan, atan2, ceil, fabs, floor, fmax, fmin, fmod, frexp, isfinite, isinf, isnan,
    ldexp, modf, round, signbit, trunc,
};
