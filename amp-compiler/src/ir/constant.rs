use serde::{Deserialize, Serialize};

use super::Scalar;

/// A scalar whose value is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Constant {
    ty: Scalar,
    bits: u64,
}

impl Constant {
    /// The value of type `ty` that has the low bits of `bits`.
    pub fn from_bits(ty: Scalar, bits: u64) -> Self {
        let bits = match ty {
            Scalar::Bool => u64::from(bits as u8 != 0),
            _ => bits & (u64::MAX >> (64 - ty.bits())),
        };
        Self { ty, bits }
    }

    /// `value` in the integer type `ty`, wrapping.
    pub(crate) fn integer(ty: Scalar, value: i128) -> Self {
        Self::from_bits(ty, value as u64)
    }

    /// `value` in the float type `ty`, rounded to the nearest.
    pub(crate) fn float(ty: Scalar, value: f64) -> Self {
        match ty {
            Scalar::F32 => Self::from_bits(ty, (value as f32).to_bits().into()),
            _ => Self::from_bits(ty, value.to_bits()),
        }
    }

    /// A `usize`.
    pub(crate) fn usize(value: usize) -> Self {
        Self::from_bits(Scalar::USIZE, value as u64)
    }

    /// A `bool`.
    pub(crate) fn bool(value: bool) -> Self {
        Self::from_bits(Scalar::Bool, value.into())
    }

    /// Its type.
    pub fn ty(self) -> Scalar {
        self.ty
    }

    /// Its bits, zero-extended.
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// Its value, if it is an integer or a `bool`.
    pub(crate) fn to_integer(self) -> Option<i128> {
        let unsigned = i128::from(self.bits);
        match self.ty {
            ty if ty.is_float() => None,
            ty if unsigned > ty.greatest() => Some(unsigned - (1 << ty.bits())),
            _ => Some(unsigned),
        }
    }

    /// Its value, if it is a float.
    pub(crate) fn to_float(self) -> Option<f64> {
        match self.ty {
            Scalar::F32 => Some(f32::from_bits(self.bits as u32).into()),
            Scalar::F64 => Some(f64::from_bits(self.bits)),
            _ => None,
        }
    }
}
