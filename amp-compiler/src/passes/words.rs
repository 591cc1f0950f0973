//! Scalars as parts of the little-endian 32-bit words that wide transfers move.

use crate::ir::{Binary, Builder, Comparison, Expression, Operand, Scalar, word};
use crate::schedule::WORD;

/// Two words as a `u64`.
pub(super) fn join(builder: &mut Builder, low: Operand, high: Operand) -> Operand {
    let (low, high) = (
        builder.cast(low, Scalar::U64),
        builder.cast(high, Scalar::U64),
    );
    let high = builder.binary(Binary::ShiftLeft, high, word(32));
    builder.binary(Binary::Or, high, low)
}

/// The `ty` that starts `shift` bits into `words`.
pub(super) fn extract(
    builder: &mut Builder,
    words: &[Operand],
    shift: u32,
    ty: Scalar,
) -> Expression {
    let bits = if ty.size() > WORD {
        join(builder, words[0], words[1])
    } else {
        builder.binary(Binary::ShiftRight, words[0], word(shift))
    };
    match ty {
        Scalar::Bool => {
            let byte = builder.binary(Binary::And, bits, word(0xff));
            Expression::Compare(Comparison::NotEqual, byte, word(0))
        }
        Scalar::F32 | Scalar::F64 => Expression::Bitcast(bits),
        _ => Expression::Cast(bits),
    }
}

/// Words that have `value` from `shift` bits in, and zeros elsewhere.
pub(super) fn parts(builder: &mut Builder, value: Operand, shift: u32) -> Vec<Operand> {
    let ty = builder.kernel.type_of(value);
    let bits = match ty.is_float() {
        true => builder.define(Expression::Bitcast(value), ty.unsigned()),
        false => builder.cast(value, ty.unsigned()),
    };
    let part = |k: usize| {
        let part = builder.binary(Binary::ShiftRight, bits, word(32 * k as u32));
        let part = builder.cast(part, Scalar::U32);
        builder.binary(Binary::ShiftLeft, part, word(shift))
    };
    (0..ty.size().div_ceil(WORD)).map(part).collect()
}
