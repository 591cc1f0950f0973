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
use crate::ir::{
    Action, Address, Binary, Constant, Expression, FloatMode, Operand, Scalar, WordAddress,
};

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
            Expression::Binary(Binary::Divide, _, divisor @ Operand::Value(_))
                if is_exact_float && !self.unknowable.contains(&divisor) =>
            {
                Hidden::Divisor
            }
            _ => Hidden::Nothing,
        }
    }

    /// Notes the floats that depend on the launch's data, and that no optimiser can find constant.
    pub(super) fn note_unknowable(&mut self, action: &Action) {
        use Binary::{Add, Divide, Multiply, Subtract};
        let is_unknowable = match *action {
            Action::Let(_, Expression::Parameter(_)) => true,
            Action::Let(_, Expression::Load(Address::Buffer { buffer, .. }))
            | Action::LoadWords(_, WordAddress { buffer, .. }) => {
                !self.kernel.buffers[buffer].writable
            }
            Action::Let(
                value,
                Expression::Bitcast(_)
                | Expression::Unary(..)
                | Expression::Binary(Add | Subtract | Multiply | Divide, ..),
            ) => {
                self.kernel.values[value].ty.is_float()
                    && action
                        .operands()
                        .iter()
                        .any(|x| self.unknowable.contains(x))
            }
            _ => false,
        };
        if is_unknowable {
            self.unknowable.extend(
                action
                    .results()
                    .into_iter()
                    .map(|&value| Operand::from(value)),
            );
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
