//! Short ways to write and read constant operands.

use super::{Constant, Operand, Scalar};

pub(crate) fn usize(value: usize) -> Operand {
    Constant::usize(value).into()
}

/// A `u32`.
pub(crate) fn word(bits: u32) -> Operand {
    Constant::from_bits(Scalar::U32, bits.into()).into()
}

pub(crate) fn boolean(value: bool) -> Operand {
    Constant::bool(value).into()
}

/// `value` in any number type.
pub(crate) fn number(ty: Scalar, value: i128) -> Operand {
    if ty.is_float() {
        Constant::float(ty, value as f64)
    } else {
        Constant::integer(ty, value)
    }
    .into()
}

/// The value of an integer or `bool` that is known.
pub(crate) fn known(operand: Operand) -> Option<i128> {
    operand.constant()?.to_integer()
}
