//! Twins of the methods of `half::f16` and `half::bf16`.

use super::Hint;
use crate::support::rivals::screen;

twins! {
    Half(HalfMethod): trait HalfTwins [: Hint + Sized] {
        FromF32: Read __amp_from_f32(_: f32) -> Self => Self;
        ToF32: Read __amp_to_f32(self) -> f32 => Self;
        ToF64: Read __amp_to_f64(self) -> f64 => Self;
        FromBits: Read __amp_from_bits(_: u16) -> Self => Self;
        ToBits: Read __amp_to_bits(self) -> u16 => Self;
        IsNan: Read __amp_is_nan(self) -> bool => Self;
        IsInfinite: Read __amp_is_infinite(self) -> bool => Self;
        IsFinite: Read __amp_is_finite(self) -> bool => Self;
        Min: Read __amp_min(self, _: Self) -> Self => Self;
        Max: Read __amp_max(self, _: Self) -> Self => Self;
    }
}

screen! {
    HalfMethod: [T: HalfTwins] T;
}
