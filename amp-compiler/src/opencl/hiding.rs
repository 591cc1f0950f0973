//! Hides values from GPU drivers' optimisers where knowing them leads to a wrong result.
//!
//! NVIDIA's driver has two such faults:
//! - It folds a 16-bit negation into the sign extension or comparison that follows, and loses the
//!   wrap: `-i16::MIN` widens to 32768. Its optimiser also makes negations out of other arithmetic.
//! - It turns a division by a power of two into a product, and then contracts that with a sum
//!   whatever `FP_CONTRACT` says. Products that are written as such are left alone.

use super::scalars::type_name;
use super::writer::Writer;
use crate::Processor;
use crate::ir::{Binary, Constant, Expression, FloatMode, Operand, Scalar};

/// What to hide of one operation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Hidden {
    Nothing,
    Result,
    Operands,
    Divisor,
}

impl Hidden {
    pub(super) fn has_operand(self, position: usize) -> bool {
        self == Self::Operands || (self == Self::Divisor && position == 1)
    }
}

/// The same value, joined with a zero that the driver learns only at the launch.
pub(super) fn hide(text: &str, ty: Scalar) -> String {
    let (name, bits) = (type_name(ty), type_name(ty.unsigned()));
    format!("as_{name}(({bits})(as_{bits}(({name})({text})) | ({bits})get_global_offset(0)))")
}

impl Writer<'_> {
    pub(super) fn hidden_in(&self, expression: &Expression, result: Scalar) -> Hidden {
        let is_exact_float = result.is_float() && self.kernel.floats == FloatMode::Exact;
        match *expression {
            _ if self.target.processor != Processor::Gpu => Hidden::Nothing,
            Expression::Unary(..) | Expression::Binary(..) | Expression::Cast(_)
                if result == Scalar::I16 =>
            {
                Hidden::Result
            }
            Expression::Binary(op, left, _)
                if op.tests_overflow() && self.kernel.type_of(left) == Scalar::I16 =>
            {
                Hidden::Operands
            }
            // The driver may yet find it constant, as after unrolling a loop.
            Expression::Binary(Binary::Divide, _, Operand::Value(_)) if is_exact_float => {
                Hidden::Divisor
            }
            _ => Hidden::Nothing,
        }
    }

    /// A division by a power of two, as the product that rounds in the same way.
    pub(super) fn as_product(&self, expression: &Expression) -> Option<Expression> {
        let Expression::Binary(Binary::Divide, dividend, Operand::Constant(divisor)) = *expression
        else {
            return None;
        };
        let value = divisor.to_float()?;
        let is_power_of_two =
            value.is_normal() && value.to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 1;
        let reciprocal = Constant::float(divisor.ty(), value.recip());
        let is_exact = is_power_of_two && reciprocal.to_float() == Some(value.recip());
        is_exact.then(|| Expression::Binary(Binary::Multiply, dividend, reciprocal.into()))
    }
}
