//! Compares an `f64` that cannot be negative with a constant by its bits, which are in the same order.
//!
//! That leaves the scarce double-precision units to the arithmetic.

use std::collections::HashSet;

use crate::ir::{
    Action, Binary, Builder, Comparison, Constant, Expression, Kernel, Operand, Scalar, Unary,
};

pub(super) fn compare_bits(kernel: Kernel) -> Kernel {
    // Each is a NaN, or has a clear sign bit.
    let mut magnitudes = HashSet::<Operand>::new();
    Builder::rewrite(kernel, |builder, _, mut action| {
        if let Action::Let(value, expression) = &mut action {
            match *expression {
                Expression::Binary(Binary::Multiply, a, b)
                    if a == b && builder.kernel.type_of(a) == Scalar::F64 =>
                {
                    magnitudes.insert((*value).into());
                }
                Expression::Unary(Unary::Abs, x) if builder.kernel.type_of(x) == Scalar::F64 => {
                    magnitudes.insert((*value).into());
                }
                Expression::Binary(Binary::Add, a, b)
                    if magnitudes.contains(&a) && magnitudes.contains(&b) =>
                {
                    magnitudes.insert((*value).into());
                }
                // Every NaN has greater bits than any number, so it fails these as it should.
                Expression::Compare(
                    op @ (Comparison::Less | Comparison::LessOrEqual),
                    x,
                    Operand::Constant(limit),
                ) if magnitudes.contains(&x) && limit.to_float() > Some(0.0) => {
                    let bits = builder.define(Expression::Bitcast(x), Scalar::U64);
                    *expression = Expression::Compare(
                        op,
                        bits,
                        Constant::from_bits(Scalar::U64, limit.bits()).into(),
                    );
                }
                _ => {}
            }
        }
        builder.push(action);
    })
}
